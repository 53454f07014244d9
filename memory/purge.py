"""The purge that an erasure owes: everything derived, then the database's own files."""

import math
import os
from collections.abc import Callable
from enum import StrEnum

from django.db import connections
from django.db.models import Model

from memory.db import receipts_alias, sqlite_write_lock, writing
from memory.exchange import jobs as exchange_jobs
from memory.extraction import ledger
from memory.graph import building
from memory.health import brief
from memory.index import purge as index_purge
from memory.intake import file_notes
from memory.leases import lease
from memory.map import store
from memory.models import (
    Alert,
    AlertMessage,
    Baseline,
    CachedSummary,
    ContextReset,
    Conversation,
    Encoding,
    Entity,
    FileNote,
    ImportStep,
    InboxEntry,
    KeptBrief,
    LedgerEntry,
    Memory,
    Message,
    Mirror,
    Purge,
    Question,
    Relation,
    Snapshot,
    Space,
    SpaceMap,
    ToolFile,
    TrialReceipt,
    TurnReceipt,
    Upload,
)
from memory.outcomes import Deferred, Done
from memory.receipts import purge as receipts_purge
from memory.sample import mark
from memory.watch import questions

# Each purge, with the tables in which it deals with users' text.
PURGES: dict[Callable[[Purge], None], tuple[type[Model], ...]] = {
    file_notes.purge: (ToolFile, FileNote),
    index_purge.purge: (Encoding, Snapshot),
    receipts_purge.purge: (TurnReceipt, TrialReceipt, ContextReset),
    mark.purge: (),
    ledger.purge: (CachedSummary, LedgerEntry),
    building.purge: (Entity, Relation),
    store.purge: (SpaceMap,),
    questions.purge: (Question, Baseline),
    brief.purge: (KeptBrief, Alert, AlertMessage),
    exchange_jobs.purge: (Upload, Mirror),
}
DELETED_AT_ONCE = 200
# Recalls wait while the receipts' file is rewritten, so a large one is left to SQLite's own zeroing.
RECEIPTS_REWRITTEN_UP_TO = 32 * 2**20


class PurgeDelay(StrEnum):
    UNDER_WAY = "purge_under_way"
    READER = "reader_holds_the_log"


def purge_round() -> bool:
    return isinstance(purge_owed(), Done) and Purge.objects.exists()


def purge_owed() -> Done | Deferred:
    """Carry out the purges that are owed now. One stays owed until all of it is done, so a crash repeats it."""
    owed = list(Purge.objects.order_by("id")[:500])
    if not owed:
        return Done()
    with lease("purge", 60) as held:
        if held is None:
            return Deferred(PurgeDelay.UNDER_WAY)
        for erased in owed:
            for purge in PURGES:
                purge(erased)
            while erased.whole_space and _delete_some(erased.space_id):
                held.renew()
            held.renew()
        if not scrub_databases():
            return Deferred(PurgeDelay.READER)
        with writing():
            Purge.objects.filter(id__in=[row.id for row in owed]).delete()
    return Done()


def scrub_databases() -> bool:
    """False if a reader kept a log from being emptied."""
    return _scrub_files("default") and _scrub_files(receipts_alias(), up_to=RECEIPTS_REWRITTEN_UP_TO)


def _delete_some(space_id: int) -> bool:
    tables: dict[type[Model], str] = {
        ImportStep: "run__space_id",
        InboxEntry: "space_id",
        Memory: "space_id",
        Message: "conversation__space_id",
        Conversation: "space_id",
    }
    with writing():
        for table, path in tables.items():
            rows = table._base_manager
            if ids := list(rows.filter(**{path: space_id}).values_list("pk", flat=True)[:DELETED_AT_ONCE]):
                rows.filter(pk__in=ids).delete()
                return True
        Space.with_erased.filter(id=space_id, erased=True).delete()
    return False


def _scrub_files(alias: str, up_to: float = math.inf) -> bool:
    """SQLite zeroes what it deletes, but not the copies that moving rows between pages left, nor its WAL."""
    connection = connections[alias]
    if connection.vendor != "sqlite":
        return True
    with sqlite_write_lock(alias), connection.cursor() as cursor:
        if os.path.getsize(connection.settings_dict["NAME"]) <= up_to:
            cursor.execute("VACUUM")
        # Writers wait meanwhile, so a long reader, such as a backup, is not waited for.
        cursor.execute("PRAGMA busy_timeout=1000")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return not cursor.fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout={connection.settings_dict['OPTIONS']['timeout'] * 1000}")
