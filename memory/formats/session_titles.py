"""The titles that coding agents write among a transcript's other lines."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memory.formats import gemini
from memory.formats.json_stream import Entries, Entry
from memory.formats.json_values import json_line, mapping, string
from memory.formats.records import ImportedMessage, Json, Record, Title
from memory.predicates.limits import NOTE_LENGTH

# By the type of a line, its field. A title that a person gave outranks those before it here.
_FIELDS = {
    "summary": "summary",
    "ai-title": "aiTitle",
    "thread_name_updated": "thread_name",
    "session_info": "name",
    "custom-title": "customTitle",
}


class SessionTitle:
    """Watches a reader's entries, and adds the title to its records."""

    def __init__(self, entries: Callable[[], Entries], summaries: dict[str, str] | None = None) -> None:
        self._entries = entries
        self._found: dict[str, str] = {}
        # Claude Code's summaries come first, and are mostly of other sessions: by the line that each sums up.
        self._summaries: dict[str, str] = {}
        self._summaries_elsewhere = summaries or {}

    def entries(self) -> Iterator[Entry]:
        for line, entry in self._entries():
            if isinstance(entry, dict):
                self._look_at(mapping(entry.get("payload")) or entry)
            yield line, entry

    def after(self, records: Iterable[Record]) -> Iterator[Record]:
        first: ImportedMessage | None = None
        for record in records:
            if first is None and isinstance(record, ImportedMessage):
                first = record
            yield record
        title = next((self._found[kind] for kind in reversed(_FIELDS) if kind in self._found), "")
        if first and title:
            yield Title(first.conversation, title, first.folder)

    def _look_at(self, entry: Json) -> None:
        kind = string(entry.get("type"))
        if kind in _FIELDS and (title := string(entry.get(_FIELDS[kind])).strip()):
            if kind != "summary":
                self._found[kind] = title
            elif leaf := string(entry.get("leafUuid")):
                self._summaries[leaf] = title
        elif title := gemini.title_in(entry):
            self._found["summary"] = title
        elif (key := string(entry.get("uuid"))) and (
            summary := self._summaries.get(key) or self._summaries_elsewhere.get(key)
        ):
            self._found["summary"] = summary


@lru_cache(maxsize=8)
def summaries_in(folder: Path) -> dict[str, str]:
    """Those at the top of a project's transcripts, by the line that each sums up."""
    found: dict[str, str] = {}
    for path in sorted(filter(Path.is_file, folder.glob("*.jsonl"))):
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            while (entry := mapping(json_line(file.readline(NOTE_LENGTH), 0))).get("type") == "summary":
                found[string(entry.get("leafUuid"))] = string(entry.get("summary")).strip()
    return found
