"""CSV as spreadsheets save it: any common delimiter, with titles and blank rows around the table."""

import csv
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from memory.formats.json_stream import Entry
from memory.formats.plain import field_named
from memory.formats.records import FormatError, Unreadable
from memory.predicates.limits import ITEM_CHARACTERS

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_reader = partial(csv.reader, skipinitialspace=True)


class Header(NamedTuple):
    line: int
    delimiter: str
    columns: list[str]

    def known(self) -> list[str]:
        return [column for column in self.columns if field_named(column)[0]]

    def unused(self) -> list[str]:
        """Columns of no known name, and those for the text that a better name outranks."""
        outranked = sorted((c for c in self.columns if field_named(c)[0] == "text"), key=field_named)[1:]
        return [c for c in self.columns if c and (c in outranked or not field_named(c)[0])]


def find_header(head: str) -> Header | None:
    """The first of the opening lines that names the most known columns, one of them for the text."""
    lines = head.split("\n")[:_LINES_ABOVE_HEADER]
    candidates = (
        Header(number, delimiter, [*map(str.strip, next(_reader([line[:4000]], delimiter=delimiter), []))])
        for number, line in enumerate(lines, start=1)
        for delimiter in _DELIMITERS
    )
    headers = [h for h in candidates if any(field_named(column)[0] == "text" for column in h.columns)]
    # Among equals the later one wins only if it is wider: a title can be the single word "Notes".
    return max(
        headers, key=lambda h: (len(h.known()), len([*filter(None, h.columns)]), -h.line), default=None
    )


def rows(lines: Iterable[str], header: Header) -> Iterator[Entry]:
    csv.field_size_limit(ITEM_CHARACTERS)
    line = header.line + 1

    def body() -> Iterator[str]:
        yield from islice(lines, header.line, None)
        if header.line + reader.line_num >= line:  # A row has begun, and the reader wants more of it.
            raise FormatError("a quotation mark is opened here and never closed", line)

    reader = _reader(body(), delimiter=header.delimiter)
    try:
        for cells in reader:
            yield from _row([cell.strip() for cell in cells], header, line)
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"not CSV: {error}", line) from error


def _row(cells: list[str], header: Header, line: int) -> Iterator[Entry]:
    if not any(cells) or cells == header.columns:
        return
    if len(header.columns) == 1:
        cells = [f"{header.delimiter} ".join(filter(None, cells))]
    if any(cells[len(header.columns) :]):
        cause = (
            f"{len(cells)} cells under {len(header.columns)} headings: quote text that holds the delimiter"
        )
        yield line, Unreadable(cause, line)
    else:
        yield line, dict(zip(header.columns, cells, strict=False))
