"""Turns any stored messages into turns that obey the rules of the Anthropic Messages API."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from memory.predicates.admission import NEUTRAL_OPENER

Block = dict[str, Any]

_ATTACHMENT_FIELDS = {"base64": ("media_type", "data"), "text": ("media_type", "data"), "url": ("url",)}


@dataclass(frozen=True)
class ApiTurn:
    role: str
    blocks: list[Block]

    @property
    def text(self) -> str:
        return "\n\n".join(block["text"] for block in self.blocks if block["type"] == "text")


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def clean_turn(role: str, content: str | list[Any]) -> ApiTurn | None:
    """One message with only the blocks that its role may send, or None if nothing is left.

    Thinking is always left out: a signature binds it to the system prompt and to every earlier
    message, and the caller's system prompt holds other memories by now.
    """
    if role not in ("user", "assistant", "tool"):
        return None
    blocks = [text_block(content)] if isinstance(content, str) else content
    cleaned = [clean for block in blocks if (clean := _clean_block(role, block))]
    if role == "tool":  # Output that answers no call is not something the user said.
        role, cleaned = "user", [block for block in cleaned if block["type"] == "tool_result"]
    return ApiTurn(role, cleaned) if cleaned else None


def result_text(result: Block) -> str:
    """A cleaned tool result as plain text, with an attachment's name in its place."""
    content = result.get("content", "")
    if isinstance(content, list):
        return "\n".join(part.get("text") or f"[{part['type']}]" for part in content)
    return str(content)


def as_messages(turns: Iterable[ApiTurn]) -> list[dict[str, Any]]:
    """A user turn first, roles alternating, and every tool call beside its result."""
    valid = _merge_runs(_pair_tools(_merge_runs(turns)))
    if valid and valid[0].role == "assistant":
        valid.insert(0, ApiTurn("user", [text_block(NEUTRAL_OPENER)]))
    return [
        {"role": turn.role, "content": turn.text if _is_all_text(turn) else turn.blocks} for turn in valid
    ]


def _is_all_text(turn: ApiTurn) -> bool:
    return all(block["type"] == "text" for block in turn.blocks)


def _clean_block(role: str, block: Any) -> Block | None:
    kind = block.get("type") if isinstance(block, dict) else None
    if kind == "text":
        text = block.get("text")
        return text_block(text) if isinstance(text, str) and text.strip() else None
    if kind == "tool_use" and role == "assistant" and block.get("id"):
        arguments = block.get("input") or {}
        return {
            "type": "tool_use",
            "id": _identifier(block["id"]),
            "name": _identifier(block.get("name") or "tool")[:128],
            "input": arguments if isinstance(arguments, dict) else {"value": arguments},
        }
    if kind == "tool_result" and role != "assistant" and block.get("tool_use_id"):
        return _clean_result(block)
    if kind in ("image", "document") and role != "assistant":
        return _clean_attachment(kind, block.get("source"))
    if kind in ("audio", "video") and role != "assistant":
        return text_block(f"[{kind}]")
    return None


def _clean_result(block: Block) -> Block:
    content = block.get("content") or ""
    if isinstance(content, list):
        parts = (_clean_block("user", text_block(p) if isinstance(p, str) else p) for p in content)
        content = [part for part in parts if part and part["type"] != "tool_result"]
    elif not isinstance(content, str):
        content = json.dumps(content, ensure_ascii=False)
    result: Block = {"type": "tool_result", "tool_use_id": _identifier(block["tool_use_id"])}
    if content.strip() if isinstance(content, str) else content:
        result["content"] = content
    if block.get("is_error"):
        result = {"content": "[error]", **result, "is_error": True}
    return result


def _clean_attachment(kind: str, source: Any) -> Block:
    fields = _ATTACHMENT_FIELDS.get(str(source.get("type"))) if isinstance(source, dict) else None
    if fields and all(source.get(name) for name in fields):
        return {"type": kind, "source": {name: source[name] for name in ("type", *fields)}}
    return text_block(f"[{kind}]")


def _identifier(value: object) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", str(value))


def _merge_runs(turns: Iterable[ApiTurn]) -> list[ApiTurn]:
    merged: list[ApiTurn] = []
    for turn in turns:
        if merged and merged[-1].role == turn.role:
            merged[-1].blocks.extend(turn.blocks)
        elif turn.blocks:
            merged.append(ApiTurn(turn.role, list(turn.blocks)))
    return merged


def _pair_tools(turns: list[ApiTurn]) -> list[ApiTurn]:
    """Keeps a call only if the very next turn answers it, and a result only if its call was kept."""
    paired: list[ApiTurn] = []
    used_ids: set[str] = set()
    results: list[Block] = []
    for turn, following in zip(turns, [*turns[1:], ApiTurn("user", [])], strict=False):
        others = [block for block in turn.blocks if block["type"] not in ("tool_use", "tool_result")]
        if turn.role == "user":
            paired.append(ApiTurn("user", results + others))
            continue
        answers = {b["tool_use_id"]: b for b in reversed(following.blocks) if b["type"] == "tool_result"}
        calls, results = [], []
        for call in turn.blocks:
            if call["type"] == "tool_use" and (answer := answers.pop(call["id"], None)):
                call_id = _unused(call["id"], used_ids)
                calls.append({**call, "id": call_id})
                results.append({**answer, "tool_use_id": call_id})
        paired.append(ApiTurn("assistant", others + calls))
    return paired


def _unused(call_id: str, used_ids: set[str]) -> str:
    """Some agents number their calls from one in every turn; the API wants each id once."""
    while call_id in used_ids:
        call_id = f"{call_id}_{len(used_ids)}"
    used_ids.add(call_id)
    return call_id
