"""Old receipts lose their detail and keep their counts."""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.leases import lease
from memory.models import MemoryUse, PastUses, TrialReceipt, TurnReceipt

# Small, because on SQLite a recall's receipt waits for this transaction.
BATCH = 50
BATCHES_PER_ROUND = 40
LEASE_SECONDS = 120


def trim_receipts() -> bool:
    before = timezone.now() - timedelta(days=settings.HOLDFAST.receipt_days)
    old_turns = TurnReceipt.objects.filter(detail__isnull=False, created_at__lt=before)
    old_trials = TrialReceipt.objects.filter(created_at__lt=before)
    if not old_turns.exists() and not old_trials.exists():
        return False
    with lease("trim-receipts", LEASE_SECONDS) as held:
        if held is None:
            return False
        for _ in range(BATCHES_PER_ROUND):
            with writing(receipts_alias()):
                turns = list(old_turns.values_list("id", flat=True)[:BATCH])
                trials = list(old_trials.values_list("id", flat=True)[:BATCH])
                _trim(turns)
                TrialReceipt.objects.filter(id__in=trials).delete()
            if len(turns) < BATCH and len(trials) < BATCH:
                return False
    return True


def _trim(turns: list[int]) -> None:
    uses = MemoryUse.objects.filter(receipt_id__in=turns)
    counts = Counter(uses.values_list("space_id", "memory_id"))
    earlier = PastUses.objects.filter(memory_id__in=[memory_id for _, memory_id in counts])
    counts.update({(row.space_id, row.memory_id): row.count for row in earlier})
    PastUses.objects.bulk_create(
        [
            PastUses(space_id=space, memory_id=memory, count=count)
            for (space, memory), count in counts.items()
        ],
        update_conflicts=True,
        unique_fields=["memory_id"],
        update_fields=["count"],
    )
    uses.delete()
    TurnReceipt.objects.filter(id__in=turns).update(detail=None, derived=None, query="")
