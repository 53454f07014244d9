"""Memories by id, in one query."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from memory import sql
from memory.models.conversations import Conversation
from memory.models.memories import Memory, State
from memory.models.spaces import Space
from memory.recall.results import Recollection

_SELECT = f"""
    SELECT m.id, m.space_id, s.name, m.kind, m.text, m.category, m.role, m.speaker, c.name, m.metadata,
           m.at, m.first_at, m.recorded_at, m.pinned, m.slot, m.conversation_id, m.position, m.part
    FROM {Memory._meta.db_table} m
    JOIN {Space._meta.db_table} s ON s.id = m.space_id
    LEFT JOIN {Conversation._meta.db_table} c ON c.id = m.conversation_id
    WHERE m.state <> %s AND m.id IN
"""


def recollect(memory_ids: Sequence[int], as_of: datetime | None = None) -> dict[int, Recollection]:
    """Those that exist and are not erased. One that was said again after `as_of` has its first date."""
    if not memory_ids:
        return {}
    rows = sql.fetch(_SELECT + sql.marks(memory_ids), [State.ERASED.value, *memory_ids])
    return {row[0]: _recollection(row, as_of) for row in rows}


def _recollection(row: Sequence[Any], as_of: datetime | None) -> Recollection:
    (
        *described,
        conversation,
        metadata,
        at,
        first_at,
        recorded_at,
        pinned,
        slot,
        conversation_id,
        position,
        part,
    ) = row
    memory_id, space_id, space, kind, text, category, role, speaker = described
    return Recollection(
        id=memory_id,
        space_id=space_id,
        space=space,
        kind=kind,
        text=text,
        category=category,
        role=role,
        speaker=speaker,
        conversation=conversation or "",
        metadata={} if metadata == "{}" else json.loads(metadata),
        at=_aware(first_at if as_of and _aware(at) > as_of else at),
        recorded_at=_aware(recorded_at),
        pinned=bool(pinned),
        slot=slot,
        place=(conversation_id, position, part) if kind == "quote" else (0, 0, 0),
    )


def _aware(moment: datetime) -> datetime:
    """SQLite hands back UTC without a zone."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
