"""Plain SQL, for the few queries of every turn: the ORM takes longer to build one than it takes to run."""

from collections.abc import Sequence, Sized
from typing import Any

from django.db import connections


def fetch(sql: str, parameters: Sequence[Any], using: str = "default") -> list[tuple[Any, ...]]:
    with connections[using].cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def marks(values: Sized) -> str:
    """A placeholder for each value, in brackets."""
    return f"({', '.join(['%s'] * len(values))})"
