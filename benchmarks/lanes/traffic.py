"""A month of made-up turns, written straight into `turn_receipts`: real recalls would take hours."""

import random
from datetime import timedelta
from typing import Any

from django.db import connections
from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.models import TurnReceipt
from memory.receipts.outcomes import Outcome

DAYS = 30
LANES = ("chat", "ide", "slack", "email", "voice", "api", "mcp", "schedule")
LANE_SHARES = (40, 25, 12, 8, 5, 5, 4, 1)
OUTCOMES = (Outcome.PACKED, Outcome.BELOW_FLOOR, Outcome.ALREADY_GIVEN, Outcome.TIMEOUT, Outcome.ERROR)
OUTCOME_SHARES = (80, 12, 6, 1, 1)
AT_ONCE = 20_000


def add(count: int, spaces: int) -> None:
    connection = connections[receipts_alias()]
    fields = [field for field in TurnReceipt._meta.concrete_fields if not field.primary_key]
    blank = {field.name: field.get_default() for field in fields} | {"counted": False}
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    insert = f"INSERT INTO turn_receipts ({columns}) VALUES ({', '.join(['%s'] * len(blank))})"
    chance, start = random.Random(0), timezone.now() - timedelta(days=DAYS)
    for first in range(0, count, AT_ONCE):
        rows: list[tuple[Any, ...]] = []
        for number in range(first, min(first + AT_ONCE, count)):
            at = connection.ops.adapt_datetimefield_value(start + timedelta(days=DAYS) * number / count)
            rows.append(tuple((blank | _turn(chance, spaces) | {"created_at": at}).values()))
        with writing(receipts_alias()), connection.cursor() as cursor:
            cursor.executemany(insert, rows)


def _turn(chance: random.Random, spaces: int) -> dict[str, object]:
    lane = chance.choices(LANES, LANE_SHARES)[0]
    outcome = chance.choices(OUTCOMES, OUTCOME_SHARES)[0]
    space = f"user/{chance.randrange(spaces)}"
    if lane == LANES[-1]:
        space, outcome = "users", Outcome.UNKNOWN_SPACE
    return {
        "space": space,
        "lane": lane,
        "outcome": outcome.value,
        "memory_chars": chance.randrange(200, 2000) if outcome is Outcome.PACKED else 0,
        "duration_ms": chance.lognormvariate(2.7, 0.6),
    }
