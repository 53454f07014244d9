"""Reads parts of a JSON Lines transcript that its agent is still writing. Standard library only."""

import mmap
import os
from collections.abc import Callable
from typing import BinaryIO

from memory.formats.claude_code import NewMessages as NewMessages
from memory.formats.json_values import json_line, mapping
from memory.formats.records import Json, Unreadable


def entries_after(
    file: BinaryIO, offset: int, max_bytes: int, may_end_at: Callable[[Json], bool] = lambda _: True
) -> tuple[list[Json | Unreadable], int, bool]:
    """The entries, where the next read starts, and whether more is there. A half-written line is left."""
    if offset > os.fstat(file.fileno()).st_size:
        offset = 0  # The file was replaced. The ids make a second reading harmless.
    entries: list[Json | Unreadable] = []
    end = file.seek(offset)
    while line := file.readline():
        entry = _entry(line)
        if isinstance(entry, Unreadable) and not line.endswith(b"\n"):
            break
        entries.append(entry)
        end += len(line)
        if end - offset >= max_bytes and may_end_at(mapping(entry)):
            return entries, end, bool(file.read(1))
    return entries, end, False


def first_entry(file: BinaryIO, offset: int = 0) -> Json:
    """The first entry from `offset`, or an empty one if that line cannot be read."""
    file.seek(offset)
    return mapping(_entry(next(filter(bytes.strip, file), b"")))


def last_position(file: BinaryIO, needle: bytes, before: int | None = None) -> int:
    """The start of the last line that holds `needle`, or 0."""
    size = os.fstat(file.fileno()).st_size
    if not size:
        return 0
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        found = content.rfind(needle, 0, size if before is None else before)
        return content.rfind(b"\n", 0, max(found, 0)) + 1


def _entry(line: bytes) -> Json | Unreadable:
    return json_line(line.decode("utf-8-sig", "replace"), 0)
