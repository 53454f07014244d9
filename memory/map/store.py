"""Every read and write of the map's tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import TypeAlias

import numpy as np
from django.utils import timezone
from more_itertools import sliced
from numpy.typing import NDArray

from memory.db import writing
from memory.map.geometry import Floats, Ints
from memory.map.regions import Region
from memory.models import Memory, PointBatch, Purge, Space, SpaceMap, State

POINT = np.dtype([("id", "<i8"), ("position", "<f4", 2), ("region", "<u2")])
Points: TypeAlias = NDArray[np.void]

_SHEET_POINTS = 4096


@dataclass(frozen=True)
class Chart:
    """A map as it stood at one moment. Points are in the order of their ids."""

    space_map: SpaceMap
    points: Points

    def rows_of(self, ids: Ints) -> Ints:
        """The row of each id, or -1 for one that has no place."""
        if not len(self.points):
            return np.full(len(ids), -1)
        rows = np.searchsorted(self.points["id"], ids).clip(max=len(self.points) - 1)
        return np.where(self.points["id"][rows] == ids, rows, -1)


def make_points(ids: Ints, positions: Floats, regions: Ints) -> Points:
    points = np.zeros(len(ids), POINT)
    points["id"], points["position"], points["region"] = ids, positions, regions
    return points


def read(space: Space) -> Chart:
    """A space that has no map yet gets an empty, unsaved one."""
    while space_map := SpaceMap.objects.filter(space=space).first():
        batches = PointBatch.objects.filter(space_map=space_map).values_list("points", flat=True)
        points = np.frombuffer(b"".join(batches), POINT)
        # A fresh layout between the two reads would pair its points with the last one's regions.
        if SpaceMap.objects.filter(space=space, layout=space_map.layout).exists():
            return Chart(space_map, points[np.argsort(points["id"])])
    return Chart(SpaceMap(space=space), np.zeros(0, POINT))


def stamp(space: Space) -> str:
    """Changes whenever the map of the space may look different."""
    version = SpaceMap.objects.filter(space=space).values_list("version", flat=True).first()
    return f"{space.generation}.{version or 0}"


def regions_of(space_map: SpaceMap) -> list[Region]:
    """The regions, less any phrase whose memory is no longer current."""
    return _vouched_for(_stored_regions(space_map))


def create(space: Space) -> None:
    with writing():
        if Space.objects.select_for_update().filter(pk=space.pk).exists():
            SpaceMap.objects.get_or_create(space=space, defaults={"due_at": timezone.now()})


def discard(space_id: int) -> None:
    with writing():
        SpaceMap.objects.filter(space_id=space_id).delete()


@contextmanager
def editing(space_id: int, **still: int) -> Iterator[SpaceMap | None]:
    """The map, locked, and saved at the end. None if it is gone, or no longer has the values in `still`."""
    with writing():
        space_map = SpaceMap.objects.select_for_update().filter(space_id=space_id, **still).first()
        yield space_map
        if space_map:
            space_map.version += 1
            space_map.touched_at = timezone.now()
            space_map.save()


def count_turns(space_ids: list[int]) -> None:
    with writing():
        SpaceMap.objects.filter(space_id__in=space_ids).update(touched_at=timezone.now())


def set_regions(space_map: SpaceMap, regions: list[Region]) -> None:
    # A memory may have been erased, and purged, while these names were being worked out.
    vouched = _vouched_for(regions)
    space_map.regions = [asdict(region) for region in vouched]
    space_map.names_owed = vouched != regions


def drop_stale_names(space_map: SpaceMap) -> None:
    owed = space_map.names_owed
    set_regions(space_map, _stored_regions(space_map))
    space_map.names_owed |= owed


def replace_points(space_map: SpaceMap, points: Points) -> None:
    PointBatch.objects.filter(space_map=space_map).delete()
    _write_batches(space_map, points)


def add_points(space_map: SpaceMap, points: Points) -> None:
    last = PointBatch.objects.filter(space_map=space_map).order_by("id").last()
    if last:
        points = np.concatenate([np.frombuffer(last.points, POINT), points])
        last.delete()
    _write_batches(space_map, points)


def remove_points(space_map: SpaceMap, ids: Ints) -> None:
    for batch in PointBatch.objects.filter(space_map=space_map):
        points = np.frombuffer(batch.points, POINT)
        kept = points[~np.isin(points["id"], ids)]
        if len(kept) < len(points):
            batch.points = kept.tobytes()
            batch.save()


def purge(erased: Purge) -> None:
    if erased.whole_space:
        discard(erased.space_id)
        return
    with editing(erased.space_id) as space_map:
        if space_map:
            remove_points(space_map, np.array(erased.memory_ids, np.int64))
            drop_stale_names(space_map)


def _write_batches(space_map: SpaceMap, points: Points) -> None:
    batches = sliced(points, _SHEET_POINTS)
    PointBatch.objects.bulk_create(PointBatch(space_map=space_map, points=some.tobytes()) for some in batches)


def _stored_regions(space_map: SpaceMap) -> list[Region]:
    return [
        Region(**{**stored, "phrases": [(phrase, witness) for phrase, witness in stored["phrases"]]})
        for stored in space_map.regions
    ]


def _vouched_for(regions: list[Region]) -> list[Region]:
    witnesses = {witness for region in regions for _, witness in region.phrases}
    current = set(Memory.objects.filter(id__in=witnesses, state=State.CURRENT).values_list("id", flat=True))
    return [
        replace(
            region, phrases=[(phrase, witness) for phrase, witness in region.phrases if witness in current]
        )
        for region in regions
    ]
