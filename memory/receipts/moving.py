"""Receipts follow their space when it is renamed or merged. Each function can be run again."""

from django.apps import apps
from django.db.models import Value
from django.db.models.functions import Replace
from more_itertools import sliced

from memory.db import RECEIPT_MODELS, let_others_write, receipts_alias, writing
from memory.models import ContextReset, LaneHour, TrialReceipt, TurnReceipt
from memory.receipts.lanes import rollup
from memory.receipts.store import listed


def rename(old: str, new: str) -> None:
    turns = TurnReceipt.objects.filter(space=old)
    while ids := list(turns.values_list("id", flat=True)[: rollup.BATCH]):
        with writing(receipts_alias()):
            rollup.move(TurnReceipt.objects.filter(id__in=ids), new)
        let_others_write()
    for table in (TurnReceipt, TrialReceipt):
        joined = table.objects.filter(also__contains=listed(old)).values_list("id", flat=True)
        for some in sliced(list(joined), rollup.BATCH):
            with writing(receipts_alias()):
                renamed = Replace("also", Value(listed(old)), Value(listed(new)))
                table.objects.filter(id__in=some).update(also=renamed)
    with writing(receipts_alias()):
        TrialReceipt.objects.filter(space=old).update(space=new)
        resets = ContextReset.objects.filter(space=old)
        resets.filter(conversation__in=ContextReset.objects.filter(space=new).values("conversation")).delete()
        resets.update(space=new)
        LaneHour.objects.filter(prefix=old, turns=0).delete()


def move_uses(old_space_id: int, new_space_id: int) -> None:
    """All that is counted for a memory under the id of its space."""
    with writing(receipts_alias()):
        for table in (apps.get_model("memory", name) for name in sorted(RECEIPT_MODELS)):
            if any(field.name == "space_id" for field in table._meta.fields):
                table._base_manager.filter(space_id=old_space_id).update(space_id=new_space_id)
