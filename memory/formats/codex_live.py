"""What hooks need of a Codex rollout: the importer's reader, given only the turns that are new."""

from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from memory.formats import codex
from memory.formats.blocks import text_of
from memory.formats.growing import NewMessages, entries_after, first_entry, last_position
from memory.formats.json_values import mapping, string
from memory.formats.records import ImportedMessage, Json, Unreadable

Entry = Json | Unreadable


def read_from(path: str, offset: int, max_bytes: int) -> NewMessages:
    """What was written after `offset`, under the ids that an import of the whole file gives."""
    with open(path, "rb") as file:
        new, end, more = entries_after(file, offset, max_bytes)
        earlier = [first_entry(file), *_turn_so_far(file, offset, new)] if 0 < offset <= end else []
    return NewMessages(_messages(earlier, new, Path(path).stem), end, more)


def project_folder(path: str) -> str:
    """The folder in which the session began, or ""."""
    with open(path, "rb") as file:
        return string(mapping(first_entry(file).get("payload")).get("cwd"))


def typed_text(text: str) -> str:
    """What the user wrote, without what Codex put around it. "" if none of it is theirs."""
    return "".join(text_of(message.content) for message in _messages([], [_item("user", text)], ""))


def _messages(earlier: list[Entry], new: list[Entry], session: str) -> list[ImportedMessage]:
    # A part of a turn may hold no text. The reader would take it for a rollout of events, without tool calls.
    earlier = [*earlier, _item("assistant", "(This rollout has response items.)")]
    entries = [*((0, entry) for entry in earlier), *enumerate(new, start=1)]
    records = codex.read(lambda: entries, session)
    return [record for record in records if isinstance(record, ImportedMessage) and record.line]


def _item(role: str, text: str) -> Json:
    return {"type": "response_item", "payload": {"type": "message", "role": role, "content": text}}


def _turn_so_far(file: BinaryIO, offset: int, new: list[Entry]) -> list[Entry]:
    """An id counts the like messages of its turn, so a turn that goes on is read from its start."""
    rest = takewhile(lambda entry: not _starts_turn(entry), new)
    if not any(isinstance(entry, dict) and entry.get("type") == "response_item" for entry in rest):
        return []
    start = last_position(file, b'"task_started"', offset)
    start = start if _starts_turn(first_entry(file, start)) else 0
    return entries_after(file, start, offset - start)[0]


def _starts_turn(entry: Entry) -> bool:
    payload = mapping(entry.get("payload")) if isinstance(entry, dict) else {}
    return payload.get("type") == "task_started" and bool(payload.get("turn_id"))
