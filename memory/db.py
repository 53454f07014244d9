"""The one way to open a write transaction, and which database holds what."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connections, transaction
from django.db.models import Model

RECEIPT_MODULES = ("memory.models.receipts", "memory.models.lanes")
# A full disk or a lost connection: no fault of the work at hand, and it clears without a change to that work.
STORE_FAULTS = (OperationalError, InterfaceError, OSError)


def receipts_alias() -> str:
    return "receipts" if "receipts" in settings.DATABASES else "default"


@contextmanager
def writing(using: str = "default") -> Iterator[None]:
    """A write transaction. Keep it short: no model call and no embedding inside. It nests."""
    with writers_turn(using), transaction.atomic(using=using):
        yield


@contextmanager
def writers_turn(using: str) -> Iterator[None]:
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
        return receipts_alias() if model.__module__ in RECEIPT_MODULES else "default"

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool:
        from django.apps import apps

        # Migrations pass historical models, which have lost their module.
        model = apps.all_models[app_label].get(model_name or "")
        return db == (self.db_for_read(model) if model else "default")
