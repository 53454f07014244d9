"""Backups of SQLite: each database file, copied by SQLite itself."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.db.models import Model

from memory.errors import Invalid


def save(archive: ZipFile, models: dict[str, list[type[Model]]]) -> None:
    with _scratch() as scratch:
        for alias in models:
            copy = scratch / _file_name(alias)
            with connections[alias].cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(copy)])
            _empty_all_but(models[alias], copy)
            archive.write(copy, copy.name)


def _empty_all_but(models: list[type[Model]], copy: Path) -> None:
    """What is never restored, such as password hashes and sessions, must not lie about in a backup."""
    others = {model._meta.db_table for model in apps.get_models(True) if model not in models}
    with closing(sqlite3.connect(copy)) as database, database:
        database.execute("PRAGMA secure_delete=ON")
        for table in others & {name for (name,) in database.execute("SELECT name FROM sqlite_master")}:
            database.execute(f'DELETE FROM "{table}"')


@contextmanager
def staged(archive: ZipFile, older_schema: list[str] | None) -> Iterator[Callable[..., None]]:
    """Unpack and check the backup, migrate it and attach it. Gives the function that loads it."""
    with _scratch() as scratch:
        for name in map(_file_name, connections):
            if damage := find_damage(Path(archive.extract(name, scratch))):
                raise Invalid("backup", f"{name} is damaged ({damage})")
        if older_schema is not None:
            _migrate(scratch)
        for alias in connections:
            connections[alias].cursor().execute("ATTACH %s AS backup", [str(scratch / _file_name(alias))])
        try:
            yield _load
        finally:
            for alias in connections:
                connections[alias].cursor().execute("DETACH backup")


def _load(alias: str, models: list[type[Model]], emptied: list[type[Model]]) -> None:
    """Inside a transaction. Rows are copied, not files, so that running processes keep their connections."""
    quote = connections[alias].ops.quote_name
    with connections[alias].cursor() as cursor:
        for model in models + emptied:
            cursor.execute(f"DELETE FROM main.{quote(model._meta.db_table)}")
        for model in models:
            table = quote(model._meta.db_table)
            columns = ", ".join(quote(str(field.column)) for field in model._meta.concrete_fields)
            cursor.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM backup.{table}")


def _file_name(alias: str) -> str:
    return "holdfast.sqlite3" if alias == "default" else f"{alias}.sqlite3"


@contextmanager
def _scratch() -> Iterator[Path]:
    # Beside the store: the system's temporary folder is often small, or in memory.
    with tempfile.TemporaryDirectory(prefix="backup-", dir=settings.HOLDFAST.home) as folder:
        yield Path(folder)


def find_damage(path: Path) -> str:
    """The first fault that SQLite finds in a database file, or nothing."""
    try:
        with closing(sqlite3.connect(path)) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    return "" if verdict == "ok" else str(verdict)


def _migrate(scratch: Path) -> None:
    """A migration finds its database by alias, so in this thread each alias names its copy for a while."""
    with ExitStack() as stack:
        for live in connections.all():
            copy = live.copy()
            copy.settings_dict["NAME"] = scratch / _file_name(live.alias)
            connections[live.alias] = stack.enter_context(closing(copy))
            stack.callback(connections.__setitem__, live.alias, live)
        for alias in connections:
            call_command("migrate", "memory", database=alias, verbosity=0)
