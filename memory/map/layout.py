"""A fresh layout of a whole space, and fresh names for the regions of the one that stands."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from memory.embedding import embedder
from memory.index import vectors
from memory.map import placing, store
from memory.map.computing import MOST_NAMING_TEXTS, LayoutInput, compute_layout, sample_rows
from memory.map.geometry import Ints
from memory.map.naming import name_regions
from memory.map.placing import speakers_of, texts_of
from memory.map.store import Chart
from memory.models import Memory, Space, SpaceMap, State

Result = TypeVar("Result")

# With fewer memories embedded than this, the map goes by words until the backlog is done.
_EMBEDDED_SHARE = 0.9
_BACKLOG_WAIT = timedelta(seconds=30)
# After a layout, a space rests this many times as long as the layout took.
_REST = 4


class Runner(Protocol):
    """Does the arithmetic for `size` memories, wherever it sees fit."""

    def __call__(self, work: Callable[[], Result], size: int) -> Result: ...


def wanted_basis() -> str:
    model = embedder.current()
    return model.identity if model else ""


def lay_out(space: Space, run: Runner) -> None:
    """`space.generation` must have been read before this call: later changes are left to `catch_up`."""
    started = time.monotonic()
    earlier = store.read(space)
    memories = Memory.objects.filter(space=space).order_by("id").values_list("id", flat=True)
    current = np.array(memories.filter(state=State.CURRENT), np.int64)
    ended = np.array(memories.filter(state__in=[State.RETIRED, State.REVISED]), np.int64)
    everything = np.union1d(current, ended)

    basis = wanted_basis()
    ids, matrix = _embedded(space, current) if basis else (current, None)
    if basis and len(ids) < len(current) * _EMBEDDED_SHARE:
        if len(earlier.points):
            postpone(space, _BACKLOG_WAIT)
            return
        basis, ids, matrix = "", current, None
    if not len(ids):
        ids, matrix = everything, None

    points, regions = earlier.points[:0], []
    if len(ids):
        found = run(partial(compute_layout, _inputs(space, earlier, ids, matrix)), len(ids))
        regions = found.regions
        laid = Chart(SpaceMap(basis=basis), store.make_points(ids, found.positions, found.finest))
        points = np.concatenate([laid.points, placing.locate(space, laid, np.setdiff1d(everything, ids))])

    with store.editing(space.id, layout=earlier.space_map.layout) as space_map:
        if space_map:
            store.replace_points(space_map, points)
            store.set_regions(space_map, regions)
            space_map.layout += 1
            space_map.generation, space_map.basis = space.generation, basis
            space_map.laid_count, space_map.drift, space_map.due_at = len(ids), 0, None
            space_map.rests_until = timezone.now() + timedelta(seconds=(time.monotonic() - started) * _REST)


def rename(space: Space, run: Runner) -> None:
    chart = store.read(space)
    current = Memory.objects.filter(space=space, state=State.CURRENT).values_list("id", flat=True)
    points = chart.points[np.isin(chart.points["id"], np.array(current, np.int64))]
    points = points[sample_rows(points["id"], MOST_NAMING_TEXTS)]
    regions = store.regions_of(chart.space_map)
    if regions:
        ids, finest = points["id"], points["region"].astype(np.int64)
        regions = run(
            partial(name_regions, regions, finest, ids, texts_of(ids), speakers_of(space, ids)), len(ids)
        )
    with store.editing(space.id, layout=chart.space_map.layout) as space_map:
        if space_map:
            store.set_regions(space_map, regions)


def postpone(space: Space, wait: timedelta) -> None:
    with store.editing(space.id) as space_map:
        if space_map:
            space_map.due_at = space_map.rests_until = timezone.now() + wait
            # The layout will name the regions too.
            space_map.names_owed = False


def _embedded(space: Space, current: Ints) -> tuple[Ints, NDArray[np.int8]]:
    ids, matrix = vectors.load_int8(space)
    _, rows, _ = np.intersect1d(ids, current, return_indices=True)
    return ids[rows], matrix[rows]


def _inputs(space: Space, earlier: Chart, ids: Ints, matrix: NDArray[np.int8] | None) -> LayoutInput:
    texts = [""] * len(ids)
    # With vectors, words are needed only for naming, which reads a sample.
    read = np.arange(len(ids)) if matrix is None else sample_rows(ids, MOST_NAMING_TEXTS)
    for row, text in zip(read.tolist(), texts_of(ids[read]), strict=True):
        texts[row] = text

    rows = earlier.rows_of(ids)
    known = earlier.points[rows[rows >= 0]]
    positions, colours = np.full((len(ids), 2), np.nan, np.float32), np.full(len(ids), -1)
    positions[rows >= 0] = known["position"]
    colours[rows >= 0] = np.array([region["colour"] for region in earlier.space_map.regions])[known["region"]]
    return LayoutInput(ids, texts, speakers_of(space, ids), matrix, positions, colours)
