"""Fails a test in which product code writes to a table of another package."""

import re
import sys
from functools import cache

from django.apps import apps

PRODUCT = ("holdfast.", "memory.", "console.", "workers.")
# By the module that defines the table.
OWNERS = {
    "installation": ("memory.credentials", "memory.users", "memory.audit", "memory.leases", "memory.jobs"),
    "conversations": ("memory.intake",),
    "counters": ("memory.counters",),
    "exchange": ("memory.exchange",),
    "files": ("memory.shared_files",),
    "forgetting": ("memory.intake", "memory.forgetting"),
    "graph": ("memory.graph",),
    "inbox": ("memory.intake",),
    # A conversation that is deleted takes its ledger entries with it.
    "ledger": ("memory.extraction", "memory.llm", "memory.intake.undoing"),
    "map": ("memory.map",),
    "memories": ("memory.intake", "memory.spaces"),
    "profiles": ("memory.recall.defined_profiles",),
    "receipts": ("memory.receipts",),
    "spaces": ("memory.spaces", "memory.intake", "memory.sample"),
    "tidy": ("memory.tidy",),
    "tool_files": ("memory.intake",),
    "vectors": ("memory.index",),
    "watch": ("memory.watch", "memory.health"),
}
# Stricter still: the one module that may add a row to these tables, or charge the ceiling.
DOOR = "memory.intake.writer"
BEHIND_THE_DOOR = ("memory_memory", "memory_dailylog", "memory_refusal")
# These replace, merge or delete a whole store or space.
WHOLESALE = ("memory.migrations", "memory.purge", "memory.exchange.backup", "memory.tidy.merging")

_WRITE = re.compile(r'\s*(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(\w+)')


@cache
def _owners():
    models = apps.get_app_config("memory").get_models()
    return {model._meta.db_table: OWNERS[model.__module__.rpartition(".")[2]] for model in models}


def _writer():
    frame = sys._getframe(2)
    while frame and (
        (name := frame.f_globals.get("__name__", "")) == "memory.hot_queries"
        or not name.startswith((*PRODUCT, "tests."))
    ):
        frame = frame.f_back
    return frame.f_globals["__name__"] if frame else ""


def watch_writes(trespasses):
    def wrapper(execute, sql, params, many, context):
        write = _WRITE.match(sql)
        if write and write[1] in _owners():
            writer = _writer()
            if writer.startswith(PRODUCT) and not writer.startswith(_owners()[write[1]] + WHOLESALE):
                trespasses.add(f"{writer} wrote to {write[1]}, which it does not own")
            is_creation = write[1] in BEHIND_THE_DOOR and sql.lstrip().startswith("INSERT")
            if is_creation and writer.startswith(PRODUCT) and not writer.startswith((DOOR, *WHOLESALE)):
                trespasses.add(f"{writer} added to {write[1]}, which only {DOOR} may")
        return execute(sql, params, many, context)

    return wrapper
