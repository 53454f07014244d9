"""Old receipts lose their detail and keep their counts."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.leases import lease
from memory.models import Feedback, MemoryUse, PastUses, TrialReceipt, TurnReceipt

# Small, because on SQLite a recall's receipt waits for this transaction.
BATCH = 50
BATCHES_PER_ROUND = 40
LEASE_SECONDS = 120


def trim_receipts() -> bool:
    before = timezone.now() - timedelta(days=settings.HOLDFAST.receipt_days)
    old_turns = TurnReceipt.objects.filter(detail__isnull=False, created_at__lt=before)
    old_trials = TrialReceipt.objects.filter(created_at__lt=before)
    old_notes = Feedback.objects.filter(created_at__lt=before).exclude(note="")
    if not (old_turns.exists() or old_trials.exists() or old_notes.exists()):
        return False
    with lease("trim-receipts", LEASE_SECONDS) as held:
        if held is None:
            return False
        for _ in range(BATCHES_PER_ROUND):
            with writing(receipts_alias()):
                turns = list(old_turns.values_list("id", flat=True)[:BATCH])
                trials = list(old_trials.values_list("id", flat=True)[:BATCH])
                notes = list(old_notes.values_list("id", flat=True)[:BATCH])
                _trim(turns)
                Feedback.objects.filter(id__in=notes).update(note="")
                TrialReceipt.objects.filter(id__in=trials).delete()
            if max(len(turns), len(trials), len(notes)) < BATCH:
                return False
    return True


def _trim(turns: list[int]) -> None:
    uses = MemoryUse.objects.filter(receipt_id__in=turns)
    past = PastUses.objects.in_bulk(set(uses.values_list("memory_id", flat=True)))
    for space_id, memory_id, used in uses.values_list("space_id", "memory_id", "used"):
        row = past.setdefault(memory_id, PastUses(space_id=space_id, memory_id=memory_id, count=0))
        row.count += 1
        row.judged += used is not None
        row.used += bool(used)
    PastUses.objects.bulk_create(
        past.values(),
        update_conflicts=True,
        unique_fields=["memory_id"],
        update_fields=["count", "judged", "used"],
    )
    uses.delete()
    TurnReceipt.objects.filter(id__in=turns).update(
        detail=None, derived=None, query="", reply_ids=None, messages_seen=None
    )
