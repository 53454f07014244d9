"""The parts of a message, as OpenAI's APIs and LangChain spell them, turned into the blocks that are stored.

The stored form is Anthropic's, so its blocks pass unchanged.
"""

import json
import re

from memory.errors import Invalid
from memory.formats.blocks import text_block, text_of, tool_use
from memory.formats.json_values import identifier, mapping, string
from memory.formats.records import Json
from memory.predicates.limits import NESTING

ATTACHMENTS = ("image", "document", "audio", "video")

_ATTACHMENT_OF_PART = {
    **{kind: kind for kind in ATTACHMENTS},
    **dict.fromkeys(("image_url", "input_image", "computer_screenshot"), "image"),
    **dict.fromkeys(("file", "input_file", "text-plain"), "document"),
    "input_audio": "audio",
    "input_video": "video",
}
_TOOL_CALLS = ("tool_call", "invalid_tool_call", "function_call", "custom_tool_call")
# Understood, and by design no source of memories.
_MACHINERY = re.compile(r"(redacted_)?thinking|(\w+_)?tool_(use|result|call)|\w+_call")
_DATA_URL = re.compile(r"data:([\w.+/-]+)(?:;[\w=.-]+)*?;base64,")


def is_understood(block: Json) -> bool:
    return block["type"] == "text" or _MACHINERY.fullmatch(block["type"]) is not None


def block_of(part: object, field: str) -> Json:
    """A part of an unknown type is given back as it is."""
    if isinstance(part, str):
        return text_block(part)
    if not isinstance(part, dict) or not isinstance(kind := part.get("type"), str):
        raise Invalid(field, "a block needs a `type`")
    if kind in ("input_text", "output_text", "refusal"):
        key = "refusal" if kind == "refusal" and "text" not in part else "text"
        if not isinstance(part.get(key), str):
            raise Invalid(f"{field}.{key}", "must be a string")
        return text_block(part[key])
    if kind == "reasoning":
        said = (text_of(part.get(key)) for key in ("reasoning", "text", "summary", "content"))
        return thinking("\n\n".join(filter(None, said)))
    if kind in _TOOL_CALLS:
        return call_of(part, field)
    if kind == "non_standard" and isinstance(mapping(part.get("value")).get("type"), str):
        return block_of(part["value"], f"{field}.value")
    if kind in _ATTACHMENT_OF_PART and "source" not in part and (source := _source_of(part)):
        return {"type": _ATTACHMENT_OF_PART[kind], "source": source}
    return part


def thinking(text: str) -> Json:
    return {"type": "thinking", "thinking": text}


def call_of(call: object, field: str) -> Json:
    """An entry of `tool_calls`, or a Responses item that calls a function."""
    if not isinstance(call, dict):
        raise Invalid(field, "must be an object")
    called = mapping(call.get("function") or call.get("custom")) or call
    name = string(called.get("name"))
    # LangChain records a call whose very name it could not read.
    if not name and call.get("type") != "invalid_tool_call":
        raise Invalid(field, "a tool call needs a `name`")
    call_id = identifier(call.get("call_id") or call.get("id")) or id_for_legacy_call(name)
    arguments = called.get("arguments", called.get("args"))
    if arguments is None and "input" in called:  # A custom tool takes free text.
        return tool_use(call_id, name, {"input": called["input"]})
    return tool_use(call_id, name, _arguments_of(arguments))


def id_for_legacy_call(name: str) -> str:
    """Before `tool_calls`, a call and its result were paired by the function's name."""
    return f"call_{name}"


def result_of(call_id: str, output: object, field: str, failed: bool = False) -> Json:
    content: str | list[Json]
    if isinstance(output, dict) and string(output.get("type")) in _ATTACHMENT_OF_PART:
        output = [output]
    if isinstance(output, list) and all(_is_a_part(item) for item in output):
        content = [block_of(item, f"{field}.{index}") for index, item in enumerate(output)]
    elif output is None or isinstance(output, str):
        content = output or ""
    else:
        content = json.dumps(output, ensure_ascii=False)
    block: Json = {"type": "tool_result", "tool_use_id": call_id, "content": content}
    return block | {"is_error": True} if failed else block


def _is_a_part(item: object) -> bool:
    return isinstance(item, str) or isinstance(mapping(item).get("type"), str)


def _arguments_of(arguments: object) -> Json:
    """As an object, in which redaction can tell a secret by its key. Models also write broken JSON."""
    if isinstance(arguments, dict) or not arguments:
        return mapping(arguments)
    try:
        parsed = json.loads(string(arguments))
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, dict) and _is_shallow(parsed) else {"arguments": arguments}


def _is_shallow(value: object, room: int = NESTING // 2) -> bool:
    if not isinstance(value, dict | list):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return room > 0 and all(_is_shallow(item, room - 1) for item in inner)


def _source_of(part: Json) -> Json | None:
    # Chat Completions nests the details under the part's own type.
    details = mapping(part.get(part["type"])) or part

    def first(*keys: str) -> str:
        return next((value for key in keys if (value := string(details.get(key)))), "")

    address = first("url", "image_url", "file_url", "video_url")
    data = first("base64", "data", "file_data")
    if inline := _DATA_URL.match(address or data):
        return {"type": "base64", "media_type": inline[1], "data": inline.string[inline.end() :]}
    if address:
        return {"type": "url", "url": address}
    if data:
        audio = first("format") and f"audio/{first('format')}"
        return {"type": "base64", "media_type": first("mime_type") or audio, "data": data}
    if text := first("text"):
        return {"type": "text", "media_type": "text/plain", "data": text}
    return {"type": "file", "file_id": first("file_id")} if first("file_id") else None
