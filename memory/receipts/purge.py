"""After an erasure, receipts give up their text and keep their counts."""

from functools import cache
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from more_itertools import sliced

from memory.db import receipts_alias, writing
from memory.intake.fingerprints import Fingerprints
from memory.models import (
    ContextReset,
    Feedback,
    LaneHour,
    MemoryUse,
    PastUses,
    Purge,
    TrialReceipt,
    TurnReceipt,
)
from memory.predicates.scope import covers, under
from memory.receipts.lanes import rollup
from memory.receipts.store import listed

BATCH = 200
# Stands for every space of an erased subtree, under the prefix above it.
ANONYMOUS = "(erased)"
TABLES = (TurnReceipt, TrialReceipt)
_NO_DETAIL: dict[str, Any] = {"query": "", "derived": None, "detail": None}


def purge(erased: Purge) -> None:
    """The queries that show what was erased go. So does all derived text, which any memory may have fed."""
    traces = (
        None
        if erased.whole_space or erased.fingerprints is None
        else Fingerprints.unpack(erased.fingerprints)
    )
    if not (traces is None or traces or erased.memory_ids or erased.conversation_name):
        return
    _purge_feedback(erased, traces)
    for table in TABLES:
        own, asked = table.objects.filter(space=erased.space_name), _asked_of(table, erased.space_name)
        _update(asked.filter(derived__isnull=False), derived=None)
        if traces is None:
            _update(asked.exclude(query=""), query="")
        else:
            _update_rows(table, _showing(asked, traces), query="")
        if erased.whole_space:
            _update(own.filter(~Q(conversation="") | Q(detail__isnull=False)), conversation="", detail=None)
        elif erased.conversation_name:
            _update(own.filter(conversation=erased.conversation_name), conversation="", query="")
    _forget_uses(erased)


def queries_showing(space: str, traces: Fingerprints) -> int:
    """How many receipts would lose their query."""
    return sum(len(_showing(_asked_of(table, space), traces)) for table in TABLES)


def purge_subtree(erased: Purge) -> None:
    """Turns still count for their lanes, in the figures of the prefixes above. Nothing says whose they were."""
    prefix = erased.space_name
    own = under(prefix, "space")
    while TurnReceipt.objects.filter(own, counted=False).exists():
        rollup.count_batch()
    _blank_notes(_notes_on(TurnReceipt.objects.filter(own)))
    anonymous = "/".join([*prefix.split("/")[:-1], ANONYMOUS])
    nameless = {"space": anonymous, "conversation": "", "also": "", "turn_key": None}
    _update(TurnReceipt.objects.filter(own), **nameless, **_NO_DETAIL)
    for table in TABLES:
        joined = table.objects.filter(also__contains=listed(prefix)[:-1])
        for also in list(joined.values_list("also", flat=True).distinct()):
            others = "".join(listed(name) for name in also.split("\n") if name and not covers(prefix, name))
            if others != also:
                _update(joined.filter(also=also), also=others, **_NO_DETAIL)
    named = (TrialReceipt.objects.filter(own), ContextReset.objects.filter(own))
    for rows in (*named, LaneHour.objects.filter(under(prefix, "prefix"))):
        for batch in sliced(list(rows.values_list("id", flat=True)), BATCH):
            with writing(receipts_alias()):
                rows.filter(id__in=batch).delete()


def delete_receipts(space: str, lane: str | None = None) -> None:
    """For staged turns, such as the sample's. The rows of real turns are kept for ever."""
    wanted = {"space": space} if lane is None else {"space": space, "lane": lane}
    with writing(receipts_alias()):
        turns = TurnReceipt.objects.filter(**wanted)
        MemoryUse.objects.filter(receipt_id__in=turns.values("id")).delete()
        Feedback.objects.filter(receipt_id__in=turns.values("id")).delete()
        rollup.take_out(turns)
        turns.delete()
        TrialReceipt.objects.filter(**wanted).delete()


def _asked_of(table: type[TurnReceipt | TrialReceipt], space: str) -> QuerySet[Any]:
    joined = table.objects.filter(detail__isnull=False, also__contains=listed(space))
    return table.objects.filter(Q(space=space) | Q(id__in=joined.values("id")))


def _showing(receipts: QuerySet[Any], traces: Fingerprints) -> list[int]:
    shows = cache(traces.shows_in)
    return [key for key, query in list(receipts.exclude(query="").values_list("id", "query")) if shows(query)]


def _update(receipts: QuerySet[Any], **columns: Any) -> None:
    _update_rows(receipts.model, list(receipts.values_list("id", flat=True)), **columns)


def _update_rows(table: type[TurnReceipt | TrialReceipt], ids: list[int], **columns: Any) -> None:
    for batch in sliced(ids, BATCH):
        with writing(receipts_alias()):
            table.objects.filter(id__in=batch).update(**columns)


def _purge_feedback(erased: Purge, traces: Fingerprints | None) -> None:
    """Before the receipts lose the names by which their notes are found."""
    name = erased.space_name
    notes = _notes_on(TurnReceipt.objects.filter(Q(space=name) | Q(also__contains=listed(name))))
    _blank_notes({key: note for key, note in notes.items() if traces is None or traces.shows_in(note)})
    if erased.conversation_name:
        _blank_notes(_notes_on(TurnReceipt.objects.filter(space=name, conversation=erased.conversation_name)))
    on_memories = Feedback.objects.filter(space_id=erased.space_id)
    if erased.whole_space:
        with writing(receipts_alias()):
            on_memories.delete()
    for batch in sliced(erased.memory_ids, BATCH):
        with writing(receipts_alias()):
            on_memories.filter(memory_id__in=batch).delete()


def _notes_on(turns: QuerySet[TurnReceipt]) -> dict[int, str]:
    noted = Feedback.objects.exclude(note="").filter(Exists(turns.filter(id=OuterRef("receipt_id"))))
    return dict(noted.values_list("id", "note"))


def _blank_notes(notes: dict[int, str]) -> None:
    for batch in sliced(list(notes), BATCH):
        with writing(receipts_alias()):
            Feedback.objects.filter(id__in=batch).update(note="")


def _forget_uses(erased: Purge) -> None:
    uses = MemoryUse.objects.filter(space_id=erased.space_id)
    past = PastUses.objects.filter(space_id=erased.space_id)
    memory_ids = set(erased.memory_ids)
    if erased.whole_space:
        memory_ids.update(
            uses.values_list("memory_id", flat=True).distinct(), past.values_list("memory_id", flat=True)
        )
    for batch in sliced(sorted(memory_ids), BATCH):
        with writing(receipts_alias()):
            uses.filter(memory_id__in=batch).delete()
            past.filter(memory_id__in=batch).delete()
    resets = ContextReset.objects.filter(space=erased.space_name)
    with writing(receipts_alias()):
        (
            resets if erased.whole_space else resets.filter(conversation=erased.conversation_name or "")
        ).delete()
