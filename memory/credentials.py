"""API tokens and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from memory import hot_queries
from memory.access import OPERATOR, Grant, find_token, require_admin
from memory.audit import record
from memory.db import STORE_FAULTS, receipts_alias, writing
from memory.errors import Forbidden, Invalid
from memory.models import OPERATOR_NAME, Act, LoginLink, SignInAttempt, Token, TokenUse
from memory.predicates.limits import LABEL_LENGTH
from memory.predicates.scope import typed_prefix
from memory.predicates.throttles import SIGN_IN_WINDOW, check_sign_in
from memory.predicates.validation import checked_name, checked_time

LINK_LIFETIME = timedelta(hours=1)
# A token's last use is exact to this many seconds, so that a busy one costs no write for each call.
USE_NOTED_EVERY = 60

_use_noted: dict[str, float] = {}


def create_token(
    name: str,
    prefix: str = "",
    read_only: bool = False,
    *,
    erases: bool = True,
    exports: bool = True,
    admin: bool = False,
    expires_at: datetime | None = None,
    by: Grant = OPERATOR,
    owner: Grant | None = None,
) -> tuple[Token, str]:
    """The row and the secret, which cannot be had again. It is no wider than its maker or its owner."""
    require_admin(by, write=True)
    secret = f"holdfast_{secrets.token_hex(24)}"
    token = Token(
        name=checked_name(name, "name", LABEL_LENGTH),
        digest=hashed(secret),
        prefix=typed_prefix(prefix),
        read_only=read_only,
        erases=erases and not read_only,
        exports=exports,
        admin=admin,
        owner=(owner or by).user or OPERATOR_NAME,
        expires_at=_checked_expiry(expires_at, by),
    )
    _require_narrower(by, token)
    if owner and (right := owner.lacks(rights_of(token))):
        raise Invalid("owner", f"{owner.user} may not {right}, so neither may a token of theirs")
    with writing():
        token.save()
        record(by, Act.TOKEN, token.prefix, f"made {_named(token)} for {token.owner}: {abilities(token)}")
    return token, secret


def revoke_token(token_id: int, by: Grant = OPERATOR) -> Token:
    require_admin(by, write=True)
    with writing():
        token = find_token(by, token_id)
        if token.id != by.token_id:
            _require_narrower(by, token)
        Token.objects.filter(id=token.id).delete()
        record(by, Act.TOKEN, token.prefix, f"revoked {_named(token)} of {token.owner}")
    return token


def grant_for(secret: str, *, is_use: bool = True) -> Grant | None:
    """None for a token that is unknown, revoked or expired."""
    digest = hashed(secret)
    token = _token_with(digest)
    if token is None or token.expired:
        return None
    if is_use:
        _note_use(digest)
    return rights_of(token)


def expired_at(secret: str) -> datetime | None:
    token = _token_with(hashed(secret))
    return token.expires_at if token and token.expired else None


def rights_of(token: Token) -> Grant:
    return Grant(
        prefix=token.prefix,
        read_only=token.read_only,
        erases=token.erases,
        exports=token.exports,
        admin=token.admin,
        expires_at=token.expires_at,
        user=token.owner,
        token_id=token.id,
        token_name=token.name,
    )


def abilities(token: Token) -> str:
    held = rights_of(token)
    rights = {
        "write": not held.read_only,
        "erase": held.may_erase,
        "export": held.exports,
        "admin": held.admin,
    }
    return ", ".join(["read", *(right for right, has in rights.items() if has)])


def with_last_use(tokens: Iterable[Token]) -> list[tuple[Token, datetime | None]]:
    listed = list(tokens)
    uses = TokenUse.objects.in_bulk([token.digest for token in listed])
    return [(token, uses[token.digest].at if token.digest in uses else None) for token in listed]


def _require_narrower(by: Grant, token: Token) -> None:
    if right := by.lacks(rights_of(token)):
        raise Forbidden(f"{by.holder.capitalize()} may not {right}, so it cannot manage a token that may.")
    # Else a leaked admin token could leave a copy of itself behind, or lock its equals out.
    if by.token_id is not None and token.admin and token.prefix == by.prefix:
        raise Forbidden("A token manages admin tokens only for prefixes below its own.")


def _checked_expiry(expires_at: datetime | None, by: Grant) -> datetime | None:
    if expires_at is None:
        return by.expires_at
    expires_at = checked_time(expires_at, "expires_at")
    if expires_at <= timezone.now():
        raise Invalid("expires_at", "must be in the future")
    if by.expires_at and expires_at > by.expires_at:
        raise Invalid("expires_at", f"must not be after this token's own, {by.expires_at.isoformat()}")
    return expires_at


def _token_with(digest: str) -> Token | None:
    for id_, name, owner, prefix, read_only, erases, exports, admin, expiry in hot_queries.token_rights(
        digest
    ):
        return Token(
            id=id_,
            name=name,
            owner=owner,
            prefix=prefix,
            read_only=bool(read_only),
            erases=bool(erases),
            exports=bool(exports),
            admin=bool(admin),
            expires_at=expiry and hot_queries.aware(expiry),
        )
    return None


def _note_use(digest: str) -> None:
    now = time.monotonic()
    if digest in _use_noted and now - _use_noted[digest] < USE_NOTED_EVERY:
        return
    _use_noted[digest] = now
    # On a full disk, a read must still be answered.
    with suppress(*STORE_FAULTS), writing(receipts_alias()):
        TokenUse.objects.bulk_create(
            [TokenUse(digest, timezone.now())],
            update_conflicts=True,
            update_fields=["at"],
            unique_fields=["pk"],
        )


def _named(token: Token) -> str:
    return f"token {token.id} “{token.name}”"


def create_login_code() -> str:
    code = secrets.token_urlsafe(24)
    with writing():
        LoginLink.objects.filter(expires_at__lte=timezone.now()).delete()
        LoginLink.objects.create(digest=hashed(code), expires_at=timezone.now() + LINK_LIFETIME)
    return code


def redeem_login_code(code: str) -> bool:
    with writing():
        return bool(LoginLink.objects.filter(digest=hashed(code), expires_at__gt=timezone.now()).delete()[0])


def count_sign_in(address: str) -> None:
    """Counted before the attempt is judged, so that parallel guesses cannot slip past the limit."""
    now = timezone.now()
    with writing():
        SignInAttempt.objects.exclude(at__range=(now - SIGN_IN_WINDOW, now + SIGN_IN_WINDOW)).delete()
        check_sign_in(SignInAttempt.objects.filter(address=address).count())
        SignInAttempt.objects.create(address=address)


def forgive_sign_ins(address: str) -> None:
    with writing():
        SignInAttempt.objects.filter(address=address).delete()


def hashed(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
