"""Fails a test in which product code writes to a table of another package."""

import re
import sys
from functools import cache

from django.apps import apps

PRODUCT = ("holdfast.", "memory.", "console.", "workers.")
# By the module that defines the table.
OWNERS = {
    "sample": ("memory.sample",),
    "access": ("memory.credentials",),
    "atlas": ("memory.atlas",),
    "conversations": ("memory.intake",),
    "exchange": ("memory.exchange",),
    "graph": ("memory.graph",),
    "inbox": ("memory.intake",),
    "jobs": ("memory.leases", "memory.heartbeats"),
    "lanes": ("memory.lanes",),
    "ledger": ("memory.extraction",),
    "memories": ("memory.intake",),
    # Lanes mark the receipts that they have counted.
    "receipts": ("memory.recall", "memory.lanes.rollup"),
    "spaces": ("memory.spaces", "memory.intake"),
    "vectors": ("memory.index",),
    "watch": ("memory.watch",),
}
# These replace or delete a whole store or space.
WHOLESALE = ("memory.intake.purge", "memory.exchange.backup")

_WRITE = re.compile(r'\s*(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(\w+)')


@cache
def _owners():
    models = apps.get_app_config("memory").get_models()
    return {model._meta.db_table: OWNERS[model.__module__.rpartition(".")[2]] for model in models}


def _writer():
    frame = sys._getframe(2)
    while frame and not frame.f_globals.get("__name__", "").startswith((*PRODUCT, "tests.")):
        frame = frame.f_back
    return frame.f_globals["__name__"] if frame else ""


def watch_writes(trespasses):
    def wrapper(execute, sql, params, many, context):
        write = _WRITE.match(sql)
        if write and write[1] in _owners():
            writer = _writer()
            if writer.startswith(PRODUCT) and not writer.startswith(_owners()[write[1]] + WHOLESALE):
                trespasses.add(f"{writer} wrote to {write[1]}, which it does not own")
        return execute(sql, params, many, context)

    return wrapper
