"""The titles that coding agents write among a transcript's other lines."""

from collections.abc import Callable, Iterable, Iterator

from memory.formats.json_stream import Entries, Entry
from memory.formats.json_values import mapping, string
from memory.formats.records import ImportedMessage, Json, Record, Title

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

    def __init__(self, entries: Callable[[], Entries]) -> None:
        self._entries = entries
        self._found: dict[str, str] = {}
        # Claude Code's summaries come first, and are mostly of other sessions: by the line that each sums up.
        self._summaries: dict[str, str] = {}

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
        elif summary := self._summaries.get(string(entry.get("uuid"))):
            self._found["summary"] = summary
