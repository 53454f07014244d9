"""Keeps a private span or a key block in one piece.

The server removes both from each note. Cut into a note for each line, their middles would get past it.
"""

import re
from collections.abc import Iterable, Iterator

from holdfast.formats.records import FormatError

_LONGEST_SPAN = 1 << 20
_MARK = re.compile(r"<(/?)private\s{0,8}>|-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY", re.IGNORECASE)


def depth_after(line: str, depth: int) -> int:
    """How many spans are open at the line's end."""
    for mark in _MARK.finditer(line):
        closes = mark[1] or (mark[2] or "").upper() == "END"
        depth = max(depth - 1, 0) if closes else depth + 1
    return depth


def kept_whole(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    first = depth = size = 0
    for number, line in lines:
        first, size = (first, size + len(line) + 1) if held else (number, len(line))
        held.append(line)
        if not (depth := depth_after(line, depth)):
            yield first, "\n".join(held)
            held = []
        elif size > _LONGEST_SPAN:
            break
    if held:
        raise FormatError(
            "a <private> span or a key opens here and never closes: the rest was left out", first
        )
