"""Claude.ai's data export: chats, and the memories that it keeps beside them."""

from collections.abc import Iterator

from memory.formats import markdown
from memory.formats.blocks import text_of
from memory.formats.dates import machine_time
from memory.formats.json_values import mapping, mappings, string
from memory.formats.records import ImportedMessage, Json, Record, Skipped, digest

_ROLES = {"human": "user", "assistant": "assistant"}


def recognises(entry: Json) -> bool:
    return any(key in entry for key in ("chat_messages", "conversations_memory", "project_memories"))


def read(entry: Json, line: int) -> Iterator[Record]:
    if "chat_messages" in entry:
        yield from _chat(entry, line)
        return
    for text in (entry.get("conversations_memory"), *mapping(entry.get("project_memories")).values()):
        yield from (note._replace(line=line) for note in markdown.notes_in(string(text)))


def _chat(chat: Json, line: int) -> Iterator[Record]:
    messages = mappings(chat.get("chat_messages"))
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
