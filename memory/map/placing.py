"""Gives new memories a place on the map as it stands. No point that has a place moves."""

from datetime import datetime, timedelta

import numpy as np
from django.db.models import Q
from django.db.models.functions import Left
from django.utils import timezone

from memory.index import vectors
from memory.index.backlog import awaiting_vectors
from memory.map import geometry, store
from memory.map.computing import MOST_LANDMARKS, regions_at, sample_rows
from memory.map.geometry import Ints, Vectors
from memory.map.store import Chart, Points
from memory.map.words import LONGEST_TEXT, word_weights
from memory.models import Memory, Space, SpaceMap, State

_CHANGES_AT_ONCE = 2000
_MOST_WORD_ANCHORS = 3000
# The latest memories are always anchors, so that a new subject gathers in one place.
_LATEST_ANCHORS = 500
_WAIT_FOR_A_VECTOR = timedelta(minutes=1)

# Once this much has changed, a fresh layout is owed soon. Less waits for a day.
_DRIFT_SHARE = 0.25
_LEAST_DRIFT = 5
_SOON = timedelta(seconds=10)
_EVENTUALLY = timedelta(days=1)

_AT_ONCE = 900


def catch_up(space: Space) -> bool:
    """Takes in the next batch of changes to the space. True if there are more."""
    chart = store.read(space)
    if not chart.space_map.layout or chart.space_map.generation == space.generation:
        return False
    changes = Memory.objects.filter(space=space, changed__gt=chart.space_map.generation)
    # A generation is never split, or the rest of it would count as seen.
    beyond = changes.order_by("changed").values_list("changed", flat=True)[_CHANGES_AT_ONCE:].first()
    generation = min(beyond or space.generation, space.generation)
    if unembedded := _first_to_wait_for(space, chart.space_map):
        generation = min(generation, unembedded - 1)
    if generation == chart.space_map.generation:
        return False
    rows = list(changes.filter(changed__lte=generation).order_by("id").values_list("id", "state"))
    ids = np.array([memory_id for memory_id, _ in rows], np.int64)
    states = np.array([state for _, state in rows], str)
    placed, erased = chart.rows_of(ids) >= 0, states == State.ERASED
    ended = placed & (states != State.CURRENT)
    new = ids[~placed & ~erased]
    added = locate(space, chart, new) if len(chart.points) else new[:0]

    with store.editing(space.id, version=chart.space_map.version) as space_map:
        if space_map is None:
            return True
        if len(added):
            store.add_points(space_map, added)
        if (placed & erased).any():
            store.remove_points(space_map, ids[erased])
        if ended.any():
            store.drop_stale_names(space_map)
        space_map.generation = generation
        space_map.drift += len(new) + int(ended.sum())
        # With nothing on the map to place them by, only a layout can take new memories in.
        space_map.due_at = timezone.now() if len(added) < len(new) else _next_layout(space_map)
    return generation < space.generation


def _first_to_wait_for(space: Space, space_map: SpaceMap) -> int | None:
    """Its generation. A place is kept until the next layout, so it is worth a short wait for the vector."""
    if not space_map.basis:
        return None
    # What an erasure leaves of a memory keeps the day on which that was recorded.
    since = timezone.now() - _WAIT_FOR_A_VECTOR
    is_fresh = Q(recorded_at__gt=since) | Q(events__at__gt=since)
    fresh = awaiting_vectors(space).filter(is_fresh, changed__gt=space_map.generation)
    return fresh.order_by("changed").values_list("changed", flat=True).first()


def locate(space: Space, chart: Chart, ids: Ints) -> Points:
    """Places for these memories among the chart's points: by vectors if they have any, else by words."""
    located = [np.zeros(0, store.POINT)]
    if len(ids) and chart.space_map.basis:
        embedded, queries = vectors.load(space, ids.tolist())
        wanted = _anchors(chart.points, MOST_LANDMARKS)["id"].tolist() if len(embedded) else []
        anchor_ids, anchor_vectors = vectors.load(space, wanted) if wanted else (ids[:0], queries[:0])
        if len(anchor_ids) and queries.shape[1] == anchor_vectors.shape[1]:
            anchors = chart.points[chart.rows_of(anchor_ids)]
            located.append(_among(embedded, queries, anchors, anchor_vectors))
            ids = np.setdiff1d(ids, embedded)
    if len(ids):
        anchors = _anchors(chart.points, _MOST_WORD_ANCHORS)
        weights = word_weights(texts_of(np.concatenate([ids, anchors["id"]])))
        located.append(_among(ids, weights[: len(ids)], anchors, weights[len(ids) :]))
    return np.concatenate(located)


def _anchors(points: Points, most: int) -> Points:
    latest = np.arange(len(points))[-_LATEST_ANCHORS:]
    return points[np.union1d(sample_rows(points["id"], most), latest)]


def _among(ids: Ints, queries: Vectors, anchors: Points, anchor_vectors: Vectors) -> Points:
    positions = geometry.place(queries, ids, anchor_vectors, anchors["position"])
    return store.make_points(ids, positions, regions_at(positions, anchors["position"], anchors["region"]))


def _next_layout(space_map: SpaceMap) -> datetime | None:
    if not space_map.drift:
        return space_map.due_at
    much = space_map.drift >= max(_LEAST_DRIFT, space_map.laid_count * _DRIFT_SHARE)
    due = max(timezone.now() + (_SOON if much else _EVENTUALLY), space_map.rests_until)
    return min(due, space_map.due_at or due)


def texts_of(ids: Ints) -> list[str]:
    """In the order of the ids. A memory that has gone meanwhile has no words."""
    found: dict[int, str] = {}
    for start in range(0, len(ids), _AT_ONCE):
        some = Memory.objects.filter(id__in=ids[start : start + _AT_ONCE].tolist())
        found.update(some.values_list("id", Left("text", LONGEST_TEXT)))
    return [found.get(memory_id, "") for memory_id in ids.tolist()]


def speakers_of(space: Space, ids: Ints) -> list[str]:
    """In the order of the ids. Notes and facts have none."""
    found = dict(Memory.objects.filter(space=space).exclude(speaker="").values_list("id", "speaker"))
    return [found.get(memory_id, "") for memory_id in ids.tolist()]
