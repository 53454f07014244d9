"""The console's users: their roles, their invitations, and how they prove who they are."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import QuerySet
from django.utils import timezone

from memory import credentials
from memory.access import Grant, require_admin
from memory.audit import record
from memory.credentials import hashed
from memory.db import writing
from memory.errors import Conflict, Forbidden, Invalid, NotFound
from memory.models import OPERATOR_NAME, Act, Member, Role, Token
from memory.predicates.scope import covers, typed_prefix, under
from memory.predicates.validation import checked_name

INVITATION_LIFETIME = timedelta(days=7)
USED_OR_EXPIRED = "That invitation has been used or has expired. Ask an admin for a new link."


def operator() -> User:
    return User.objects.get_or_create(username=OPERATOR_NAME, defaults={"password": make_password(None)})[0]


def membership(user: User) -> Member:
    member: Member | None = getattr(user, "member", None)
    return member or Member(user_id=user.id, role=Role.ADMIN)


def grant_for(user: User) -> Grant:
    member = membership(user)
    edits, manages = member.role in (Role.EDITOR, Role.ADMIN), member.role == Role.ADMIN
    return Grant(
        prefix=member.prefix,
        read_only=not edits,
        erases=edits,
        exports=edits,
        configures=manages,
        admin=manages,
        user=user.username,
    )


def users_for(grant: Grant) -> QuerySet[User]:
    require_admin(grant)
    return (
        User.objects.select_related("member")
        .filter(under(grant.prefix, "member__prefix"))
        .order_by("username")
    )


def find_user(grant: Grant, key: int | str) -> User:
    """By id or by name."""
    wanted = {"id": key} if isinstance(key, int) else {"username": checked_name(key, "user")}
    if user := users_for(grant).filter(**wanted).first():
        return user
    raise NotFound(f"There is no user {key!r}.")


def owner_named(grant: Grant, name: str) -> Grant | None:
    """The rights of the user who is to own a token. None if that is its maker."""
    return None if name in ("", grant.user or OPERATOR_NAME) else grant_for(find_user(grant, name))


def tokens_of(user: User) -> QuerySet[Token]:
    return Token.objects.filter(owner=user.username).order_by("-id")


def why_fixed(by: Grant, user: User) -> str:
    """Empty if this admin may change that user."""
    if user.username == OPERATOR_NAME:
        return "The operator stays an admin of all spaces: it is the way back in from the server."
    return "Your own account is changed by another admin." if user.username == by.user else ""


def invite(by: Grant, name: str, role: Role, prefix: str = "") -> tuple[User, str]:
    """The new user, and the code of the link with which they join."""
    prefix = _checked_prefix(by, prefix)
    user = User(username=User.normalize_username(name.strip()), password=make_password(None))
    try:
        user.clean_fields()
    except ValidationError:
        raise Invalid(
            "name", "must be 1 to 150 letters, digits and @ . + - _, such as an email address"
        ) from None
    taken = Invalid("name", f"there is a user {user.username!r} already")
    try:
        with writing():
            if user.username.lower() == OPERATOR_NAME or User.objects.filter(username__iexact=user.username):
                raise taken
            user.save()
            code = _open_invitation(Member(user=user, role=role, prefix=prefix))
            record(by, Act.USER, prefix, f"invited {user.username} as {role}")
    except IntegrityError:
        raise taken from None
    return user, code


def invite_again(by: Grant, user_id: int) -> tuple[User, str]:
    """For a lost link or password. The old link is void; the old password works until the new link is used."""
    with writing():
        user = _changeable(by, user_id)
        record(by, Act.USER, membership(user).prefix, f"made a new link for {user.username}")
        return user, _open_invitation(membership(user))


def change(by: Grant, user_id: int, role: Role, prefix: str) -> list[Token]:
    """Returns the user's tokens that were revoked, because they could do more than the user now may."""
    prefix = _checked_prefix(by, prefix)
    with writing():
        user = _changeable(by, user_id)
        member = membership(user)
        before, member.role, member.prefix = f"{member.role} of {member.prefix or 'all spaces'}", role, prefix
        member.user = user
        member.save()
        record(by, Act.USER, prefix, f"made {user.username} {role}, was {before}")
        too_wide = [token for token in tokens_of(user) if grant_for(user).lacks(credentials.rights_of(token))]
        return [credentials.revoke_token(token.id, by) for token in too_wide]


def remove(by: Grant, user_id: int) -> list[Token]:
    """Their sessions end, and their tokens are revoked and returned."""
    with writing():
        user = _changeable(by, user_id)
        revoked = [credentials.revoke_token(token.id, by) for token in tokens_of(user)]
        record(by, Act.USER, membership(user).prefix, f"removed {user.username}")
        user.delete()
    return revoked


def invited(invitation: str) -> Member:
    """By the hash of the link's code."""
    if member := _open_invitations().filter(invitation=invitation).first():
        return member
    raise Forbidden(USED_OR_EXPIRED)


def join_with_password(invitation: str, password: str) -> User:
    member = invited(invitation)
    try:
        validate_password(password, member.user)
    except ValidationError as error:
        raise Invalid("password", " ".join(error.messages)) from None
    return _join(member, make_password(password), identity=None)


def identified(issuer: str, subject: str, invitation: str = "", verified_email: str = "") -> User:
    """The user whom an OpenID provider vouches for. Someone new needs an invitation, by its link or its name."""
    identity = hashed(f"{issuer} {subject}")
    known = User.objects.filter(member__identity=identity).first()
    if invitation:
        member = invited(invitation)
        if known and known != member.user:
            raise Conflict(f"That account signs in as {known.username} already.")
        return _join(member, make_password(None), identity)
    if known:
        return known
    # Only a first invitation: an address alone must not take over an account that is in use.
    never_joined = _open_invitations().filter(user__last_login=None)
    if by_name := never_joined.filter(user__username__iexact=verified_email).first():
        return _join(by_name, make_password(None), identity)
    raise Forbidden("That account has not been invited. Ask an admin for an invitation link.")


def _join(member: Member, password_hash: str, identity: str | None) -> User:
    """The new way to sign in replaces the old one, and a new hash ends the sessions that were open."""
    user, how = member.user, "single sign-on" if identity else "a password"
    with writing():
        unused = Member.objects.filter(user=user, invitation=member.invitation)
        if not unused.update(invitation=None, invited_until=None, identity=identity):
            raise Forbidden(USED_OR_EXPIRED)
        user.password = password_hash
        user.save(update_fields=["password"])
        record(grant_for(user), Act.USER, member.prefix, f"{user.username} joined with {how}")
    return user


def _open_invitations() -> QuerySet[Member]:
    return Member.objects.select_related("user").filter(
        invited_until__gt=timezone.now(), user__is_active=True
    )


def _open_invitation(member: Member) -> str:
    code = secrets.token_urlsafe(24)
    member.invitation, member.invited_until = hashed(code), timezone.now() + INVITATION_LIFETIME
    member.save()
    return code


def _checked_prefix(by: Grant, prefix: str) -> str:
    require_admin(by, write=True)
    prefix = typed_prefix(prefix)
    if not covers(by.prefix, prefix):
        raise Forbidden(f"prefix: {by.holder} is limited to {by.prefix!r} and the spaces under it.")
    return prefix


def _changeable(by: Grant, user_id: int) -> User:
    require_admin(by, write=True)
    user = find_user(by, user_id)
    if reason := why_fixed(by, user):
        raise Conflict(reason)
    return user
