"""Reads a message as Anthropic's API, OpenAI's Chat Completions and Responses APIs or LangChain give it.

What cannot be a message is refused. What providers add over time is not, since that would lose the words beside
it: it is named in `unread`.
"""

from dataclasses import dataclass, field

from memory.errors import Invalid
from memory.formats.blocks import text_block, tool_use
from memory.formats.json_values import identifier, mapping, sequence, string
from memory.formats.message_parts import (
    ATTACHMENTS,
    block_of,
    call_of,
    id_for_legacy_call,
    is_understood,
    result_of,
    thinking,
)
from memory.formats.records import Json

_OTHER_NAMES_OF_ROLES = {"human": "user", "ai": "assistant", "function": "tool"}
_TYPES_THAT_NAME_A_ROLE = {"human", "ai", "user", "assistant", "system", "developer", "tool", "function"}
_READ_FIELDS = {
    *("role", "type", "content", "id", "name", "at", "refusal", "audio", "reasoning", "reasoning_content"),
    *("tool_calls", "invalid_tool_calls", "function_call", "tool_call_id", "status", "additional_kwargs"),
}
# They describe the call, or repeat the content in another form.
_BOOKKEEPING_FIELDS = {
    *("annotations", "parsed", "phase", "reasoning_details", "provider_specific_fields", "model", "usage"),
    *("stop_reason", "stop_sequence", "stop_details", "container", "context_management"),
    *("response_metadata", "usage_metadata", "tool_call_chunks", "chunk_position", "artifact", "example"),
}
_FIELDS_OF_ANY_ITEM = ("type", "id", "call_id", "status", "at")
# OpenAI's Agents SDK gives this one id to every item that it converts from Chat Completions.
_PLACEHOLDER_ID = "__fake_id__"


@dataclass(frozen=True)
class Unread:
    """Content that was sent, and from which no memory can come."""

    field: str
    cause: str
    type: str = ""


@dataclass(frozen=True)
class ReadMessage:
    role: str
    content: str | list[Json]
    id: str | None = None
    name: str = ""
    unread: list[Unread] = field(default_factory=list)


def without_langchain_envelope(sent: object) -> object:
    """`message_to_dict` and `dumpd` each wrap the fields that `model_dump` gives."""
    match sent:
        case {"lc": 1, "id": [*_, str(class_name)], "kwargs": dict(inner), **beside}:
            return {**beside, "type": class_name, **inner}
        case {"type": str(kind), "data": {"content": _} as inner, **beside} if "content" not in beside:
            return {"type": kind, **beside, **inner}
    return sent


def read_messages(sent: Json, field: str) -> list[ReadMessage]:
    """One message, or those that a whole reply holds."""
    if sent.get("object") == "chat.completion":
        choices = sequence(sent.get("choices"))
        first = mapping(mapping(choices[0] if choices else None).get("message"))
        # Not under the reply's id: Ollama draws it from a thousand numbers, so it would repeat.
        message = _read(first, f"{field}.choices.0.message")
        message.unread.extend(Unread(f"{field}.choices.{n}", "other_choice") for n in range(1, len(choices)))
        return [message]
    if sent.get("object") == "response":
        if not isinstance(output := sent.get("output"), list):
            raise Invalid(f"{field}.output", "must be a list of items")
        return [_read(mapping(item), f"{field}.output.{index}") for index, item in enumerate(output)]
    return [_read(sent, field)]


def _read(sent: Json, field: str) -> ReadMessage:
    kind = string(sent.get("type"))
    # LangChain's chunks, and its JavaScript classes, go by a class name such as AIMessageChunk.
    named = kind.removesuffix("Chunk").removesuffix("Message").lower()
    role = string(sent.get("role")) or (named if named in _TYPES_THAT_NAME_A_ROLE else "")
    if role and (kind != "additional_tools" or "content" in sent):
        return _spoken(sent, role, field)
    if kind and named not in ("message", "chat"):
        return _item(sent, kind, field)
    raise Invalid(f"{field}.role", "is required, unless the message has a `type`")


