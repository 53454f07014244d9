"""Backups of SQLite: each database file, copied by SQLite itself."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.db import connections
from django.db.models import Model

from memory.errors import Invalid


def save(archive: ZipFile, models: dict[str, list[type[Model]]]) -> None:
    with _scratch() as scratch:
        for alias in models:
            copy = scratch / _file_name(alias)
            with connections[alias].cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(copy)])
            archive.write(copy, copy.name)


@contextmanager
def staged(archive: ZipFile, same_schema: bool) -> Iterator[None]:
    """Unpack and check the backup, bring it to this version, and attach it to each connection."""
    with _scratch() as scratch:
        for alias in connections:
            with archive.open(_file_name(alias)) as packed, (scratch / _file_name(alias)).open("wb") as copy:
                shutil.copyfileobj(packed, copy)
            _check(scratch / _file_name(alias))
        if not same_schema:
            _migrate(scratch)
        for alias in connections:
            connections[alias].cursor().execute("ATTACH %s AS backup", [str(scratch / _file_name(alias))])
        try:
            yield
        finally:
            for alias in connections:
                connections[alias].cursor().execute("DETACH backup")


def load(archive: ZipFile, alias: str, models: list[type[Model]], emptied: list[type[Model]]) -> None:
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


def _check(path: Path) -> None:
    try:
        with closing(sqlite3.connect(path)) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise Invalid("backup", f"{path.name} is damaged ({verdict})")


def _migrate(home: Path) -> None:
    """A process has one set of databases, so another one opens the copy as its store."""
    program = "from holdfast.server.boot import open_store; open_store()"
    environment = os.environ | {"HOLDFAST_HOME": str(home)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Invalid("backup", f"could not be brought to this version: {done.stderr.strip()[-300:]}")
