"""The purge that an erasure owes: everything derived, then the database's own files."""

from collections.abc import Callable
from copy import copy
from enum import StrEnum

from django.db.models import Model

from memory import sqlite_files
from memory.db import let_others_write, receipts_alias, writing
from memory.exchange import jobs as exchange_jobs
from memory.extraction import ledger
from memory.graph import building
from memory.health import brief
from memory.index import purge as index_purge
from memory.intake import erased_copies, file_notes
from memory.leases import lease
from memory.map import store
from memory.models import (
    Alert,
    AlertMessage,
    Baseline,
    BulkChange,
    CachedSummary,
    ContextReset,
    Conversation,
    Encoding,
    Entity,
    Feedback,
    FileNote,
    FilePart,
    FormerName,
    ImportStep,
    InboxEntry,
    KeptBrief,
    LedgerEntry,
    Memory,
    Message,
    Mirror,
    Purge,
    Question,
    Refusal,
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
from memory.predicates.scope import under
from memory.receipts import purge as receipts_purge
from memory.sample import mark
from memory.tidy import bulk, moving
from memory.watch import questions


def _under_old_names(erased: Purge) -> None:
    """First: the others look by the space's present name. Briefs and reports keep the one that it had."""
    for name in moving.before_purge(erased):
        as_it_was = copy(erased)
        as_it_was.space_name = name
        brief.purge(as_it_was)
        exchange_jobs.purge(as_it_was)


# Each purge, with the tables in which it deals with users' text.
PURGES: dict[Callable[[Purge], None], tuple[type[Model], ...]] = {
    _under_old_names: (FormerName,),
    bulk.purge: (BulkChange,),
    file_notes.purge: (ToolFile, FileNote),
    index_purge.purge: (Encoding, Snapshot, FilePart),
    receipts_purge.purge: (TurnReceipt, TrialReceipt, ContextReset, Feedback),
    erased_copies.purge: (Refusal,),
    mark.purge: (),
    ledger.purge: (CachedSummary, LedgerEntry),
    building.purge: (Entity, Relation),
    store.purge: (SpaceMap,),
    questions.purge: (Question, Baseline),
    brief.purge: (KeptBrief, Alert, AlertMessage),
    exchange_jobs.purge: (Upload, Mirror),
}
SUBTREE_PURGES = (receipts_purge.purge_subtree, exchange_jobs.purge_subtree, moving.purge_subtree)
DELETED_AT_ONCE = 200


class PurgeDelay(StrEnum):
    UNDER_WAY = "purge_under_way"
    READER = "reader_holds_the_log"


def purge_round() -> bool:
    return isinstance(purge_owed(), Done) and Purge.objects.exists()


def purge_owed() -> Done | Deferred:
    """Carry out the purges that are owed now. One stays owed until all of it is done, so a crash repeats it."""
    owed = list(Purge.objects.order_by("cleared", "id")[:500])
    if not owed:
        return Done()
    rows = Purge.objects.filter(id__in=[row.id for row in owed])
    # Waiting must write nothing, not even a lease: the log that a reader holds would only grow.
    if all(row.held_up for row in owed) and any(map(sqlite_files.is_held_by_reader, _databases())):
        return Deferred(PurgeDelay.READER)
    with lease("purge", 60) as held:
        if held is None:
            return Deferred(PurgeDelay.UNDER_WAY)
        for erased in _merged(list(rows.filter(cleared=False).order_by("id"))):
            for purge in SUBTREE_PURGES if erased.subtree else PURGES:
                purge(erased)
                let_others_write()
            while erased.whole_space and _delete_some(erased.space_id):
                held.renew()
                let_others_write()
            held.renew()
        with writing():
            rows.update(cleared=True, fingerprints=b"")
        if not scrub_databases():
            with writing():
                rows.update(held_up=True)
            return Deferred(PurgeDelay.READER)
        with writing():
            rows.delete()
        if any(row.whole_space or row.subtree for row in owed):
            sqlite_files.scrub("default")  # Those rows were the last to hold the spaces' names.
    return Done()


def scrub_databases() -> bool:
    """False if a reader kept a log from being emptied."""
    return not [alias for alias in _databases() if not sqlite_files.scrub(alias)]


def held_up(prefix: str = "") -> int:
    """How many purges under the prefix wait for a reader."""
    return Purge.objects.filter(under(prefix, "space_name"), held_up=True).count()


def _databases() -> list[str]:
    return list(dict.fromkeys(("default", receipts_alias())))


def _merged(owed: list[Purge]) -> list[Purge]:
    """Each purge looks through its space's queries, so those of memories in one space are carried out as one."""
    merged: dict[tuple[str, int], Purge] = {}
    for row in owed:
        alone = row.whole_space or row.subtree or row.conversation_name or row.fingerprints is None
        first = merged.setdefault(("row", row.id) if alone else ("space", row.space_id), row)
        if first is not row:
            first.memory_ids += row.memory_ids
            first.fingerprints = bytes(first.fingerprints or b"") + bytes(row.fingerprints or b"")
    return list(merged.values())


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
