"""Columns over all rows of a view, which grow without being copied, and the order within conversations."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from memory.index.rows import QUOTE
from memory.index.segment import Arrays

Links = tuple[NDArray[np.int32], NDArray[np.int32]]

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


@dataclass
class _Room:
    buffers: Arrays
    filled: int
    # The rows at the start that lie in a mapped file, and so cost this process nothing.
    shared: int = 0


class Columns:
    """Successive views share one set of buffers. Each sees its own prefix, which no later one changes."""

    def __init__(self, arrays: Arrays, room: _Room | None = None) -> None:
        self.arrays = arrays
        self.size = len(arrays["id"])
        self._room = room
        for array in arrays.values():
            array.flags.writeable = False

    @classmethod
    def within(cls, buffers: Arrays, size: int) -> Self:
        """The first rows of a snapshot's buffers. Later rows go into the room behind them."""
        return cls({name: buffer[:size] for name, buffer in buffers.items()}, _Room(buffers, size, size))

    @property
    def private_bytes(self) -> int:
        room = self._room
        return sum(buffer[room.shared :].nbytes for buffer in room.buffers.values()) if room else 0

    def extended(self, more: Arrays) -> Self:
        """The caller holds the space's lock."""
        if not self.size:
            return type(self)(more)
        size = self.size + len(more["id"])
        room = self._room
        if room is None or room.filled != self.size or size > len(room.buffers["id"]):
            room = _Room({name: with_room(array, size + size // 4) for name, array in self.arrays.items()}, 0)
        for name, array in more.items():
            room.buffers[name][self.size : size] = array
        room.filled = size
        return type(self)({name: buffer[:size] for name, buffer in room.buffers.items()}, room)


def link(columns: Arrays, alive: NDArray[np.bool_], known: Links | None = None, changed: Any = ()) -> Links:
    """The previous and next quote of each row. With `known`, only `changed` conversations are redone."""
    previous, following = np.full(len(alive), -1, np.int32), np.full(len(alive), -1, np.int32)
    conversation = columns["conversation"]
    if known is None:
        rows = np.flatnonzero(conversation)
    else:
        previous[: len(known[0])], following[: len(known[1])] = known
        changed = np.unique(changed[changed != 0])
        rows = np.flatnonzero(np.isin(conversation, changed, kind="sort" if len(changed) < 20 else None))
        previous[rows] = following[rows] = -1
    rows = rows[alive[rows] & (columns["kind"][rows] == QUOTE)]
    rows = rows[np.lexsort([columns[name][rows] for name in ("id", "part", "position", "conversation")])]
    together = conversation[rows[:-1]] == conversation[rows[1:]]
    earlier, later = rows[:-1][together], rows[1:][together]
    previous[later], following[earlier] = earlier, later
    return previous, following


def with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    buffer = np.zeros((size, *array.shape[1:]), array.dtype)
    buffer[: len(array)] = array
    return buffer


def best_of(rows: Ints, scores: Floats, limit: int) -> Ints:
    """The `limit` rows with the highest scores, best first. Of equals, the later row wins."""
    if len(rows) > limit:
        reached = scores >= np.partition(scores, -limit)[-limit]
        rows, scores = rows[reached], scores[reached]
    return rows[np.lexsort((rows, scores))[::-1][:limit]]
