"""Writes receipts. They hold ids and spans, never a memory's text."""

import hashlib
import json
import zlib
from datetime import datetime
from typing import Any

from django.db import connections

from memory import sql
from memory.db import receipts_alias, writing
from memory.lanes import rollup
from memory.models.receipts import MemoryUse, TrialReceipt, TurnReceipt
from memory.recall.ask import write_time
from memory.recall.profiles import Profile
from memory.recall.results import Found, Outcome, Packed

_TURNS = TurnReceipt._meta.db_table
_JSON_COLUMNS = ("detail", "digests")
_INSERT_USES = f"INSERT INTO {MemoryUse._meta.db_table} (receipt_id, space_id, memory_id) VALUES "


def write(
    profile: Profile,
    found: Found,
    packed: Packed,
    *,
    lane: str,
    at: datetime,
    trial: bool,
    key: str,
    error: str = "",
) -> int:
    ask = found.ask
    columns: dict[str, Any] = {
        "space": ask.space,
        "lane": lane,
        "conversation": ask.conversation,
        "profile": profile.name,
        "outcome": packed.outcome.value,
        "memory_chars": len(packed.block),
        "memory_count": len(packed.lines),
        "duration_ms": round(sum(found.timings.values()), 2),
        "semantic": found.semantic,
        "created_at": at,
        "query": ask.query,
        "digests": [list(digest) for digest in packed.digests] or None,
        "also": "".join(listed(name) for name in ask.spaces[1:]),
        "detail": _detail(profile, found, packed, error),
    }
    with writing(receipts_alias()):
        if trial:
            return TrialReceipt.objects.create(**columns).id
        columns["turn_key"] = turn_key(ask.space, lane, key)
        receipt_id = _insert_turn(columns)
        if receipt_id is None:
            earlier = TurnReceipt.objects.get(turn_key=columns["turn_key"])
            if earlier.outcome == Outcome.UNREACHABLE:
                return earlier.id  # The client has given up on this turn: nobody reads this block.
            receipt_id = earlier.id
            _rewrite(receipt_id, **columns)
        _note_uses(receipt_id, packed)
        return receipt_id


def report_unreachable(*, space: str, lane: str, conversation: str, at: datetime, key: str) -> int:
    """A turn that got no memory as its client had no reply. If the server did answer, it was too late."""
    nothing = {"outcome": Outcome.UNREACHABLE.value, "memory_chars": 0, "memory_count": 0}
    with writing(receipts_alias()):
        columns = {"space": space, "lane": lane, "conversation": conversation, "created_at": at, **nothing}
        turn, made = _turn(turn_key(space, lane, key), columns)
        if not made and turn.outcome != Outcome.UNREACHABLE:
            _rewrite(turn.id, detail=None, digests=None, query="", **nothing)
        return turn.id


def forget_attempt(space: str, lane: str, key: str) -> None:
    """A turn that asks again never got the first block, so that block must not count as given."""
    earlier = f"SELECT id FROM {_TURNS} WHERE turn_key = %s"
    for (receipt_id,) in sql.fetch(earlier, [turn_key(space, lane, key)], receipts_alias()):
        with writing(receipts_alias()):
            MemoryUse.objects.filter(receipt_id=receipt_id).delete()


def turn_key(space: str, lane: str, key: str) -> str | None:
    return (
        hashlib.sha256(f"{space}\0{lane}\0{key}".encode(errors="replace")).hexdigest()[:32] if key else None
    )


def listed(space: str) -> str:
    """A space's name as the `also` column holds it."""
    return f"\n{space}\n"


def checksum(block: str) -> int:
    return zlib.crc32(block.encode())


def _insert_turn(columns: dict[str, Any]) -> int | None:
    """None if the turn has a receipt already."""
    connection = connections[receipts_alias()]
    stored = columns | {
        name: json.dumps(columns[name]) for name in _JSON_COLUMNS if columns[name] is not None
    }
    stored["created_at"] = connection.ops.adapt_datetimefield_value(columns["created_at"])
    insert = f"INSERT INTO {_TURNS} ({', '.join(stored)}) VALUES {sql.marks(stored)}"
    with connection.cursor() as cursor:
        cursor.execute(f"{insert} ON CONFLICT DO NOTHING RETURNING id", list(stored.values()))
        made = cursor.fetchall()
    return int(made[0][0]) if made else None


def _turn(key: str | None, columns: dict[str, Any]) -> tuple[TurnReceipt, bool]:
    if key is None:
        return TurnReceipt.objects.create(**columns), True
    return TurnReceipt.objects.get_or_create(turn_key=key, defaults=columns)


def _rewrite(receipt_id: int, **columns: Any) -> None:
    rollup.uncount(receipt_id)
    TurnReceipt.objects.filter(id=receipt_id).update(**columns)
    MemoryUse.objects.filter(receipt_id=receipt_id).delete()


def _note_uses(receipt_id: int, packed: Packed) -> None:
    used = [candidate.memory for candidate in packed.candidates if candidate.packed]
    if not used:
        return
    with connections[receipts_alias()].cursor() as cursor:
        cursor.execute(
            _INSERT_USES + ", ".join(["(%s, %s, %s)"] * len(used)),
            [value for memory in used for value in (receipt_id, memory.space_id, memory.id)],
        )


def _detail(profile: Profile, found: Found, packed: Packed, error: str) -> dict[str, Any]:
    return {
        "numbers": profile.numbers(),
        "filter": found.ask.filter.as_json(),
        "as_of": write_time(found.ask.as_of),
        "embedder": found.embedder,
        "reranker": found.reranker,
        "notices": found.notices,
        "timings": {stage: round(ms, 2) for stage, ms in found.timings.items()},
        "error": error,
        "candidates": [
            [c.memory.id, round(c.score, 5), c.fate, " ".join(c.grounds)] for c in packed.candidates
        ],
        "lines": packed.lines,
        "checksum": checksum(packed.block),
    }
