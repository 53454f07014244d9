"""Folds receipts into hourly counts, so that a report's cost does not grow with their number."""

from collections import defaultdict
from datetime import datetime

from django.db import connections
from django.db.models import QuerySet

from memory.db import receipts_alias, writing
from memory.models import LaneHour, TurnReceipt
from memory.predicates.scope import prefixes_of
from memory.receipts.lanes.running_totals import count_turns
from memory.receipts.lanes.tally import Tally, hour_of, turns_of

# Small, because on SQLite a recall's receipt waits for this transaction.
BATCH = 400
POSTGRES_LOCK = 0x4C414E45

Cells = dict[tuple[str, datetime, str], Tally]

BATCHES_PER_ROUND = 20


def roll_up() -> bool:
    """Count new receipts into their hours. True if more are waiting."""
    if is_of_another_zone():
        with writing(receipts_alias()):
            _exclude_other_counters()
            _start_over_in_a_new_zone()
    return all(count_batch() == BATCH for _ in range(BATCHES_PER_ROUND))


def is_of_another_zone() -> bool:
    """Whether the hours were cut by a clock whose hours begin at another minute, as India's do."""
    hours = LaneHour.objects.filter(prefix="").order_by("hour").values_list("hour", flat=True)
    return any(hour and hour_of(hour) != hour for hour in (hours.first(), hours.last()))


def count_batch() -> int:
    """Count the oldest turns that are not counted yet, and say how many they were."""
    uncounted = TurnReceipt.objects.filter(counted=False)
    if not uncounted.exists():
        return 0
    with writing(receipts_alias()):
        _exclude_other_counters()
        ids = list(uncounted.order_by("id").values_list("id", flat=True)[:BATCH])
        batch = TurnReceipt.objects.filter(id__in=ids)
        _add(_cells_of(batch))
        count_turns(batch)
        batch.update(counted=True)
    return len(ids)


def take_out(receipts: QuerySet[TurnReceipt]) -> None:
    """Take turns out of their hours, in the transaction that is about to rewrite or delete their receipts."""
    _exclude_other_counters()
    _start_over_in_a_new_zone()
    counted = receipts.filter(counted=True)
    _add({cell: tally.negated() for cell, tally in _cells_of(counted).items()})
    counted.update(counted=False)


def move(receipts: QuerySet[TurnReceipt], space: str) -> None:
    """In a transaction: count these under another space's name. The running totals have them already."""
    _exclude_other_counters()
    _start_over_in_a_new_zone()
    counted = receipts.filter(counted=True)
    _add({cell: tally.negated() for cell, tally in _cells_of(counted).items()})
    receipts.update(space=space)
    _add(_cells_of(counted))


def _start_over_in_a_new_zone() -> None:
    if is_of_another_zone():
        LaneHour.objects.all().delete()
        TurnReceipt.objects.filter(counted=True).update(counted=False)


def _exclude_other_counters() -> None:
    connection = connections[receipts_alias()]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [POSTGRES_LOCK])


def _cells_of(receipts: QuerySet[TurnReceipt]) -> Cells:
    cells: Cells = defaultdict(Tally)
    for turn in turns_of(receipts):
        hour = hour_of(turn.created_at)
        for prefix in set(prefixes_of(turn.space)):
            cells[prefix, hour, turn.lane].count(turn)
    return cells


def _add(cells: Cells) -> None:
    near = LaneHour.objects.filter(prefix__in={key[0] for key in cells}, hour__in={key[1] for key in cells})
    for prefix, hour, lane, *counts in near.values_list("prefix", "hour", "lane", *Tally.COLUMNS):
        if tally := cells.get((prefix, hour, lane)):
            tally.add(*counts)
            tally.drop_zeros()
    LaneHour.objects.bulk_create(
        [
            LaneHour(
                prefix=prefix, hour=hour, lane=lane, **{name: getattr(tally, name) for name in Tally.COLUMNS}
            )
            for (prefix, hour, lane), tally in cells.items()
        ],
        update_conflicts=True,
        unique_fields=["prefix", "hour", "lane"],
        update_fields=Tally.COLUMNS,
    )
