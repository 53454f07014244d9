"""Memories by id, in one query."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from memory.hot_queries import aware, unerased_memories
from memory.recall.results import Candidate, LoadedMemory


def load_memories(memory_ids: Sequence[int], as_of: datetime | None = None) -> dict[int, LoadedMemory]:
    """Those that exist and are not erased. One that was said again after `as_of` has its first date."""
    return {row[0]: _loaded(row, as_of) for row in unerased_memories(memory_ids)} if memory_ids else {}


def with_memories(candidates: Sequence[Candidate], as_of: datetime | None) -> tuple[Candidate, ...]:
    """Ranking knows only ids. A candidate that was erased since the index was read is dropped."""
    memories = load_memories([each.memory.id for each in candidates], as_of)
    return tuple(
        each._replace(memory=memories[each.memory.id]) for each in candidates if each.memory.id in memories
    )


def _loaded(row: Sequence[Any], as_of: datetime | None) -> LoadedMemory:
    metadata, at, first_at, recorded_at, pinned, slot, standing, spans = row[9:17]
    return LoadedMemory._make(
        (
            *row[:9],
            {} if metadata == "{}" else json.loads(metadata),
            aware(first_at if as_of and aware(at) > as_of else at),
            aware(recorded_at),
            bool(pinned),
            slot,
            standing,
            () if spans == "[]" else tuple(map(tuple, json.loads(spans))),
            tuple(row[17:]) if row[3] == "quote" else (0, 0, 0),
        )
    )
