"""Claude.ai's data export: chats, and the memories that it keeps beside them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from memory.formats import markdown
from memory.formats.blocks import text_of
from memory.formats.dates import machine_time
from memory.formats.json_values import mapping, mappings, sequence, string
from memory.formats.records import ImportedMessage, Json, Note, Record, Skipped, Title, Unreadable, digest

_ROLES = {"human": "user", "assistant": "assistant"}
_KEYS = ("chat_messages", "conversations_memory", "project_memories", "memory_files")
_PART = re.compile(r"(conversations|memories)[\w-]{0,100}\.zip")


def recognises(entry: Json) -> bool:
    return any(key in entry for key in _KEYS)


def parts_listed_in(manifest: Json) -> list[str]:
    """The names of the zips that hold chats and memories, if this is an export's manifest."""
    names = (string(part.get("filename")) for part in mappings(manifest.get("data_files")))
    return sorted(set(filter(_PART.fullmatch, names)))


def read(entry: Json, line: int) -> Iterator[Record]:
    if "chat_messages" in entry:
        yield from _chat(entry, line)
        return
    records = [
        record._replace(line=line) if isinstance(record, Note | Skipped | Unreadable) else record
        for record in _memories(entry)
    ]
    yield from records or [
        Skipped("no text", line) if recognises(entry) else Unreadable("neither chat nor memory", line)
    ]


def _memories(entry: Json) -> Iterator[Record]:
    projects = mapping(entry.get("project_memories"))
    for text in (entry.get("conversations_memory"), *(projects[key] for key in sorted(projects))):
        yield from markdown.notes_in(string(text))
    for file in map(mapping, sequence(entry.get("memory_files"))):
        if not isinstance(content := file.get("content"), str):
            yield Unreadable('a memory file without "content"')
            continue
        # There is a file for each person and topic, and its lines do not say again whom they are about.
        subject = re.sub(r"[-_]+", " ", PurePosixPath(string(file.get("path"))).stem)
        notes = list(markdown.notes_in_file(content, subject, machine_time(file.get("updated_at"))))
        yield from notes or [Skipped("empty files")]


def _chat(chat: Json, line: int) -> Iterator[Record]:
    messages = mappings(chat.get("chat_messages"))
    yield from [Unreadable("a message that is no JSON object", line)] * (
        len(sequence(chat.get("chat_messages"))) - len(messages)
    )
    if not messages:
        yield Skipped("empty chats", line)
        return
    name = string(chat.get("uuid")) or digest(chat.get("created_at"), _text(messages[0]))
    branch = _newest_branch(messages)
    yield from [Skipped("edited or retried", line)] * (len(messages) - len(branch))
    at = machine_time(chat.get("created_at"))
    for position, message in enumerate(branch):
        role, text = _ROLES.get(string(message.get("sender"))), _text(message)
        at = machine_time(message.get("created_at")) or at
        if role and text:
            yield ImportedMessage(
                name, string(message.get("uuid")) or digest(position, text), role, text, at, line=line
            )
        else:
            yield Skipped("no text", line)
    if title := string(chat.get("name")).strip():
        yield Title(name, title, line=line)


def _newest_branch(messages: list[Json]) -> list[Json]:
    """Newer exports hold every branch in one list, in order of time. Older ones name no parents."""
    positions = {string(message.get("uuid")): position for position, message in enumerate(messages)}
    branch: dict[int, Json] = {}
    position = len(messages) - 1
    while position >= 0 and position not in branch:
        branch[position] = message = messages[position]
        parent = string(message.get("parent_message_uuid"))
        is_root = parent.startswith("00000000-")
        position = -1 if is_root else positions.get(parent, position - 1) if parent else position - 1
    return list(reversed(branch.values()))


def _text(message: Json) -> str:
    blocks = mappings(message.get("content"))
    # The top-level text mixes in thinking and placeholders, so it serves only where there are no blocks.
    said = [block for block in blocks if block.get("type") == "text"] if blocks else message.get("text")
    return text_of(said).strip()
