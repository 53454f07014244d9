"""Regions: patches of the map that hold one subject, nested from a few large ones to many small."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from memory.map.geometry import Floats, Ints, principal_components

COLOURS = 8
# For each colour of the console's palette, the one most like it.
_LOOKALIKES = (4, 5, 7, 6, 0, 1, 3, 2)
_MOST_TOPICS = 18
_SMALLEST_MEAN_SIZE = 4
_BRANCHING = 3
_MOST_LEVELS = 4
# How many times dearer than the last a merge must be to show that it joins two subjects.
_PLAIN_LEAP = 1.7
# How much lying together counts beside meaning the same. Less gives purer but more ragged regions.
_POSITION_WEIGHT = 0.7


@dataclass
class Region:
    """Regions are numbered by their place in a list, coarsest first. Points name their finest region."""

    level: int
    parent: int | None
    colour: int = 0
    # Each phrase of the name, with a memory that holds it: the phrase must not outlive that memory.
    phrases: list[tuple[str, int]] = field(default_factory=list)
    small_talk: bool = False

    @property
    def name(self) -> str:
        if self.small_talk:
            return "Small talk"
        name = " & ".join(phrase for phrase, _ in self.phrases)
        # Leave names such as iPhone or db.port as they are written.
        first = name.split(" ")[0]
        return name[0].upper() + name[1:] if first.replace("-", "").isalpha() and first.islower() else name


def divide(vectors: Floats, positions: Floats) -> tuple[list[Region], Ints]:
    """The regions, and the finest region of each point. Only neighbours on the map are ever merged."""
    count = len(vectors)
    if count < 2 * _SMALLEST_MEAN_SIZE:
        return [Region(level=0, parent=None)], np.zeros(count, np.int64)
    merges, costs = _merges(vectors, positions)
    regions: list[Region] = []
    membership: Ints | None = None
    for level, size in enumerate(_level_sizes(count, costs)):
        groups = _cut(merges, count, size)
        first_members = np.unique(groups, return_index=True)[1]
        offset = len(regions)
        regions += [Region(level, None if membership is None else int(membership[m])) for m in first_members]
        membership = groups + offset
    assert membership is not None
    return regions, membership


def ancestors(regions: list[Region], finest: Ints) -> list[Ints]:
    """Each point's region at every level, coarsest first."""
    parents = np.array([region.parent or 0 for region in regions], np.int64)
    levels = [finest]
    for _ in range(regions[-1].level):
        levels.insert(0, parents[levels[0]])
    return levels


def paint(regions: list[Region], topics: Ints, positions: Floats, earlier_colours: Ints) -> None:
    """Colour the topics so that neighbours differ, keeping the colour their points had (-1: none)."""
    from scipy.spatial import KDTree

    members = {topic: np.flatnonzero(topics == topic) for topic, _ in Counter(topics.tolist()).most_common()}
    trees = {topic: KDTree(positions[rows]) for topic, rows in members.items()}
    painted: list[int] = []
    for topic, rows in members.items():
        clash = np.zeros(COLOURS)
        for other in painted:
            gap = trees[other].query(positions[rows])[0].min()
            colour, closeness = regions[other].colour, 1 / (gap + 0.05) ** 2
            clash[colour] += 1 + closeness
            clash[_LOOKALIKES[colour]] += closeness / 10
        had = earlier_colours[rows]
        habit = np.bincount(had[had >= 0], minlength=COLOURS) / len(rows)
        # Topics that one topic was split into cannot all keep its colour.
        taken = np.bincount([regions[other].colour for other in painted], minlength=COLOURS)
        habit[taken > len(members) // COLOURS] = 0
        regions[topic].colour = int(np.argmin(clash - 40 * habit))
        painted.append(topic)
    for region in regions:
        if region.parent is not None:
            region.colour = regions[region.parent].colour


def _level_sizes(count: int, costs: Floats) -> list[int]:
    topics = int(np.clip(round(np.sqrt(count) * 0.75), 2, _MOST_TOPICS))
    # Where there are plainly fewer subjects than that, splitting one would only give it two names.
    leaps = {
        fewer: costs[-fewer + 1] / max(costs[-fewer], 1e-6)
        for fewer in range(max(topics // 2, 2), topics + 1)
    }
    sizes = [max((fewer for fewer, leap in leaps.items() if leap > _PLAIN_LEAP), default=topics)]
    while len(sizes) < _MOST_LEVELS and sizes[-1] * _BRANCHING * _SMALLEST_MEAN_SIZE <= count:
        sizes.append(sizes[-1] * _BRANCHING)
    return sizes


def _merges(vectors: Floats, positions: Floats) -> tuple[Ints, Floats]:
    """Ward's merges in order, and the cost of each."""
    from scipy.sparse import coo_matrix
    from scipy.spatial import Delaunay
    from sklearn.cluster import ward_tree

    meaning = principal_components(vectors, 48)
    meaning /= max(float(np.sqrt((meaning**2).sum(axis=1).mean())), 1e-6)
    # A triangulation joins each point to those around it and, unlike nearest neighbours, leaves no island.
    corners = Delaunay(positions, qhull_options="QJ").simplices
    edges = (corners.ravel(), np.roll(corners, 1, axis=1).ravel())
    touching = coo_matrix((np.ones(corners.size), edges), shape=(len(vectors), len(vectors)))
    features = np.hstack([meaning, positions * _POSITION_WEIGHT])
    merges, *_, costs = ward_tree(features, connectivity=touching, return_distance=True)
    return np.asarray(merges, np.int64), np.asarray(costs, np.float32)


def _cut(merges: Ints, count: int, groups: int) -> Ints:
    """The group of each point when merging stops at `groups` groups."""
    root = np.arange(2 * count - groups)
    for step in reversed(range(count - groups)):
        root[merges[step]] = root[count + step]
    return np.asarray(np.unique(root[:count], return_inverse=True)[1], np.int64)
