"""Opening time and memory: at 57,000 memories, and at ten times that."""

from collections.abc import Iterator, Sequence

import numpy as np
from django.db import connection
from django.db.models import Max

from benchmarks.speed import probe
from benchmarks.speed.figures import Figure, milliseconds
from benchmarks.speed.store import MEMORIES, SPACE
from memory import spaces
from memory.db import writing
from memory.index import snapshots
from memory.intake.drafts import Draft
from memory.intake.remember import remember
from memory.models import Memory, Space

TIMES = 10
QUERIES = 100
_COPIED = (
    "kind, state, text, digest, category, role, speaker, lane, metadata, conversation_id, message_id, part, "
    "at, first_at, recorded_at, pinned, slot, about, questions"
)


def at_size(queries: Sequence[str]) -> Iterator[Figure]:
    rebuild = milliseconds(lambda: snapshots.fold(Space.objects.get(name=SPACE), from_scratch=True))
    found = _probe_with_tail(SPACE, queries)
    yield Figure(
        "opening the index after a restart, checksum included",
        f"{found['open']:.0f} ms",
        f"building it from the database: {rebuild:,.0f} ms",
        "≤ 100 ms",
        found["open"] <= 100,
    )
    yield Figure(
        "index memory",
        f"{found['shared']:.0f} MB shared, {found['private']:.0f} MB per process",
        "its vectors alone as float32: 215 MB",
        "≤ 110 MB",
        found["shared"] + found["private"] <= 110,
    )


def tenfold(queries: Sequence[str]) -> Iterator[Figure]:
    with writing():
        space = spaces.lock_for_write("tenfold")
        generation = spaces.next_generation(space)
        for copy in range(TIMES):
            _copy(space.id, generation, copy)
    snapshots.fold(space)
    small, large = _probe_with_tail(SPACE, queries), _probe_with_tail(space.name, queries)
    for found in (small, large):
        found["memory"] = found["shared"] + found["private"]
    for key, what, unit in (
        ("search", "search", "ms"),
        ("open", "opening", "ms"),
        ("memory", "memory", "MB"),
    ):
        growth = large[key] / small[key]
        beside = f"{growth:.1f} x that at 57,000"
        yield Figure(
            f"570,000 memories: {what}", f"{large[key]:.0f} {unit}", beside, "≤ 10 x", growth <= TIMES
        )


def _probe_with_tail(name: str, queries: Sequence[str]) -> dict[str, float]:
    """A tail is the usual state, and makes each process keep its own copy of the columns."""
    remember(name, Draft(f"Probe {Memory.objects.count()} was written after the snapshot"), lane="bench")
    return probe.run(name, queries[:QUERIES])


def _copy(space_id: int, generation: int, copy: int) -> None:
    """Copy memories of the large space in SQL, with noise on their vectors and a digest of their own."""
    first = Memory.objects.filter(space__name=SPACE).earliest("id").id
    offset = Memory.objects.aggregate(last=Max("id"))["last"] + 1 - first
    noise = np.random.default_rng(copy).integers(-20, 21, 1 << 20, np.int16)

    def shaken(vectors: bytes, memory_id: int) -> bytes:
        own = noise[memory_id * 7 % (1 << 19) :][: len(vectors)]
        return bytes((np.frombuffer(vectors, np.int8) * 0.8 + own).astype(np.int8).data)

    connection.connection.create_function("shaken", 2, shaken)
    connection.connection.create_function("redigested", 1, lambda wording: bytes([copy]) + wording[1:])
    span = [first, first + MEMORIES - 1]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO memory_memory (id, space_id, changed, position, {_COPIED}) "
            f"SELECT id + %s, %s, %s, position + %s, {_COPIED} "
            "FROM memory_memory WHERE id BETWEEN %s AND %s",
            [offset, space_id, generation, 1000 * copy, *span],
        )
        cursor.execute(
            "INSERT INTO index_encodings (memory_id, model, key_kinds, vectors, wording_version, wording) "
            "SELECT memory_id + %s, model, key_kinds, shaken(vectors, memory_id), wording_version, "
            "redigested(wording) FROM index_encodings WHERE memory_id BETWEEN %s AND %s",
            [offset, *span],
        )
