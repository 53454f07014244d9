"""Backups of PostgreSQL: each table through COPY, so that no client tools of the right version are needed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from zipfile import ZipFile

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import AutoField, Model

from memory.db import consistent_read

_CHUNK = 1 << 20


def save(archive: ZipFile, models: dict[str, list[type[Model]]]) -> None:
    with consistent_read(), connection.cursor() as cursor:
        for model in models["default"]:
            with (
                archive.open(_file_name(model), "w", force_zip64=True) as packed,
                cursor.copy(f"COPY {_table(model)} ({_columns(model)}) TO STDOUT") as rows,
            ):
                for row in rows:
                    packed.write(row)


@contextmanager
def staged(archive: ZipFile, older_schema: list[str] | None) -> Iterator[Callable[..., None]]:
    """Gives the function that loads the backup. An older one is first migrated, in temporary tables.

    Those need no right to create a schema, and go with the connection however the restore ends.
    """
    if older_schema is None:
        yield partial(_load, partial(_copy_from_archive, archive))
        return
    try:
        with connection.cursor() as cursor:
            cursor.execute("SHOW search_path")
            (search_path,) = cursor.fetchone()
            cursor.execute("SET search_path = pg_temp")
            _unpack_and_migrate(archive, max(older_schema, default=None))
            # Unless they are named last, temporary tables hide the store's.
            cursor.execute("SELECT set_config('search_path', %s, false)", [f"{search_path}, pg_temp"])
        yield partial(_load, _copy_from_temporary_table)
    finally:
        connection.close()


def _unpack_and_migrate(archive: ZipFile, last_migration: str | None) -> None:
    then = MigrationExecutor(connection).migrate([("memory", last_migration)]).apps
    models = {_file_name(model): model for model in then.get_models(include_auto_created=True)}
    with transaction.atomic():  # Foreign keys are checked at its end.
        for name in archive.namelist():
            if name != "manifest.json":
                _copy_from_archive(archive, models[name])
                _advance_sequence(models[name])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes("memory"))


def _load(
    fill: Callable[[type[Model]], None], alias: str, models: list[type[Model]], emptied: list[type[Model]]
) -> None:
    """Inside a transaction."""
    tables = [_table(model) for model in models + emptied]
    with connection.cursor() as cursor:
        # Writers wait, and readers see the old rows until the commit. TRUNCATE would show them none.
        cursor.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
        for table in tables:
            cursor.execute(f"DELETE FROM {table}")
    for model in models:
        fill(model)
        _advance_sequence(model)


def _copy_from_archive(archive: ZipFile, model: type[Model]) -> None:
    with (
        connection.wrap_database_errors,
        archive.open(_file_name(model)) as packed,
        connection.cursor().copy(f"COPY {_table(model)} ({_columns(model)}) FROM STDIN") as rows,
    ):
        while chunk := packed.read(_CHUNK):
            rows.write(chunk)


def _copy_from_temporary_table(model: type[Model]) -> None:
    table, columns = _table(model), _columns(model)
    connection.cursor().execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM pg_temp.{table}")


def _advance_sequence(model: type[Model]) -> None:
    """Never backwards: an id that a client has seen must not come to mean another memory."""
    if isinstance(model._meta.pk, AutoField):
        sequence = "pg_get_serial_sequence(%s, 'id')"
        highest = f"greatest(nextval({sequence}), (SELECT max(id) FROM {_table(model)}))"
        connection.cursor().execute(f"SELECT setval({sequence}, {highest})", [_table(model)] * 2)


def _file_name(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.copy"


def _table(model: type[Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _columns(model: type[Model]) -> str:
    """A backup's files have no header, so every version must keep this order."""
    quote = connection.ops.quote_name
    return ", ".join(sorted(quote(str(field.column)) for field in model._meta.concrete_fields))
