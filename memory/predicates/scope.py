"""What a prefix of spaces covers."""

from django.db.models import Q, Value
from django.db.models.functions import Substr
from django.db.models.lookups import Exact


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


def prefixes_of(name: str) -> list[str]:
    """Every prefix that covers the name, shortest first."""
    parts = name.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) + 1)]
