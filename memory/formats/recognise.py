"""Reads everything under a path as records: tells each file's format by its content and calls its reader."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from memory.formats import (
    aider,
    claude_code,
    json_readers,
    json_stream,
    markdown,
    other_kinds,
    plain,
    sources,
    table,
)
from memory.formats.dates import DateOrder
from memory.formats.json_stream import Entries, Entry
from memory.formats.parsed_file import MARKDOWN_SUFFIXES, TABLE_SUFFIXES, ParsedFile, unknown, unparsed
from memory.formats.records import FormatError, Note, Notice, Record, RefusedFile, Skipped, Title, Unreadable
from memory.formats.sources import READ_ERRORS, SourceFile, cause_of
from memory.formats.text import bounded_lines, used_windows_1252

_HEAD_CHARACTERS = 1 << 16
_JUDGED_RECORDS = 200
_JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*(\{|"|\[\s*\{|\]\s*$)')
_JSON = (".json", ".jsonl", ".ndjson")


def records_under(
    path: Path, order: DateOrder | None, shown_as: str = ""
) -> Iterator[tuple[ParsedFile, Record]]:
    """Never raises for bad input: what cannot be read comes as an Unreadable record, or as a RefusedFile."""
    for name, found in sources.find(path, shown_as):
        if not isinstance(found, SourceFile):
            yield unparsed(found)._replace(name=name), found
            continue
        file = _unless_mostly_unreadable(partial(_parse, found, order))._replace(name=name, source=found)
        if file.edited and not shown_as and found.path and found.path.is_relative_to(path):
            file = file._replace(followed_as=followed_path(path, found.path))
        yield from ((file, record) for record in file.records)
        for part in file.refers_to:
            yield from records_under(path.with_name(part), order)


def followed_path(root: Path, path: Path) -> str:
    """A file by its place under the root, even where it is a link to somewhere else."""
    return str(root.resolve() / path.relative_to(root)).encode(errors="replace").decode()


def _unless_mostly_unreadable(parse: Callable[[], ParsedFile]) -> ParsedFile:
    """A file is read twice only if it begins badly."""
    file = parse()
    opening = list(islice(file.records, _JUDGED_RECORDS))
    records = chain(opening, file.records)
    if not _mostly_unreadable(opening):
        return file._replace(records=_refused_at_its_end(records))
    if cause := _mostly_unreadable(records):
        return unparsed(RefusedFile(cause))
    return parse()


def _refused_at_its_end(records: Iterator[Record]) -> Iterator[Record]:
    """What came before the damage has been sent by then, but the import must not pass for a good one."""
    tally = _Tally()
    for record in records:
        tally.add(record)
        yield record
    if cause := tally.verdict():
        yield Notice(cause, fails=True)


def _mostly_unreadable(records: Iterable[Record]) -> str:
    tally = _Tally()
    for record in records:
        tally.add(record)
    return tally.verdict()


class _Tally:
    def __init__(self) -> None:
        self._items = self._flaws = 0
        self._first: Unreadable | None = None

    def add(self, record: Record) -> None:
        # An error that ends the file is not an item, and fails the import by itself.
        if isinstance(record, Notice | Title) or (isinstance(record, Unreadable) and record.rest_lost):
            return
        self._items += 1
        if isinstance(record, Unreadable):
            self._flaws, self._first = self._flaws + 1, self._first or record

    def verdict(self) -> str:
        if self._first is None or self._flaws < 2 or 2 * self._flaws <= self._items:
            return ""
        first = self._first
        return f"{self._flaws:,} of its {self._items:,} items cannot be read, as in line {first.line}: {first.cause}"


def _parse(source: SourceFile, order: DateOrder | None) -> ParsedFile:
    used_windows_1252.set(False)
    try:
        parsed = _recognised(source, order)
    except (FormatError, *READ_ERRORS) as error:
        return unparsed(_unreadable(error))
    return parsed._replace(records=_with_errors_as_records(parsed.records))


def _with_errors_as_records(records: Iterator[Record]) -> Iterator[Record]:
    try:
        yield next(records, Skipped("empty files"))
        yield from records
    except (FormatError, *READ_ERRORS) as error:
        yield _unreadable(error)
    if used_windows_1252.get():
        yield Notice("bytes that are not UTF-8 were read as Windows-1252")


def _unreadable(error: Exception) -> Unreadable:
    if isinstance(error, FormatError):
        return Unreadable(str(error), error.line, rest_lost=True)
    return Unreadable(cause_of(error), rest_lost=True)


def _entries_until_error(source: SourceFile, entries_in: Callable[[TextIO], Entries]) -> Iterator[Entry]:
    """An error that ends the file is its last entry, so readers that look ahead keep what came before."""
    try:
        with source.text() as text:
            yield from entries_in(text)
    except (FormatError, *READ_ERRORS) as error:
        yield (unreadable := _unreadable(error)).line, unreadable


def _recognised(source: SourceFile, order: DateOrder | None) -> ParsedFile:
    if cause := other_kinds.binary_kind(source.opening(), source.relative.name):
        return unknown(source, cause)
    with source.text() as text:
        head = text.read(_HEAD_CHARACTERS)
    if not head.strip():
        return unparsed(Skipped("empty files"))
    if aider.recognises(head, source.relative.name):
        return ParsedFile("aider", _from_aider(source, head), aider.LANE)
    is_markdown = source.suffix in MARKDOWN_SUFFIXES
    if not is_markdown and (cause := other_kinds.code_kind(head, source.relative.name, source.suffix)):
        return unknown(source, cause)
    opening = "\n".join(line for line in head.split("\n") if not line.startswith(json_stream.ASIDES)).strip()
    if source.suffix in _JSON or (not is_markdown and _JSON_OPENING.match(opening)):
        with source.text() as text:
            layout = json_stream.layout_of(opening, text)
        return json_readers.parse(source, partial(_entries_until_error, source, layout), order)
    header = None if is_markdown else table.find_header(head)
    is_table = source.suffix in TABLE_SUFFIXES
    if header and (is_table or (len(header.known()) > 1 and not head.lstrip().startswith(("#", "---")))):
        return ParsedFile("CSV", _from_table(source, header, order))
    if is_table:
        return unknown(source, "no column is headed text, note, memory or content: add a row of headings")
    if not markdown.is_a_tools_own(head, source.relative) and (
        cause := other_kinds.unfit_as_notes(head, is_markdown=is_markdown)
    ):
        return unparsed(RefusedFile(cause))
    return ParsedFile("Markdown" if is_markdown else "text", _from_prose(source), edited=True)


def _from_table(source: SourceFile, header: table.Header, order: DateOrder | None) -> Iterator[Record]:
    rows = partial(_entries_until_error, source, lambda text: table.rows(bounded_lines(text), header))
    yield from plain.read_dated(rows, order)
    if header.unused():
        yield Notice(f"columns that were not imported: {', '.join(header.unused())}")


def _from_aider(source: SourceFile, head: str) -> Iterator[Record]:
    # aider writes under this name into the root of the repository. A copy or an upload can lie anywhere.
    path = source.path
    folder = str(path.resolve().parent) if path and path.name == aider.FILE_NAME else ""
    with source.text() as text:
        yield from aider.read(bounded_lines(text), head, folder)


def _from_prose(source: SourceFile) -> Iterator[Record]:
    folder = _project_beside(source.path.absolute().parent) if source.path else ""
    with source.text() as text:
        for record in markdown.read(bounded_lines(text), source.relative, source.modified):
            yield record._replace(folder=folder) if isinstance(record, Note) else record


@lru_cache(maxsize=64)
def _project_beside(directory: Path) -> str:
    """Claude Code keeps a project's notes in `memory/`, beside the transcripts that name its folder."""
    if directory.name != "memory" or directory.parent.parent.name != "projects":
        return ""
    return next(filter(None, map(claude_code.project_folder, sorted(directory.parent.glob("*.jsonl")))), "")
