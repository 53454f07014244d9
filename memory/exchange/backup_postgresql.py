"""Backups of PostgreSQL: each table through COPY, so that no client tools of the right version are needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from django.db import connection
from django.db.models import AutoField, Model

from memory.db import consistent_read
from memory.errors import Invalid

_CHUNK = 1 << 20


def save(archive: ZipFile, models: dict[str, list[type[Model]]]) -> None:
    with consistent_read(), connection.cursor() as cursor:
        for model in models["default"]:
            with (
                archive.open(_file_name(model), "w", force_zip64=True) as packed,
                cursor.copy(f"COPY {_columns_of(model)} TO STDOUT") as rows,
            ):
                for row in rows:
                    packed.write(row)


@contextmanager
def staged(archive: ZipFile, same_schema: bool) -> Iterator[None]:
    if not same_schema:
        raise Invalid("backup", "was made by an older Holdfast: restore it with that version, then upgrade")
    yield


def load(archive: ZipFile, alias: str, models: list[type[Model]], emptied: list[type[Model]]) -> None:
    """Inside a transaction."""
    tables = [connection.ops.quote_name(model._meta.db_table) for model in models + emptied]
    with connection.cursor() as cursor, connection.wrap_database_errors:
        # Writers wait, and readers see the old rows until the commit. TRUNCATE would show them none.
        cursor.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
        for table in tables:
            cursor.execute(f"DELETE FROM {table}")
        for model, table in zip(models, tables, strict=False):
            with (
                archive.open(_file_name(model)) as packed,
                cursor.copy(f"COPY {_columns_of(model)} FROM STDIN") as rows,
            ):
                while chunk := packed.read(_CHUNK):
                    rows.write(chunk)
            if isinstance(model._meta.pk, AutoField):
                # Never backwards: an id that a client has seen must not come to mean another memory.
                sequence = "pg_get_serial_sequence(%s, 'id')"
                highest = f"greatest(nextval({sequence}), (SELECT max(id) FROM {table}))"
                cursor.execute(f"SELECT setval({sequence}, {highest})", [table, table])


def _file_name(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.copy"


def _columns_of(model: type[Model]) -> str:
    quote = connection.ops.quote_name
    columns = sorted(quote(str(field.column)) for field in model._meta.concrete_fields)
    return f"{quote(model._meta.db_table)} ({', '.join(columns)})"
