"""Plain SQL, for the few queries of every turn: the ORM takes longer to build one than it takes to run."""

from collections.abc import Sequence, Sized
from typing import Any, TypeVar

from django.db import connections
from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def fetch(sql: str, parameters: Sequence[Any], using: str = "default") -> list[tuple[Any, ...]]:
    with connections[using].cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def first(model: type[Row], where: str, parameters: Sequence[Any]) -> Row | None:
    query = f"SELECT * FROM {model._meta.db_table} WHERE {where}"
    return next(iter(model._base_manager.raw(query, list(parameters))), None)


def marks(values: Sized) -> str:
    """A placeholder for each value, in brackets."""
    return f"({', '.join(['%s'] * len(values))})"
