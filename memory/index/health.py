"""How fresh a space's index is, whether it agrees with the database, and whether its embedder suits it."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import Q
from django.db.models.functions import Length
from numpy.typing import NDArray

from memory import shared_files
from memory.db import writing
from memory.embedding import embedder
from memory.embedding import embedder as embedders
from memory.embedding.encoder import Embedder
from memory.index import backlog, loading, segment, snapshots, vectors
from memory.index.open_views import MOST_CHANGES
from memory.index.segment import Segment
from memory.index.terms import reads_as_english
from memory.models import Encoding, Memory, Snapshot, Space, State

SAMPLE = 200
FEWEST_TEXTS = 3
FOREIGN_SHARE = 0.3


@dataclass(frozen=True)
class Freshness:
    generation: int
    # Revised and retired ones too: `as_of` searches them.
    memories: int
    unembedded: int
    # Changes since the snapshot, which each process reads from the database. With no snapshot, all.
    tail: int
    snapshot_at: datetime | None

    @property
    def complete(self) -> bool:
        """False while a process that starts now would search only the newest memories."""
        return self.tail <= MOST_CHANGES


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    repaired: bool = False


def freshness(space: Space) -> Freshness:
    snapshot = next((one for one in snapshots.recorded(space.id) if snapshots.is_there(one)), None)
    embedder = embedders.current()
    memories = loading.changed_since(space.id, -1).exclude(state=State.ERASED).count()
    return Freshness(
        generation=space.generation,
        memories=memories,
        unembedded=backlog.owed(space.id, embedder).count() if embedder else memories,
        tail=loading.changed_since(space.id, snapshot.generation if snapshot else -1).count(),
        snapshot_at=snapshot.built_at if snapshot else None,
    )


def check(space: Space, *, repair: bool = False) -> list[Problem]:
    """Compare the index with the database, row by row. Without `repair`, nothing is changed."""
    embedder = embedders.current()
    problems = _check_encodings(space, embedder, repair) if embedder else []
    found = _snapshot_faults(space, embedder)
    rebuilt = bool(found) and repair and snapshots.fold(space, from_scratch=True) is not None
    return problems + [Problem(code, message, rebuilt) for code, message in found]


def suitability(space: Space) -> str | None:
    """A sentence for the operator when the space's language does not suit the embedder."""
    model = embedder.current()
    if model is None or model.multilingual:
        return None
    latest = Memory.objects.filter(space=space).exclude(state=State.ERASED).order_by("-changed")
    texts = list(latest.values_list("text", flat=True)[:SAMPLE])
    foreign = sum(not reads_as_english(text) for text in texts)
    if foreign < FEWEST_TEXTS or foreign < FOREIGN_SHARE * len(texts):
        return None
    return (
        f"{foreign} of the latest {len(texts)} memories are not in English, and the embedder {model.name} "
        "knows only English: they are found by their words, but poorly by their meaning. "
        "Set HOLDFAST_EMBEDDER=multilingual and restart."
    )


def _check_encodings(space: Space, embedder: Embedder, repair: bool) -> list[Problem]:
    problems = []
    own = Encoding.objects.filter(memory__space=space, model=embedder.identity)
    sized = own.alias(size=Length("vectors"))
    broken = sized.filter(Q(size=0) | ~Q(size=Length("key_kinds") * embedder.width))
    if broken_ids := list(broken.values_list("memory_id", flat=True)):
        if repair:
            with writing():
                vectors.drop(broken_ids)
        problems.append(
            Problem("vectors_damaged", f"{len(broken_ids):,} memories have damaged vectors.", repair)
        )
    owed = backlog.owed(space.id, embedder, embedders.status().substituted)
    if count := owed.count():
        while repair and (batch := backlog.next_batch(owed)):
            if not backlog.embed(space.id, batch, embedder):
                break
        message = f"{count:,} memories have no vector from {embedder.name}."
        problems.append(Problem("unembedded", message, repair and not owed.exists()))
    return problems


def _snapshot_faults(space: Space, embedder: Embedder | None) -> list[tuple[str, str]]:
    faults = []
    recorded = snapshots.recorded(space.id)
    for snapshot in recorded:
        if not shared_files.fetch(snapshots.name_of(snapshot)):
            faults.append(("snapshot_missing", f"The snapshot {snapshot.file} is gone."))
        elif not (contents := snapshots.open_checked(snapshot, remove_damaged=False)):
            faults.append(("snapshot_damaged", f"The snapshot {snapshot.file} fails its checksum."))
        elif snapshot is recorded[0] and (count := _disagreements(snapshot, contents.segment, embedder)):
            faults.append(
                ("snapshot_differs", f"The snapshot and the database differ in {count:,} memories.")
            )
    if not faults and not (state := freshness(space)).complete:
        faults.append(("tail_too_long", f"{state.tail:,} changes are in no snapshot: is a worker running?"))
    return faults


def _disagreements(snapshot: Snapshot, held: Segment, embedder: Embedder | None) -> int:
    if snapshot.model != loading.identity_of(embedder):
        held, embedder = held.without_vectors(0), None
    stored = [change.segment for change in loading.all_changes(snapshot.space_id, -1, embedder)]
    truth = segment.merge([segment.build([], loading.width_of(embedder)), *stored])
    # Asked last, so that it covers what was written during the check.
    newer = set(loading.changed_since(snapshot.space_id, snapshot.generation).values_list("id", flat=True))
    return len({id_ for id_, _ in _fingerprints(held) ^ _fingerprints(truth)} - newer)


def _fingerprints(rows: Segment) -> set[tuple[int, bytes]]:
    """For each memory: its columns, and sums over its terms and its keys."""
    postings, keys = rows.postings, rows.keys
    sums = np.zeros((rows.size, 2), np.int64)
    np.add.at(
        sums[:, 0], postings.rows, np.repeat(postings.terms, np.diff(postings.starts)) * postings.counts
    )
    weights = np.arange(1, keys.vectors.shape[1] + 1)
    np.add.at(sums[:, 1], keys.rows, np.einsum("kw,w->k", keys.vectors, weights) + keys.kinds)
    table = np.hstack([_as_bytes(column) for column in (*rows.columns.values(), sums)])
    return {(id_, row.tobytes()) for id_, row in zip(rows.columns["id"].tolist(), table, strict=True)}


def _as_bytes(column: NDArray[np.generic]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(column if column.ndim == 2 else column[:, None]).view(np.uint8)
