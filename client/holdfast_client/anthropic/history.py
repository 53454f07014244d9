"""Reads and extends the `messages` of a request, without changing the caller's own."""

import hashlib
import json
from collections.abc import Mapping

from holdfast_client.replies import Json

THINKING = ("thinking", "redacted_thinking")


def blocks_of(message: Json) -> list[Json]:
    content = message.get("content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def text_of(message: Json) -> str:
    return "\n".join(str(block.get("text")) for block in blocks_of(message) if block.get("type") == "text")


def link(previous: str, message: Json) -> str:
    """Names a history by its last message and the name of what came before.

    It leaves out what callers change as they keep a history: cache marks, thinking, how text is split.
    """
    calls = [block.get("id") or block.get("tool_use_id") for block in blocks_of(message)]
    sources = [block.get("source") for block in blocks_of(message)]
    words = "".join(text_of(message).split())
    return digest(previous, message.get("role"), words, [*filter(None, calls + sources)])


def signatures_of(message: Json) -> list[object]:
    thoughts = (block for block in blocks_of(message) if block.get("type") in THINKING)
    return [block.get("signature") or block.get("data") for block in thoughts]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def with_blocks(messages: list[Json], blocks: Mapping[int, str]) -> list[Json]:
    """Each block goes last in its message: after tool results, and after any cache mark of the caller's."""
    return [
        {**message, "content": [*blocks_of(message), {"type": "text", "text": blocks[index]}]}
        if blocks.get(index)
        else message
        for index, message in enumerate(messages)
    ]


def without_thinking(messages: list[Json], before: int) -> list[Json]:
    kept = []
    for index, message in enumerate(messages):
        if index >= before or not signatures_of(message):
            kept.append(message)
        elif rest := [block for block in blocks_of(message) if block.get("type") not in THINKING]:
            kept.append({**message, "content": rest})
    return kept
