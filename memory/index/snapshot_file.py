"""The snapshot format: the length of a JSON header, the header, then aligned arrays to be memory-mapped."""

import json
import math
import mmap
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from memory.index.columns import Columns, Links, with_room
from memory.index.key_table import KeyTable
from memory.index.rows import WORDING_VERSION
from memory.index.segment import Arrays, Postings, Segment

LAYOUT = f"3/{WORDING_VERSION}"
_ALIGNMENT = 64
_LENGTH_BYTES = 8
# Each column ends in room for a tail. The map is copy-on-write: a process owns only the pages that it fills.
_SPARE_SHARE = 0.1
_FEWEST_SPARE_ROWS = 1000
_MOST_SPARE_ROWS = 6000


class DamagedSnapshot(Exception):
    pass


@dataclass(frozen=True)
class Contents:
    segment: Segment
    links: Links
    columns: Columns


def write(path: Path, segment: Segment, links: Links) -> str:
    """Write a new file, durably, and return its checksum."""
    capacity = segment.size + min(max(_FEWEST_SPARE_ROWS, int(segment.size * _SPARE_SHARE)), _MOST_SPARE_ROWS)
    groups: dict[str, Arrays] = {
        "columns": {name: with_room(column, capacity) for name, column in segment.columns.items()},
        "postings": vars(segment.postings),
        "keys": vars(segment.keys),
        "whole": {"main_sum": segment.main_sum, "previous": links[0], "next": links[1]},
    }
    arrays = [(group, name, array) for group, named in groups.items() for name, array in named.items()]
    listing = [(group, name, array.dtype.str, array.shape) for group, name, array in arrays]
    header = json.dumps(
        {"rows": segment.size, "arrays": listing, "speakers": list(segment.speakers.items())}
    ).encode()
    parts = [memoryview(len(header).to_bytes(_LENGTH_BYTES, "little") + header)]
    parts += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data for _, _, array in arrays]
    digest = xxhash.xxh3_64()
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        for part in parts:
            for piece in (part, bytes(-len(part) % _ALIGNMENT)):
                file.write(piece)
                digest.update(piece)
        file.flush()
        os.fsync(file.fileno())
    return digest.hexdigest()


def read(path: Path, checksum: str) -> Contents:
    """Map the file, once its checksum holds. Taking it also brings every page in, ahead of any search."""
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    except ValueError as error:
        raise DamagedSnapshot(f"{path.name} is empty") from error
    digest = xxhash.xxh3_64()
    digest.update(mapped)
    if digest.hexdigest() != checksum:
        raise DamagedSnapshot(f"{path.name} fails its checksum")
    offset = _LENGTH_BYTES + int.from_bytes(mapped[:_LENGTH_BYTES], "little")
    header = json.loads(mapped[_LENGTH_BYTES:offset])
    groups: dict[str, Arrays] = {}
    for group, name, dtype, shape in header["arrays"]:
        offset += -offset % _ALIGNMENT
        array = np.frombuffer(mapped, dtype, math.prod(shape), offset).reshape(shape)
        array.flags.writeable = group == "columns"
        groups.setdefault(group, {})[name] = array
        offset += array.nbytes
    whole = groups["whole"]
    postings, keys = Postings(**groups["postings"]), KeyTable(**groups["keys"])
    columns = Columns.within(groups["columns"], header["rows"])
    segment = Segment(columns.arrays, postings, keys, dict(header["speakers"]), whole["main_sum"])
    return Contents(segment, (whole["previous"], whole["next"]), columns)
