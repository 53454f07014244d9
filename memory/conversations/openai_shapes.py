"""A rehydrated conversation, respelled for OpenAI's Chat Completions and Responses APIs."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from memory.conversations.turns import Block, result_text, text_block

ApiMessage = dict[str, Any]

_LONGEST_CALL_ID = 40
_LONGEST_TOOL_NAME = 64


def as_chat_completions(messages: list[ApiMessage]) -> list[ApiMessage]:
    respelled: list[ApiMessage] = []
    for role, results, said, calls in _taken_apart(messages):
        respelled += [
            {"role": "tool", "tool_call_id": _call_id(result["tool_use_id"]), "content": result_text(result)}
            for result in results
        ]
        content = _text_only(said) or [_chat_part(block) for block in said] or None
        listed = [
            {"id": _call_id(call["id"]), "type": "function", "function": _called(call)} for call in calls
        ]
        if said or calls:
            respelled.append({"role": role, "content": content} | ({"tool_calls": listed} if calls else {}))
    return respelled


def as_responses_input(messages: list[ApiMessage]) -> list[ApiMessage]:
    items: list[ApiMessage] = []
    for role, results, said, calls in _taken_apart(messages):
        items += [
            {
                "type": "function_call_output",
                "call_id": _call_id(each["tool_use_id"]),
                "output": result_text(each),
            }
            for each in results
        ]
        if said:
            items.append(
                {"role": role, "content": _text_only(said) or [_input_part(block) for block in said]}
            )
        items += [
            {"type": "function_call", "call_id": _call_id(call["id"]), **_called(call)} for call in calls
        ]
    return items


def _taken_apart(messages: list[ApiMessage]) -> Iterator[tuple[str, list[Block], list[Block], list[Block]]]:
    """Each turn's role, its tool results, what it says, and its tool calls."""
    for message in messages:
        content = message["content"]
        blocks = [text_block(content)] if isinstance(content, str) else content
        yield (
            message["role"],
            [block for block in blocks if block["type"] == "tool_result"],
            [_portable(block) for block in blocks if block["type"] not in ("tool_result", "tool_use")],
            [block for block in blocks if block["type"] == "tool_use"],
        )


def _portable(block: Block) -> Block:
    """OpenAI has no part for a document of plain text, and Chat Completions none for a linked one."""
    source = block.get("source", {})
    if source.get("type") == "text":
        return text_block(str(source["data"]))
    is_linked_document = block["type"] == "document" and source["type"] == "url"
    return text_block(f"[document: {source['url']}]") if is_linked_document else block


def _text_only(blocks: list[Block]) -> str:
    is_all_text = all(block["type"] == "text" for block in blocks)
    return "\n\n".join(block["text"] for block in blocks) if is_all_text else ""


def _chat_part(block: Block) -> Block:
    if block["type"] == "image":
        return {"type": "image_url", "image_url": {"url": _url_of(block)}}
    return block if block["type"] == "text" else {"type": "file", "file": _file_of(block)}


def _input_part(block: Block) -> Block:
    if block["type"] == "image":
        return {"type": "input_image", "image_url": _url_of(block), "detail": "auto"}
    if block["type"] == "text":
        return {"type": "input_text", "text": block["text"]}
    return {"type": "input_file", **_file_of(block)}


def _url_of(attachment: Block) -> str:
    source = attachment["source"]
    return str(source.get("url") or f"data:{source['media_type']};base64,{source['data']}")


def _file_of(document: Block) -> Block:
    ending = str(document["source"]["media_type"]).rpartition("/")[2]
    return {"filename": f"document.{ending}", "file_data": _url_of(document)}


def _called(call: Block) -> Block:
    return {
        "name": call["name"][:_LONGEST_TOOL_NAME],
        "arguments": json.dumps(call["input"], ensure_ascii=False),
    }


def _call_id(call_id: str) -> str:
    if len(call_id) <= _LONGEST_CALL_ID:
        return call_id
    return f"call_{hashlib.sha256(call_id.encode()).hexdigest()}"[:_LONGEST_CALL_ID]
