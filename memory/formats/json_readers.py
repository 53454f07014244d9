"""Tells the format of a JSON file by its first entries, and calls its reader."""

from collections.abc import Callable, Iterator
from itertools import islice

from memory.formats import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    gemini,
    mcp_memory,
    mem0,
    native,
    openclaw,
    other_kinds,
    plain,
)
from memory.formats.dates import DateOrder
from memory.formats.json_stream import Entries
from memory.formats.parsed_file import ParsedFile, unknown, unparsed
from memory.formats.records import Json, Record, RefusedFile, Skipped, Unreadable
from memory.formats.session_titles import SessionTitle, summaries_in
from memory.formats.sources import SourceFile

_SAMPLED_ENTRIES = 50


def parse(source: SourceFile, entries: Callable[[], Entries], order: DateOrder | None) -> ParsedFile:
    unreadable: list[Unreadable] = []
    sample: list[Json] = []
    for _, entry in islice(entries(), _SAMPLED_ENTRIES):
        if isinstance(entry, Unreadable):
            unreadable.append(entry)
        elif parsed := _as_a_tools_own(entry, entries, source):
            return parsed
        elif plain.holds_messages(entry):
            return ParsedFile("JSON", plain.read_dated(entries, order))
        else:
            sample.append(entry)
    # Notes come last: almost any line of an unknown transcript has a "text" or a "content".
    if other_kinds.are_turns(sample):
        return unparsed(RefusedFile(other_kinds.UNKNOWN_TRANSCRIPT))
    if any(map(plain.is_note, sample)):
        return ParsedFile("JSON", plain.read_dated(entries, order))
    if unreadable or not sample:
        return unparsed(unreadable[0] if unreadable else Skipped("empty files"))
    return unknown(source, 'JSON in no known format: messages need "role" and "content", notes need "text"')


def _as_a_tools_own(entry: Json, entries: Callable[[], Entries], source: SourceFile) -> ParsedFile | None:
    stem, title = source.relative.name.partition(".")[0], SessionTitle(entries)
    if native.recognises(entry):
        return ParsedFile("Holdfast export", native.read(entries()))
    if gemini.recognises(entry):
        chat = gemini.read_file(title.entries(), stem, source.path)
        return ParsedFile("Gemini CLI", title.after(chat), gemini.LANE)
    if codex.recognises(entry):
        return ParsedFile("Codex", title.after(codex.read(title.entries, stem)), "codex", forks=True)
    if openclaw.recognises(entry):
        return ParsedFile(
            "OpenClaw", title.after(openclaw.read(title.entries(), stem)), openclaw.LANE, forks=True
        )
    if claude_code.recognises(entry):
        title = SessionTitle(entries, summaries_in(source.path.parent) if source.path else None)
        records = claude_code.read(title.entries(), stem, claude_code.first_folder(entries()))
        return ParsedFile("Claude Code", title.after(records), claude_code.LANE, forks=True)
    if chatgpt.recognises(entry):
        return ParsedFile("ChatGPT", _each(entries(), chatgpt.read), "chatgpt")
    if claude_ai.recognises(entry):
        return ParsedFile("Claude.ai", _each(entries(), claude_ai.read), "claude-ai")
    if parts := claude_ai.parts_listed_in(entry):
        return _manifest(source, parts)
    if mcp_memory.recognises(entry):
        return ParsedFile("MCP memory", _each(entries(), mcp_memory.read))
    if mem0.recognises(entry):
        return ParsedFile("mem0", mem0.read(entries()))
    return None


def _each(entries: Entries, read_one: Callable[[Json, int], Iterator[Record]]) -> Iterator[Record]:
    for line, entry in entries:
        yield from [entry] if isinstance(entry, Unreadable) else read_one(entry, line)


def _manifest(source: SourceFile, parts: list[str]) -> ParsedFile:
    """It holds only links, which need the user's browser. Its zips are looked for beside it, packed or not."""
    beside = {name: source.beside(name) or source.beside(name.removesuffix(".zip")) for name in parts}
    missing = [name for name in parts if not beside[name]]
    if missing:
        cause = f"this only lists the zips of a Claude.ai export: download and import {', '.join(missing)}"
        parsed = unparsed(RefusedFile(cause))
    else:
        parsed = unparsed(Skipped("lists of an export's parts"))
    # In a folder or an archive they are found anyway.
    return parsed._replace(refers_to=tuple(filter(None, beside.values())) if source.named else ())
