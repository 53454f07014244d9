"""Holdfast's own export: a header, rows, and a last line that counts them. Several may follow each other."""

from collections.abc import Iterator

from memory.formats.json_stream import Entries
from memory.formats.json_values import identifier, string
from memory.formats.records import ExportLine, FormatError, Json, Record, Skipped, Unreadable

FORMAT = "holdfast-export"
VERSION = 1
ROW_TYPES = ("conversation", "message", "memory", "link", "origin", "waiting")


def recognises(entry: Json) -> bool:
    return entry.get("format") == FORMAT


def read(entries: Entries) -> Iterator[Record]:
    header: Json = {}
    rows = line = 0
    for line, entry in entries:
        if isinstance(entry, Unreadable):
            rows += 1
            yield entry
        elif recognises(entry):
            yield from _unfinished(header, line)
            header, rows = _checked(entry, line), 0
        elif not header:
            yield Unreadable("a row outside any export", line)
        elif entry.get("type") == "end":
            if entry.get("rows") != rows:
                yield Unreadable(
                    f"the export should hold {entry.get('rows')} rows, and holds {rows}", line, rest_lost=True
                )
            header = {}
        else:
            rows += 1
            known = entry.get("type") in ROW_TYPES
            yield ExportLine(header["space"], entry, line) if known else Skipped("unknown rows", line)
    yield from _unfinished(header, line)


def _unfinished(header: Json, line: int) -> Iterator[Unreadable]:
    if header:
        yield Unreadable(
            f"the export of {header['space']} is cut short: its last line is missing", line, rest_lost=True
        )


def _checked(header: Json, line: int) -> Json:
    if (found := identifier(header.get("version"))) != str(VERSION):
        raise FormatError(
            f"the export is of version {found or 'unknown'}, and this Holdfast reads {VERSION}: upgrade", line
        )
    if not string(header.get("space")):
        raise FormatError("the export's header names no space", line)
    return header
