"""What a prefix of spaces covers."""

from django.db.models import Q, Value
from django.db.models.functions import Substr
from django.db.models.lookups import Exact

from memory.errors import Invalid
from memory.predicates.validation import checked_prefix


def covers(prefix: str, name: str) -> bool:
    """`user` covers `user` and `user/42`, but not `users`. The empty prefix covers every space."""
    prefix = prefix.rstrip("/")
    return not prefix or name == prefix or name.startswith(f"{prefix}/")


def under(prefix: str, field: str = "name") -> Q:
    """`covers`, as a filter."""
    prefix = prefix.rstrip("/")
    if not prefix:
        return Q()
    # Not `startswith`: on SQLite it ignores case, and `User` is another space than `user`.
    return Q(**{field: prefix}) | Q(Exact(Substr(field, 1, len(prefix) + 1), Value(f"{prefix}/")))


def typed_prefix(text: str, field: str = "prefix") -> str:
    """A prefix that someone typed to grant or set something. Only an empty one means every space."""
    text = text.strip()
    prefix = text.removesuffix("/**").removesuffix("/*").rstrip("/")
    if text and prefix in ("", "*", "**"):
        raise Invalid(field, f"{text!r} names no space. Leave it empty for all spaces")
    if "*" in prefix:
        raise Invalid(field, "takes no wildcard. 'user' covers 'user' and every space under it")
    return checked_prefix(prefix, field)


def prefixes_of(name: str) -> list[str]:
    """Every prefix that covers the name, shortest first."""
    parts = name.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) + 1)]
