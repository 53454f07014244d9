"""Folds receipts into hourly counts, so that a report's cost does not grow with their number."""

from collections import defaultdict
from datetime import datetime

from django.db import connections

from memory.db import receipts_alias, writing
from memory.lanes.tally import Tally, Turn, hour_of, turns_of
from memory.models.lanes import LaneHour
from memory.models.receipts import TurnReceipt
from memory.predicates.scope import prefixes_of

# Small, because on SQLite a recall's receipt waits for this transaction.
BATCH = 250
POSTGRES_LOCK = 0x4C414E45

Cell = tuple[str, datetime, str]


def count_batch() -> int:
    """Count the oldest turns that are not counted yet, and say how many they were."""
    uncounted = TurnReceipt.objects.filter(counted=False)
    if not uncounted.exists():
        return 0
    with writing(receipts_alias()):
        _exclude_other_counters()
        ids = list(uncounted.order_by("id").values_list("id", flat=True)[:BATCH])
        batch = TurnReceipt.objects.filter(id__in=ids)
        _add(_by_cell(list(turns_of(batch))))
        batch.update(counted=True)
    return len(ids)


def uncount(receipt_id: int) -> None:
    """Take a turn out of its hours, in the transaction that is about to rewrite its receipt."""
    _exclude_other_counters()
    receipt = TurnReceipt.objects.filter(id=receipt_id, counted=True)
    _add({cell: tally.negated() for cell, tally in _by_cell(list(turns_of(receipt))).items()})
    receipt.update(counted=False)


def start_over() -> None:
    """Drop the hourly counts, as after deleting receipts. Reports stay right while they are rebuilt."""
    with writing(receipts_alias()):
        _exclude_other_counters()
        LaneHour.objects.all().delete()
        TurnReceipt.objects.filter(counted=True).update(counted=False)


def _exclude_other_counters() -> None:
    connection = connections[receipts_alias()]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [POSTGRES_LOCK])


def _by_cell(turns: list[Turn]) -> dict[Cell, Tally]:
    cells: dict[Cell, Tally] = defaultdict(Tally)
    for turn in turns:
        hour = hour_of(turn.created_at)
        for prefix in set(prefixes_of(turn.space)):
            cells[prefix, hour, turn.lane].count(turn)
    return cells


def _add(cells: dict[Cell, Tally]) -> None:
    near = LaneHour.objects.filter(
        prefix__in={cell[0] for cell in cells}, hour__in={cell[1] for cell in cells}
    )
    for row in near:
        if tally := cells.get((row.prefix, row.hour, row.lane)):
            tally.add(row.turns, row.first_contacts, row.causes, row.latencies)
            tally.drop_zeros()
    LaneHour.objects.bulk_create(
        [
            LaneHour(prefix=prefix, hour=hour, lane=lane, **vars(tally))
            for (prefix, hour, lane), tally in cells.items()
        ],
        update_conflicts=True,
        unique_fields=["prefix", "hour", "lane"],
        update_fields=["turns", "first_contacts", "causes", "latencies"],
    )
