"""After an erasure, receipts give up their text and keep their counts."""

from typing import Any

from django.db.models import Q, QuerySet
from more_itertools import sliced

from memory.db import receipts_alias, writing
from memory.models import ContextReset, MemoryUse, PastUses, Purge, TrialReceipt, TurnReceipt
from memory.receipts.lanes import rollup
from memory.receipts.store import listed

BATCH = 200


def purge(erased: Purge) -> None:
    """Every query put to the space goes: a prompt is often both a query and the message that was erased,
    and with the erased text gone there is no telling which queries repeat it.
    """
    for table in (TurnReceipt, TrialReceipt):
        own = table.objects.filter(space=erased.space_name)
        joined = table.objects.filter(detail__isnull=False, also__contains=listed(erased.space_name))
        for receipts in (own, joined):
            _update(receipts.filter(~Q(query="") | Q(derived__isnull=False)), query="", derived=None)
        if erased.whole_space:
            _update(own.filter(~Q(conversation="") | Q(detail__isnull=False)), conversation="", detail=None)
        elif erased.conversation_name:
            _update(own.filter(conversation=erased.conversation_name), conversation="")
    _forget_uses(erased)


def delete_receipts(space: str, lane: str | None = None) -> None:
    """For staged turns, such as the sample's. The rows of real turns are kept for ever."""
    wanted = {"space": space} if lane is None else {"space": space, "lane": lane}
    with writing(receipts_alias()):
        turns = TurnReceipt.objects.filter(**wanted)
        MemoryUse.objects.filter(receipt_id__in=turns.values("id")).delete()
        rollup.take_out(turns)
        turns.delete()
        TrialReceipt.objects.filter(**wanted).delete()


def _update(receipts: QuerySet[Any], **columns: Any) -> None:
    for batch in sliced(list(receipts.values_list("id", flat=True)), BATCH):
        with writing(receipts_alias()):
            receipts.model.objects.filter(id__in=batch).update(**columns)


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
