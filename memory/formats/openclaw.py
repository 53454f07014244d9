"""OpenClaw's transcripts: a header, then messages among the entries that the gateway writes for itself."""

from collections.abc import Iterator

from memory.formats.blocks import storable_blocks, text_of, tool_result, tool_use
from memory.formats.dates import machine_time
from memory.formats.json_stream import Entries
from memory.formats.json_values import identifier, mapping, string
from memory.formats.records import ImportedMessage, Json, Record, Skipped, Unreadable, digest
from memory.predicates.limits import SPOKEN_ROLES

LANE = "openclaw"

# What the agent answers when it has nothing to say, and the gateway's copy of a reply that it delivered.
_SILENCE = ("NO_REPLY", "HEARTBEAT_OK")
_GATEWAY_MODELS = ("delivery-mirror", "gateway-injected")


def recognises(entry: Json) -> bool:
    kind = entry.get("type")
    if kind == "message":
        return "role" in mapping(entry.get("message"))
    return (kind == "session" and {"id", "cwd"} <= entry.keys()) or (
        kind == "custom_message" and "customType" in entry
    )


def read(entries: Entries, session: str) -> Iterator[Record]:
    """Every branch, in file order. `session` stands in where there is no header."""
    for line, entry in entries:
        if isinstance(entry, Unreadable):
            yield entry
        elif entry.get("type") == "message":
            yield _message(entry, session, line)
        else:
            if entry.get("type") == "session":
                session = identifier(entry.get("id")) or session
            yield Skipped("not a message", line)


def _message(entry: Json, session: str, line: int) -> Record:
    body = mapping(entry.get("message"))
    role, content = string(body.get("role")), body.get("content")
    if not role:
        return Unreadable("a message without a role", line)
    if role == "toolResult" and (call := string(body.get("toolCallId"))):
        role, blocks = "user", [tool_result(call, text_of(content), body.get("isError") is True)]
    elif role not in SPOKEN_ROLES or body.get("model") in _GATEWAY_MODELS:
        return Skipped("written by the tool itself", line)
    else:
        blocks = storable_blocks([*map(_as_anthropic, content)] if isinstance(content, list) else content)
    if not blocks or (role == "assistant" and text_of(blocks).strip() in _SILENCE):
        return Skipped("no text", line)
    at = machine_time(entry.get("timestamp")) or machine_time(body.get("timestamp"))
    return ImportedMessage(
        session, identifier(entry.get("id")) or digest(role, at, blocks), role, blocks, at, line=line
    )


def _as_anthropic(block: object) -> object:
    call = mapping(block)
    if call.get("type") != "toolCall":
        return block
    return tool_use(string(call.get("id")), string(call.get("name")), mapping(call.get("arguments")))
