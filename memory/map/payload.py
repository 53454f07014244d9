"""The points of a map as the browser gets them: 21 bytes each, and no text.

Four bytes give the length of a JSON header. Then comes one little-endian array for each of its `columns`.
"""

import json
import struct
from typing import Any

import numpy as np
from django.db.models import Case, Func, IntegerField, QuerySet, When
from django.utils import timezone
from numpy.typing import NDArray

from memory.map import store
from memory.map.listing import Filters
from memory.models import Kind, Memory, Space, in_force

# Only the busiest lanes have a colour of their own.
_MOST_LANES = 255
_ROW = np.dtype([("id", "<i8"), ("kind", "u1"), ("lane", "<i4"), ("hour", "<i4"), ("current", "u1")])


class _Hour(Func):
    """Hours since 1970. Making a datetime of each of 100,000 rows would take longer than all the rest."""

    template = "CAST(FLOOR(EXTRACT(EPOCH FROM %(expressions)s) / 3600) AS INTEGER)"
    output_field = IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "CAST((julianday(%(expressions)s) - 2440587.5) * 24 + 1e-6 AS INTEGER)"
        return self.as_sql(compiler, connection, template=template, **context)


def pack(space: Space) -> bytes:
    # Taken first, so that whatever changes from here on makes the page ask again.
    stamp = store.stamp(space)
    chart = store.read(space)
    memories = Filters(state="all").apply(space)
    rows, lanes = _rows_and_lanes(memories)
    busiest = np.argsort(-np.bincount(rows["lane"]), kind="stable")
    lane_names = [lanes[number] for number in busiest[:_MOST_LANES]]
    lane_codes = np.minimum(np.argsort(busiest), _MOST_LANES).astype(np.uint8)

    places = chart.rows_of(rows["id"])
    placed = np.flatnonzero(places >= 0)
    placed = placed[np.argsort(places[placed])]
    points = chart.points[places[placed]]
    # Widest first, so that each array starts at a multiple of its own width.
    columns: dict[str, NDArray[Any]] = {
        "id_step": np.diff(points["id"], prepend=points["id"][:1]).astype("<u4"),
        "x": points["position"][:, 0],
        "y": points["position"][:, 1],
        "hour": rows["hour"][placed],
        "region": points["region"],
        "kind": rows["kind"][placed],
        "lane": lane_codes[rows["lane"][placed]],
        "current": rows["current"][placed],
    }
    header = {
        "stamp": stamp,
        "layout": chart.space_map.layout,
        "count": len(points),
        "waiting": len(rows) - len(points),
        "by_words": not chart.space_map.basis,
        "first_id": int(points["id"][0]) if len(points) else 0,
        "columns": [(name, column.dtype.name) for name, column in columns.items()],
        "kinds": Kind.values,
        "lanes": [lane or "no lane" for lane in lane_names],
        "zone": timezone.get_current_timezone_name(),
        "regions": [
            {key: getattr(region, key) for key in ("name", "level", "parent", "colour", "small_talk")}
            for region in store.regions_of(chart.space_map)
        ],
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    return b"".join([struct.pack("<I", len(text)), text, *(column.tobytes() for column in columns.values())])


def _rows_and_lanes(memories: QuerySet[Memory]) -> tuple[NDArray[np.void], list[str]]:
    """Straight into an array. As a list of tuples, the rows would leave the process 20 times their size larger."""
    kinds = {kind: code for code, kind in enumerate(Kind.values)}
    lanes: dict[str, int] = {}
    found = memories.values_list("id", "kind", "lane", _Hour("at"), Case(When(in_force(), then=1), default=0))
    coded = (
        (memory_id, kinds[kind], lanes.setdefault(lane, len(lanes)), hour, current)
        for memory_id, kind, lane, hour, current in found.iterator()
    )
    return np.fromiter(coded, _ROW), list(lanes)
