"""API tokens and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from memory import hot_queries
from memory.access import Grant
from memory.db import writing
from memory.errors import NotFound
from memory.models import LoginLink, SignInAttempt, Token
from memory.predicates.limits import LABEL_LENGTH
from memory.predicates.throttles import SIGN_IN_WINDOW, check_sign_in
from memory.predicates.validation import checked_name, checked_prefix

LINK_LIFETIME = timedelta(hours=1)


def create_token(name: str, prefix: str = "", read_only: bool = False) -> tuple[Token, str]:
    """The row and the secret, which cannot be had again."""
    name, prefix = checked_name(name, "name", LABEL_LENGTH), checked_prefix(prefix)
    secret = f"holdfast_{secrets.token_hex(24)}"
    with writing():
        return Token.objects.create(
            name=name, digest=_hash(secret), prefix=prefix, read_only=read_only
        ), secret


def revoke_token(token_id: int) -> None:
    with writing():
        if not Token.objects.filter(id=token_id).delete()[0]:
            raise NotFound(f"There is no token {token_id}.")


def grant_for(secret: str) -> Grant | None:
    rows = hot_queries.token_rights(_hash(secret))
    return next((Grant(prefix, bool(read_only)) for prefix, read_only in rows), None)


def create_login_code() -> str:
    code = secrets.token_urlsafe(24)
    with writing():
        LoginLink.objects.filter(expires_at__lte=timezone.now()).delete()
        LoginLink.objects.create(digest=_hash(code), expires_at=timezone.now() + LINK_LIFETIME)
    return code


def redeem_login_code(code: str) -> bool:
    with writing():
        return bool(LoginLink.objects.filter(digest=_hash(code), expires_at__gt=timezone.now()).delete()[0])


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


def _hash(secret: str) -> str:
    # The secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
