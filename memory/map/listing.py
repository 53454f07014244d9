"""Memories as the lists beside the map, and its table, show them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import pairwise

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.map import store
from memory.map.regions import Region, ancestors
from memory.models import Memory, Space, State, in_force
from memory.receipts.uses import use_counts

UNNAMED = "Assorted"


@dataclass(frozen=True)
class Filters:
    kind: str = ""
    lane: str = ""
    category: str = ""
    # Whole days in the installation's time zone, both included.
    since: date | None = None
    until: date | None = None
    # "" for the memories in force, "pinned" for some of those, "ended" for the others, or "all".
    state: str = ""

    def apply(self, space: Space) -> QuerySet[Memory]:
        states = {"": in_force(), "pinned": in_force() & Q(pinned=True), "ended": ~in_force(), "all": Q()}
        exact = {"kind": self.kind, "lane": self.lane, "category": self.category}
        bounds = {"at__gte": self.earliest, "at__lte": self.latest}
        given = {field: value for field, value in (exact | bounds).items() if value}
        return Memory.objects.filter(states[self.state], space=space, **given).exclude(state=State.ERASED)

    @property
    def earliest(self) -> datetime | None:
        return timezone.make_aware(datetime.combine(self.since, time.min)) if self.since else None

    @property
    def latest(self) -> datetime | None:
        return timezone.make_aware(datetime.combine(self.until, time.max)) if self.until else None


@dataclass(frozen=True)
class TableRow:
    memory: Memory
    # The names of the regions around it, coarsest first.
    place: list[str]
    uses: int


@dataclass(frozen=True)
class Topic:
    number: int
    name: str
    size: int
    colour: int
    small_talk: bool


def in_order(space: Space, ids: Sequence[int]) -> list[Memory]:
    """Those of these memories that are in the space and not erased."""
    found = Memory.objects.filter(space=space).exclude(state=State.ERASED).in_bulk(ids)
    return [found[memory_id] for memory_id in dict.fromkeys(ids) if memory_id in found]


def matching(space: Space, filters: Filters) -> list[int]:
    """Newest first."""
    return list(filters.apply(space).order_by("-at", "-id").values_list("id", flat=True))


def sorted_by(space: Space, ids: list[int], order: str) -> list[int]:
    """`order` is "oldest", "used", or "" to leave them as they are."""
    if order == "used":
        uses = use_counts(space.id)
        return sorted(ids, key=lambda memory_id: -uses.get(memory_id, 0))
    if order == "oldest":
        wanted = set(ids)
        return [one for one in reversed(matching(space, Filters(state="all"))) if one in wanted]
    return ids


class RegionNames:
    """Says which regions memories lie in."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._chart = store.read(space)
        self.regions = store.regions_of(self._chart.space_map)
        finest = self._chart.points["region"].astype(np.int64)
        self._levels = ancestors(self.regions, finest) if self.regions else []

    def region(self, number: int | None) -> Region | None:
        return self.regions[number] if number is not None and number < len(self.regions) else None

    def topics(self) -> list[Topic]:
        """The coarsest regions, largest first, with small talk last. Only memories in force count."""
        if not self._levels:
            return []
        ended = Memory.objects.filter(~in_force(), space=self._space).values_list("id", flat=True)
        sizes = Counter(self._levels[0][~np.isin(self._chart.points["id"], list(ended))].tolist())
        topics = [
            Topic(number, region.name or UNNAMED, sizes[number], region.colour, region.small_talk)
            for number, region in enumerate(self.regions)
            if number in sizes
        ]
        return sorted(topics, key=lambda topic: (topic.small_talk, -topic.size))

    def within(self, number: int, ids: list[int]) -> list[int]:
        region = self.region(number)
        inside = set(
            self._chart.points["id"][self._levels[region.level] == number].tolist() if region else []
        )
        return [memory_id for memory_id in ids if memory_id in inside]

    def enclosed(self, corners: Sequence[tuple[float, float]], ids: list[int]) -> list[int]:
        """By the even-odd rule, as the map's lasso."""
        points = self._chart.points
        (x, y), inside = points["position"].T, np.zeros(len(points), bool)
        for (x0, y0), (x1, y1) in pairwise([*corners, corners[0]]):
            if y0 != y1:
                inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        caught = set(points["id"][inside].tolist())
        return [memory_id for memory_id in ids if memory_id in caught]

    def place(self, memory_id: int) -> list[str]:
        (row,) = self._chart.rows_of(np.array([memory_id]))
        names = [self.regions[level[row]].name for level in self._levels] if row >= 0 else []
        return [name for name in dict.fromkeys(names) if name]

    def rows(self, ids: Sequence[int]) -> list[TableRow]:
        uses = use_counts(self._space.id, list(ids))
        memories = in_order(self._space, ids)
        return [TableRow(memory, self.place(memory.id), uses.get(memory.id, 0)) for memory in memories]


def lanes_and_categories(space: Space) -> tuple[list[str], list[str]]:
    """The values that there are to filter by."""
    pairs = list(Filters(state="all").apply(space).values_list("lane", "category").distinct())
    return sorted({lane for lane, _ in pairs} - {""}), sorted({category for _, category in pairs} - {""})
