"""Anthropic content blocks, reduced to what is worth storing."""

from memory.formats.json_values import mapping, mappings, sequence, string
from memory.formats.records import Json
from memory.predicates.limits import TOOL_RESULT_CHARACTERS


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def text_of(content: object) -> str:
    """The text of a string, of one block or of a list of blocks."""
    if isinstance(content, str):
        return content
    blocks = [content] if isinstance(content, dict) else mappings(content)
    return "\n\n".join(text for block in blocks if (text := string(block.get("text"))))


def tool_use(call_id: str, name: str, arguments: Json) -> Json:
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def tool_result(call_id: str, text: str, failed: bool = False) -> Json:
    if len(text) > TOOL_RESULT_CHARACTERS:
        # Cut at a line's end: half a credential would no longer be recognised and removed.
        text = text[:TOOL_RESULT_CHARACTERS].rpartition("\n")[0] + "\n[the rest was left out]"
    block: Json = {"type": "tool_result", "tool_use_id": call_id, "content": text}
    return block | {"is_error": True} if failed else block


def storable_blocks(content: object) -> list[Json]:
    """Text, thinking and well-formed tool blocks. Images and unknown kinds are left out."""
    items = [content] if isinstance(content, str) else sequence(content)
    blocks = (_storable(text_block(item) if isinstance(item, str) else mapping(item)) for item in items)
    return [block for block in blocks if block]


def _storable(block: Json) -> Json | None:
    kind = block.get("type")
    if kind in ("text", "input_text", "output_text") and string(block.get("text")).strip():
        return text_block(block["text"])
    if kind == "thinking" and string(block.get("thinking")):
        return {key: block[key] for key in ("type", "thinking", "signature") if string(block.get(key))}
    if kind == "redacted_thinking" and string(block.get("data")):
        return {"type": kind, "data": block["data"]}
    if kind == "tool_use" and string(block.get("id")) and string(block.get("name")):
        return tool_use(block["id"], block["name"], mapping(block.get("input")))
    if kind == "tool_result" and string(block.get("tool_use_id")):
        return tool_result(block["tool_use_id"], text_of(block.get("content")), block.get("is_error") is True)
    return None
