"""Every read and write of the map's tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import TypeAlias

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from memory.atlas.geometry import Floats, Ints
from memory.atlas.regions import Region
from memory.db import writing
from memory.models.atlas import Atlas, Sheet
from memory.models.memories import Memory, State
from memory.models.spaces import Space

POINT = np.dtype([("id", "<i8"), ("position", "<f4", 2), ("region", "<u2")])
Points: TypeAlias = NDArray[np.void]

_SHEET_POINTS = 4096


@dataclass(frozen=True)
class Chart:
    """A map as it stood at one moment. Points are in the order of their ids."""

    atlas: Atlas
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
    while atlas := Atlas.objects.filter(space=space).first():
        sheets = Sheet.objects.filter(atlas=atlas).values_list("points", flat=True)
        points = np.frombuffer(b"".join(sheets), POINT)
        # A fresh layout between the two reads would pair its points with the last one's regions.
        if Atlas.objects.filter(space=space, layout=atlas.layout).exists():
            return Chart(atlas, points[np.argsort(points["id"])])
    return Chart(Atlas(space=space), np.zeros(0, POINT))


def stamp(space: Space) -> str:
    """Changes whenever the map of the space may look different."""
    version = Atlas.objects.filter(space=space).values_list("version", flat=True).first()
    return f"{space.generation}.{version or 0}"


def regions_of(atlas: Atlas) -> list[Region]:
    """The regions, less any phrase whose memory is no longer current."""
    return _vouched_for(_stored_regions(atlas))


def create(space: Space) -> None:
    with writing():
        if Space.objects.select_for_update().filter(pk=space.pk).exists():
            Atlas.objects.get_or_create(space=space, defaults={"due_at": timezone.now()})


def discard(space_id: int) -> None:
    with writing():
        Atlas.objects.filter(space_id=space_id).delete()


@contextmanager
def editing(space_id: int, **still: int) -> Iterator[Atlas | None]:
    """The map, locked, and saved at the end. None if it is gone, or no longer has the values in `still`."""
    with writing():
        atlas = Atlas.objects.select_for_update().filter(space_id=space_id, **still).first()
        yield atlas
        if atlas:
            atlas.version += 1
            atlas.touched_at = timezone.now()
            atlas.save()


def set_regions(atlas: Atlas, regions: list[Region]) -> None:
    # A memory may have been erased, and purged, while these names were being worked out.
    vouched = _vouched_for(regions)
    atlas.regions = [asdict(region) for region in vouched]
    atlas.names_owed = vouched != regions


def drop_stale_names(atlas: Atlas) -> None:
    owed = atlas.names_owed
    set_regions(atlas, _stored_regions(atlas))
    atlas.names_owed |= owed


def replace_points(atlas: Atlas, points: Points) -> None:
    Sheet.objects.filter(atlas=atlas).delete()
    _write_sheets(atlas, points)


def add_points(atlas: Atlas, points: Points) -> None:
    last = Sheet.objects.filter(atlas=atlas).order_by("id").last()
    if last:
        points = np.concatenate([np.frombuffer(last.points, POINT), points])
        last.delete()
    _write_sheets(atlas, points)


def remove_points(atlas: Atlas, ids: Ints) -> None:
    for sheet in Sheet.objects.filter(atlas=atlas):
        points = np.frombuffer(sheet.points, POINT)
        kept = points[~np.isin(points["id"], ids)]
        if len(kept) < len(points):
            sheet.points = kept.tobytes()
            sheet.save()


def _write_sheets(atlas: Atlas, points: Points) -> None:
    starts = range(0, len(points), _SHEET_POINTS)
    Sheet.objects.bulk_create(
        Sheet(atlas=atlas, points=points[start : start + _SHEET_POINTS].tobytes()) for start in starts
    )


def _stored_regions(atlas: Atlas) -> list[Region]:
    return [
        Region(**{**stored, "phrases": [(phrase, witness) for phrase, witness in stored["phrases"]]})
        for stored in atlas.regions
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
