"""The one way to open a write transaction, and which database holds what."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, connections, transaction
from django.db.models import Model

# By name, which is all that a migration's models keep. On SQLite these have a file of their own.
RECEIPT_MODELS = frozenset(
    {
        "turnreceipt",
        "trialreceipt",
        "memoryuse",
        "pastuses",
        "feedback",
        "contextreset",
        "lanehour",
        "lanemute",
        "runningtotal",
        "tokenuse",
    }
)
# A full disk or a lost connection: no fault of the work at hand, and it clears without a change to that work.
STORE_FAULTS = (OperationalError, InterfaceError, OSError)


def receipts_alias() -> str:
    return "receipts" if "receipts" in settings.DATABASES else "default"


@contextmanager
def writing(using: str = "default") -> Iterator[None]:
    """A write transaction. Keep it short. It nests."""
    with sqlite_write_lock(using), transaction.atomic(using=using):
        yield


def let_others_write() -> None:
    """Between the commits of a long job. Whoever lets go of a lock and asks again at once mostly gets it again."""
    time.sleep(0.005)


def commit_mark() -> tuple[int, int] | None:
    """Differs after any commit to the main database, by any process. None where that cannot be told."""
    connection = connections["default"]
    if connection.vendor != "sqlite":
        return None
    try:
        with connection.cursor() as cursor:
            # The first counts the commits of other connections only.
            return cursor.execute("PRAGMA data_version").fetchone()[0], connection.connection.total_changes
    except Error:
        return None


def forbid_in_transaction(slow_work: str) -> None:
    """A model's call or an embedding inside a write would hold every other writer up for as long as it takes."""
    if any(connection.in_atomic_block for connection in connections.all(initialized_only=True)):
        raise RuntimeError(f"{slow_work} must not run inside a write transaction.")


@contextmanager
def sqlite_write_lock(using: str) -> Iterator[None]:
    """Queue SQLite's writers in the kernel.

    SQLite's own busy handler polls with growing sleeps, so a steady writer can starve a capture.
    """
    connection = connections[using]
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with open(f"{connection.settings_dict['NAME']}.lock", "ab", buffering=0) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield


class ReceiptsRouter:
    def db_for_read(self, model: type[Model], **hints: Any) -> str:
        return _alias_of(model._meta.model_name)

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool:
        return db == _alias_of(model_name)


def _alias_of(model_name: str | None) -> str:
    return receipts_alias() if model_name in RECEIPT_MODELS else "default"


@contextmanager
def consistent_read(using: str = "default") -> Iterator[None]:
    """Read the database as it was at one moment, without holding up its writers."""
    connection = connections[using]
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`: on SQLite ours begins IMMEDIATE, which takes the write lock.
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        if not sqlite:  # It holds no lock that a writer needs, and its reader may be slow.
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            cursor.execute("ROLLBACK")
