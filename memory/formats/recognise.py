"""Reads everything under a path as records: tells each file's format by its content and calls its reader."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from memory.formats import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    gemini,
    json_stream,
    markdown,
    mcp_memory,
    mem0,
    native,
    plain,
    sources,
    table,
)
from memory.formats.dates import DateOrder
from memory.formats.json_stream import Entries, Entry
from memory.formats.json_values import json_line
from memory.formats.records import FormatError, Json, Note, Notice, Record, Skipped, Unreadable
from memory.formats.sources import READ_ERRORS, SourceFile, cause_of
from memory.formats.text import bounded_lines, used_windows_1252

LANE = "import"

_HEAD_CHARACTERS = 1 << 16
_SAMPLED_ENTRIES = 50
_JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*(\{|"|\[\s*\{|\]\s*$)')
_MARKUP = re.compile(r"<(!doctype|html|\?xml)|%PDF|\{\\rtf", re.IGNORECASE)
_JSON = (".json", ".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown")


class ParsedFile(NamedTuple):
    format: str  # "" if the file was not recognised
    records: Iterator[Record]
    lane: str = LANE
    forks: bool = False  # other conversations may hold copies of its messages, under the same ids
    edited: bool = False  # its owner goes on editing it, so `--sync` follows it
    name: str = ""  # as shown to the user
    source: SourceFile | None = None
    followed_as: str = ""  # the absolute path of a file whose lines a later `--sync` looks for


def records_under(
    path: Path, order: DateOrder | None, shown_as: str = ""
) -> Iterator[tuple[ParsedFile, Record]]:
    """Never raises for bad input: what cannot be read comes as an Unreadable record."""
    for name, found in sources.find(path, shown_as):
        if not isinstance(found, SourceFile):
            yield _unparsed(found)._replace(name=name), found
            continue
        file = _parse(found, order)._replace(name=name, source=found)
        if file.edited and not shown_as and found.path and found.path.is_relative_to(path):
            file = file._replace(followed_as=followed_path(path, found.path))
        yield from ((file, record) for record in file.records)


def followed_path(root: Path, path: Path) -> str:
    """A file by its place under the root, even where it is a link to somewhere else."""
    return str(root.resolve() / path.relative_to(root)).encode(errors="replace").decode()


def _parse(source: SourceFile, order: DateOrder | None) -> ParsedFile:
    used_windows_1252.set(False)
    try:
        parsed = _recognised(source, order)
    except (FormatError, *READ_ERRORS) as error:
        return _unparsed(_unreadable(error))
    return parsed._replace(records=_with_errors_as_records(parsed.records))


def _with_errors_as_records(records: Iterator[Record]) -> Iterator[Record]:
    try:
        yield next(records, Skipped("empty files"))
        yield from records
    except (FormatError, *READ_ERRORS) as error:
        yield _unreadable(error)
    if used_windows_1252.get():
        yield Notice("bytes that are not UTF-8 were read as Windows-1252")


def _unparsed(cause: Skipped | Unreadable) -> ParsedFile:
    return ParsedFile("", iter([cause]))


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
    with source.text() as text:
        head = text.read(_HEAD_CHARACTERS)
    if not head.strip():
        return _unparsed(Skipped("empty files"))
    if head[:512].count("\0") > 2 or (_MARKUP.match(head.lstrip()) and source.suffix not in _MARKDOWN):
        return _unknown(source, "this is not a file of text, Markdown, CSV or JSON")
    opening = "\n".join(line for line in head.split("\n") if not line.startswith(json_stream.ASIDES)).strip()
    if source.suffix in _JSON or (source.suffix not in _MARKDOWN and _JSON_OPENING.match(opening)):
        layout = json_stream.from_lines if _is_json_lines(opening) else json_stream.from_document
        return _from_json(source, partial(_entries_until_error, source, layout), order)
    header = None if source.suffix in _MARKDOWN else table.find_header(head)
    is_table = source.suffix in (".csv", ".tsv")
    if header and (is_table or (len(header.known()) > 1 and not head.lstrip().startswith(("#", "---")))):
        return ParsedFile("CSV", _from_table(source, header, order))
    if is_table:
        return _unknown(source, "no column is headed text, note, memory or content: add a row of headings")
    return ParsedFile("Markdown" if source.suffix in _MARKDOWN else "text", _from_prose(source), edited=True)


def _unknown(source: SourceFile, cause: str) -> ParsedFile:
    # Exports and tools' folders hold many files that are nobody's memory.
    expected = source.named or source.suffix in (".csv", ".tsv", *_MARKDOWN)
    return _unparsed(Unreadable(cause, 1) if expected else Skipped("files in no known format"))


def _is_json_lines(head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip()][:10]
    if not lines or lines[0].strip() == "{" or lines[0].lstrip().startswith("["):
        return False
    if any(line.startswith("{") and isinstance(json_line(line, 0), dict) for line in lines):
        return True
    # The first line can be longer than the head. Only a wrapper around a list is then a document.
    return not json_stream.opens_wrapper(head)


def _from_json(source: SourceFile, entries: Callable[[], Entries], order: DateOrder | None) -> ParsedFile:
    stem = source.relative.name.partition(".")[0]
    unreadable: list[Unreadable] = []
    entry = None
    for _, entry in islice(entries(), _SAMPLED_ENTRIES):
        if isinstance(entry, Unreadable):
            unreadable.append(entry)
        elif gemini.recognises(entry):
            return ParsedFile("Gemini CLI", gemini.read_file(entries(), stem, source.path), gemini.LANE)
        elif parsed := _parsed_as(entry, entries, stem, order):
            return parsed
    if unreadable or entry is None:
        return _unparsed(unreadable[0] if unreadable else Skipped("empty files"))
    return _unknown(source, 'JSON in no known format: messages need "role" and "content", notes need "text"')


def _parsed_as(
    entry: Json, entries: Callable[[], Entries], stem: str, order: DateOrder | None
) -> ParsedFile | None:
    if native.recognises(entry):
        return ParsedFile("Holdfast export", native.read(entries()))
    if codex.recognises(entry):
        return ParsedFile("Codex", codex.read(entries, stem), "codex", forks=True)
    if claude_code.recognises(entry):
        records = claude_code.read(entries(), stem, claude_code.first_folder(entries()))
        return ParsedFile("Claude Code", records, claude_code.LANE, forks=True)
    if chatgpt.recognises(entry):
        return ParsedFile("ChatGPT", _each(entries(), chatgpt.read), "chatgpt")
    if claude_ai.recognises(entry):
        return ParsedFile("Claude.ai", _each(entries(), claude_ai.read), "claude-ai")
    if mcp_memory.recognises(entry):
        return ParsedFile("MCP memory", _each(entries(), mcp_memory.read))
    if mem0.recognises(entry):
        return ParsedFile("mem0", mem0.read(entries()))
    if plain.recognises(entry):
        return ParsedFile("JSON", _from_plain(entries, order))
    return None


def _each(entries: Entries, read_one: Callable[[Json, int], Iterator[Record]]) -> Iterator[Record]:
    for line, entry in entries:
        yield from [entry] if isinstance(entry, Unreadable) else read_one(entry, line)


def _from_plain(entries: Callable[[], Entries], order: DateOrder | None) -> Iterator[Record]:
    yield from plain.read(entries(), order or plain.date_order(entries()))


def _from_table(source: SourceFile, header: table.Header, order: DateOrder | None) -> Iterator[Record]:
    rows = partial(_entries_until_error, source, lambda text: table.rows(bounded_lines(text), header))
    yield from _from_plain(rows, order)
    if header.unused():
        yield Notice(f"columns that were not imported: {', '.join(header.unused())}")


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
