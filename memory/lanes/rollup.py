"""Folds receipts into hourly counts, so that a report's cost does not grow with their number."""

import json
from collections import defaultdict
from datetime import datetime

from django.db import connections
from django.db.models import QuerySet

from memory.db import receipts_alias, writing
from memory.lanes.tally import Tally, hour_of, turns_of
from memory.models.lanes import LaneHour
from memory.models.receipts import TurnReceipt
from memory.predicates.scope import prefixes_of

# Small, because on SQLite a recall's receipt waits for this transaction.
BATCH = 400
POSTGRES_LOCK = 0x4C414E45
# By hand, since building it through the ORM took most of a batch's time.
UPSERT = """
    INSERT INTO lane_hours (prefix, hour, lane, turns, first_contacts, causes, latencies)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (prefix, hour, lane) DO UPDATE SET
        turns = excluded.turns, first_contacts = excluded.first_contacts,
        causes = excluded.causes, latencies = excluded.latencies
"""

Cells = dict[tuple[str, datetime, str], Tally]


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
        batch.update(counted=True)
    return len(ids)


def take_out(receipts: QuerySet[TurnReceipt]) -> None:
    """Take turns out of their hours, in the transaction that is about to rewrite or delete their receipts."""
    _exclude_other_counters()
    counted = receipts.filter(counted=True)
    _add({cell: tally.negated() for cell, tally in _cells_of(counted).items()})
    counted.update(counted=False)


def uncount(receipt_id: int) -> None:
    take_out(TurnReceipt.objects.filter(id=receipt_id))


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
    connection = connections[receipts_alias()]
    stored_time = connection.ops.adapt_datetimefield_value
    rows = [
        (
            prefix,
            stored_time(hour),
            lane,
            of.turns,
            of.first_contacts,
            json.dumps(of.causes),
            json.dumps(of.latencies),
        )
        for (prefix, hour, lane), of in cells.items()
    ]
    with connection.cursor() as cursor:
        cursor.executemany(UPSERT, rows)
