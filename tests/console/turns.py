"""Receipts in bulk, for tests about counting them."""

from datetime import timedelta

from django.utils import timezone

from memory.models import TurnReceipt
from memory.receipts.lanes import rollup


def add_turns(lane, count, outcome="packed", space="s", ago=timedelta(), **fields):
    """One second apart, the last of them `ago`."""
    last = timezone.now() - ago
    return TurnReceipt.objects.bulk_create(
        TurnReceipt(
            space=space,
            lane=lane,
            outcome=outcome,
            memory_chars=500 if outcome == "packed" else 0,
            created_at=last - timedelta(seconds=back),
            **fields,
        )
        for back in reversed(range(count))
    )


def roll_up_all():
    while rollup.roll_up():
        pass
    assert not TurnReceipt.objects.filter(counted=False).exists()
