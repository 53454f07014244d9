"""Whether this web process would give the same answers as a warm one."""

from django.db import DatabaseError

from memory.models import Space, TurnReceipt

NO_DATABASE = "The database is unreachable or not migrated."

_held_back_by = ""


def hold_back(cause: str) -> None:
    global _held_back_by
    _held_back_by = cause


def release() -> None:
    hold_back("")


def why_not_ready() -> str:
    try:
        Space.objects.exists()
        TurnReceipt.objects.exists()
    except DatabaseError:
        return NO_DATABASE
    return _held_back_by