def _spoken(sent: Json, given_role: str, field: str) -> ReadMessage:
    role, name = _OTHER_NAMES_OF_ROLES.get(given_role, given_role), string(sent.get("name"))
    unread = _unknown_fields(sent, role, field)
    call_id = identifier(sent.get("tool_call_id"))
    if role == "tool" and (call_id or given_role == "function"):
        failed = sent.get("status") == "error"
        result = result_of(
            call_id or id_for_legacy_call(name), sent.get("content"), f"{field}.content", failed
        )
        return ReadMessage(role, [result], _id_of(sent), name, unread)

    # LangChain keeps there what it has no field for.
    fields = mapping(sent.get("additional_kwargs")) | {key: value for key, value in sent.items() if value}
    thoughts, said, calls = _thoughts(fields), _said_apart(fields), _calls(fields, field)
    if fields.get("audio") and not mapping(fields["audio"]).get("transcript"):
        unread.append(Unread(f"{field}.audio", "attachment", "audio"))
    content = sent.get("content")
    if content is None and (thoughts or said or calls or (role == "assistant" and "content" in sent)):
        content = ""
    if isinstance(content, str):
        if not (thoughts or said or calls):
            return ReadMessage(role, content, _id_of(sent), name, unread)
        blocks = [text_block(content)] if content else []
    elif isinstance(content, list):
        blocks = [block_of(part, f"{field}.content.{index}") for index, part in enumerate(content)]
        for index, block in enumerate(blocks):
            unread += _unread(block, f"{field}.content.{index}")
    else:
        raise Invalid(f"{field}.content", "must be text or a list of parts")
    # LangChain lists a call twice, and after streaming only `tool_calls` has its arguments.
    listed = {call["id"] for call in calls}
    blocks = [each for each in blocks if each["type"] != "tool_use" or string(each.get("id")) not in listed]
    said = [block for block in said if block not in blocks]
    return ReadMessage(role, [*thoughts, *blocks, *said, *calls], _id_of(sent), name, unread)


def _item(sent: Json, kind: str, field: str) -> ReadMessage:
    """An item of the Responses API that is not a message. Its many tools all follow one naming rule."""
    call_id = identifier(sent.get("call_id"))
    details = {
        key: value for key, value in sent.items() if key not in _FIELDS_OF_ANY_ITEM and value is not None
    }
    if kind.endswith("_output") and (answers := call_id or identifier(sent.get("id"))):
        failed = sent.get("status") == "failed"
        result = result_of(answers, details.get("output", details or None), f"{field}.output", failed)
        return ReadMessage("tool", [result], _id_of(sent) if call_id else None)
    if kind in ("function_call", "custom_tool_call", "reasoning"):
        block = block_of(sent, field)
    elif kind.endswith("_call"):
        block = tool_use(call_id or identifier(sent.get("id")), kind.removesuffix("_call"), details)
        if not call_id:  # The provider ran it, and no result follows.
            block["type"] = "server_tool_use"
    else:
        # Without an id: that of `item_reference` or of LangChain's `remove` is another message's.
        whole = {key: value for key, value in sent.items() if key != "at" and value is not None}
        return ReadMessage(
            "tool", [{"type": "item", "item": whole}], unread=[Unread(field, "unknown_type", kind)]
        )
    return ReadMessage("assistant", [block], _id_of(sent))


def _id_of(sent: Json) -> str | None:
    return None if sent.get("id") in (None, _PLACEHOLDER_ID) else str(sent["id"])


def _thoughts(fields: Json) -> list[Json]:
    thought = string(fields.get("reasoning_content")) or string(fields.get("reasoning"))
    return [thinking(thought)] if thought else []


def _said_apart(fields: Json) -> list[Json]:
    """Words that Chat Completions gives beside an empty `content`."""
    words = (fields.get("refusal"), mapping(fields.get("audio")).get("transcript"))
    return [text_block(text) for text in map(string, words) if text]


def _calls(fields: Json, field: str) -> list[Json]:
    calls: dict[tuple[str, str], Json] = {}
    for key in ("tool_calls", "invalid_tool_calls"):
        if not isinstance(listed := fields.get(key) or [], list):
            raise Invalid(f"{field}.{key}", "must be a list")
        for index, entry in enumerate(listed):
            call = call_of(entry, f"{field}.{key}.{index}")
            calls[call["id"], str(call["input"])] = call
    if fields.get("function_call") and not calls:
        return [call_of(fields["function_call"], f"{field}.function_call")]
    return list(calls.values())


def _unknown_fields(sent: Json, role: str, field: str) -> list[Unread]:
    unknown = [key for key in sent if key not in _READ_FIELDS and key not in _BOOKKEEPING_FIELDS]
    # A provider's own object gains fields. In a message that the caller wrote, one is a mistake.
    if unknown and role != "assistant" and "type" not in sent:
        raise Invalid(f"{field}.{unknown[0]}", "unknown field")
    return [Unread(f"{field}.{key}", "unknown_field") for key in unknown if sent[key]]


def _unread(block: Json, field: str) -> list[Unread]:
    if is_understood(block):
        return []
    return [Unread(field, "attachment" if block["type"] in ATTACHMENTS else "unknown_type", block["type"])]
