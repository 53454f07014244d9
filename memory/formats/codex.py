"""Codex CLI rollouts."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator

from memory.formats.blocks import storable_blocks, text_block, text_of, tool_result, tool_use
from memory.formats.dates import machine_time
from memory.formats.json_stream import Entries
from memory.formats.json_values import identifier, mapping, string
from memory.formats.records import ImportedMessage, Json, Record, Skipped, Unreadable, digest
from memory.predicates.limits import SPOKEN_ROLES

_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
_EVENT_ROLES = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
_INJECTED = (
    "# AGENTS.md",
    "<environment_context>",
    "<user_instructions>",
    "<INSTRUCTIONS>",
    "<skill>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<recommended_plugins>",
    "<user_shell_command>",
    "<image",
    "</image>",
)
_IDE_REQUEST = "## My request for Codex:"

RoleAndBlocks = tuple[str, list[Json]]


def recognises(entry: Json) -> bool:
    return (entry.get("type") in _LINE_TYPES and "payload" in entry) or _is_legacy_header(entry)


def read(open_entries: Callable[[], Entries], session: str) -> Iterator[Record]:
    # Every turn is written twice, as a response item and as an event. Only the items hold the tool calls.
    has_items = any(_is_text(_from_item(entry)) for _, entry in open_entries() if isinstance(entry, dict))
    message_in = _from_item if has_items else _from_event
    undone = _undone_turns(open_entries(), message_in)
    header: Json = {}
    turn, turn_id = 0, ""
    seen: Counter[str] = Counter()
    for number, entry in open_entries():
        if isinstance(entry, Unreadable):
            yield entry
            continue
        payload = mapping(entry.get("payload"))
        if not header and (entry.get("type") == "session_meta" or _is_legacy_header(entry)):
            header = payload or entry  # A fork goes on to replay its parent's header.
        if entry.get("type") == "turn_context" or payload.get("type") == "task_started":
            turn_id = string(payload.get("turn_id")) or turn_id
        if not (message := message_in(entry)):
            yield Skipped("not a message", number)
            continue
        turn += _is_prompt(message)
        if turn in undone:
            yield Skipped("rolled back", number)
            continue
        conversation = string(header.get("id")) or session
        # No time goes into the id: a fork replays its parent's turns with new times.
        content_id = digest(turn_id or conversation, message)
        seen[content_id] += 1
        yield ImportedMessage(
            conversation=conversation,
            id=f"{content_id}-{seen[content_id]}",
            role=message[0],
            content=message[1],
            at=machine_time(entry.get("timestamp") or header.get("timestamp")),
            folder=string(header.get("cwd")),
            line=number,
        )


def _is_legacy_header(entry: Json) -> bool:
    return {"id", "timestamp", "instructions"} <= entry.keys() or entry.get("record_type") == "state"


def _is_text(message: RoleAndBlocks | None) -> bool:
    return message is not None and message[1][0]["type"] == "text"


def _is_prompt(message: RoleAndBlocks | None) -> bool:
    return message is not None and message[0] == "user" and _is_text(message)


def _undone_turns(entries: Entries, message_in: Callable[[Json], RoleAndBlocks | None]) -> set[int]:
    kept: list[int] = []
    undone: set[int] = set()
    for _, entry in entries:
        if isinstance(entry, Unreadable):
            continue
        payload = mapping(entry.get("payload"))
        count = identifier(payload.get("num_turns"))
        if _is_prompt(message_in(entry)):
            kept.append(len(kept) + len(undone) + 1)
        elif payload.get("type") == "thread_rolled_back" and re.fullmatch(r"[1-9]\d{0,8}", count):
            undone.update(kept[-int(count) :])
            del kept[-int(count) :]
    return undone


def _from_item(entry: Json) -> RoleAndBlocks | None:
    item = mapping(entry.get("payload")) if entry.get("type") == "response_item" else entry
    kind, call_id = item.get("type", "message"), string(item.get("call_id"))
    if kind == "message":
        return _text_message(string(item.get("role")), item.get("content"))
    if kind in ("function_call", "custom_tool_call") and call_id:
        arguments = _arguments(item.get("arguments", item.get("input")))
        return "assistant", [tool_use(call_id, string(item.get("name")) or "tool", arguments)]
    if kind in ("function_call_output", "custom_tool_call_output") and call_id:
        output = item.get("output")
        return "user", [tool_result(call_id, text_of(output) or text_of(mapping(output).get("content")))]
    return None


def _from_event(entry: Json) -> RoleAndBlocks | None:
    event = mapping(entry.get("payload")) if entry.get("type") == "event_msg" else {}
    if event.get("type") == "item_completed":
        event = mapping(event.get("item"))
    role = _EVENT_ROLES.get(string(event.get("type")), "")
    return _text_message(role, text_of(event.get("message") or event.get("content")))


def _text_message(role: str, content: object) -> RoleAndBlocks | None:
    texts = [block["text"] for block in storable_blocks(content) if block["type"] == "text"]
    if role == "user":
        typed = (text for text in texts if not text.lstrip().startswith(_INJECTED))
        texts = [request for text in typed if (request := text.rpartition(_IDE_REQUEST)[2].strip())]
    return (role, [text_block(text) for text in texts]) if texts and role in SPOKEN_ROLES else None


def _arguments(written: object) -> Json:
    if not isinstance(written, str):
        return mapping(written)
    try:
        return mapping(json.loads(written)) or {"input": written}
    except (ValueError, RecursionError):
        return {"input": written}  # Custom tools, such as apply_patch, take plain text.
