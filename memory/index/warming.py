"""Cache warming: folds long tails into snapshots and replaces unfit ones, away from requests."""

import time

from django.db.models import F
from django.db.models.functions import Coalesce

from memory.embedding import embedder
from memory.index import loading, snapshots
from memory.index.snapshot_file import LAYOUT
from memory.models import IndexProgress, Snapshot, Space

# A space under this size is read from the database in about ten milliseconds, and gets no snapshot.
SHORTEST_FOLD = 500
LONGEST_TAIL = 4000
TAIL_SHARE = 0.02
SPACES_PER_ROUND = 200
ROUND_SECONDS = 5.0


def warm() -> bool:
    """With nothing to do this costs two queries, however many spaces there are."""
    changed = list(
        Space.objects.alias(behind=F("generation") - Coalesce("index_progress__warmed", -1))
        .exclude(behind=0)
        .order_by("-behind")[:SPACES_PER_ROUND]
    )
    recorded = Snapshot.objects.filter(space__erased=False).select_related("space").order_by("id")
    newest = {snapshot.space_id: snapshot for snapshot in recorded}
    due = {space_id: snapshot.space for space_id, snapshot in newest.items() if _is_unfit(snapshot)}
    due |= {space.id: space for space in changed if _has_long_tail(space, newest.get(space.id))}
    _mark_warmed([space for space in changed if space.id not in due])

    # The space that has gone longest without a snapshot goes first, so that a busy one starves no other.
    queue = sorted(due.values(), key=lambda space: newest[space.id].id if space.id in newest else 0)
    deadline = time.monotonic() + ROUND_SECONDS
    failures: list[OSError] = []
    folded = 0
    while queue and time.monotonic() < deadline:
        space = queue.pop(0)
        try:
            if snapshots.fold(space):
                _mark_warmed([space])
                folded += 1
        except OSError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    advanced = folded or any(space.id not in due for space in changed)
    return bool(advanced and (queue or len(changed) == SPACES_PER_ROUND))


def _is_unfit(snapshot: Snapshot) -> bool:
    model = embedder.current()
    other_model = model is not None and snapshot.model != model.identity
    return other_model or snapshot.layout != LAYOUT or not snapshots.looks_untouched(snapshot)


def _has_long_tail(space: Space, snapshot: Snapshot | None) -> bool:
    since, rows = (snapshot.generation, snapshot.rows) if snapshot else (-1, 0)
    # A fold rewrites the whole file, so a large space lets its tail grow longer.
    longest = min(max(SHORTEST_FOLD, int(rows * TAIL_SHARE)), LONGEST_TAIL)
    return loading.changed_since(space.id, since)[:longest].count() == longest


def _mark_warmed(spaces: list[Space]) -> None:
    snapshots.record_progress(
        [IndexProgress(space_id=space.id, warmed=space.generation) for space in spaces], "warmed"
    )
