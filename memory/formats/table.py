"""CSV as spreadsheets save it: any common delimiter, with titles and blank rows around the table."""

import csv
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from memory.formats.json_stream import Entry
from memory.formats.plain import field_named
from memory.formats.records import FormatError, Unreadable
from memory.predicates.limits import ITEM_CHARACTERS

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30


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
        Header(number, delimiter, [cell.strip() for cell in next(_reader([line[:4000]], delimiter), [])])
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
    remaining = iter(lines)
    for _ in range(header.line):
        next(remaining, "")
    ended: list[bool] = []
    reader = _reader(_then_note_end(remaining, ended), header.delimiter)
    line = header.line + 1
    try:
        for cells in reader:
            if ended:
                raise FormatError("a quotation mark is opened here and never closed", line)
            yield from _row([cell.strip() for cell in cells], header, line)
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"not CSV: {error}", line) from error


def _then_note_end(lines: Iterator[str], ended: list[bool]) -> Iterator[str]:
    """The reader asks for a line past the last, and still gives a row, only inside an open quotation."""
    yield from lines
    ended.append(True)


def _reader(lines: Iterable[str], delimiter: str) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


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
