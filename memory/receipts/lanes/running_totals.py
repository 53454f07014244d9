"""Adds turns to the counters that Prometheus reads. It runs with the roll-up, so a recall pays nothing for it."""

from django.db.models import QuerySet

from memory import counters
from memory.models import TurnReceipt
from memory.predicates.limits import LANES_IN_METRICS

OTHER_LANES = "(other)"


def count_turns(receipts: QuerySet[TurnReceipt]) -> None:
    """In the transaction that marks them as counted."""
    named = {lane for lane, _ in counters.totals(counters.TURNS.name)[counters.TURNS.name]}
    increments = []
    columns = ("lane", "outcome", "profile", "duration_ms", "memory_chars")
    for lane, outcome, profile, duration_ms, characters in receipts.order_by("id").values_list(*columns):
        if len(named) < LANES_IN_METRICS:
            named.add(lane)
        increments += counters.TURNS.by(1, lane if lane in named else OTHER_LANES, outcome)
        if duration_ms > 0:  # A turn that never reached the server has none.
            increments += counters.RECALL_DURATION.observing(duration_ms / 1000, profile)
        if characters:
            increments += counters.BLOCK_SIZE.observing(characters, profile)
    counters.add(increments)
