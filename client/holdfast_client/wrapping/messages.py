"""What messages have in common in every SDK: content that is a text or a list of parts."""

import hashlib
import json
from typing import Any, TypeGuard

from holdfast_client.replies import Json

TEXT_PARTS = ("text", "input_text", "output_text")


def are_messages(value: Any) -> TypeGuard[list[Json]]:
    """If not, the request goes on as it is: the API explains what is wrong better than we can."""
    return isinstance(value, list) and all(isinstance(message, dict) for message in value)


def parts_of(message: Json) -> list[Json]:
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    as_objects = ({"type": "text", "text": part} if isinstance(part, str) else part for part in parts)
    return [part for part in as_objects if isinstance(part, dict)]


def text_of(message: Json) -> str:
    return "\n".join(str(part.get("text")) for part in parts_of(message) if part.get("type") in TEXT_PARTS)


def words_of(message: Json) -> str:
    """The same however the text is split into parts."""
    return "".join(text_of(message).split())


def with_text(content: Any, text: str, part_type: str = "text") -> Any:
    """A text stays one, since some servers take nothing else."""
    return (
        f"{content}\n\n{text}" if isinstance(content, str) else [*content, {"type": part_type, "text": text}]
    )


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]
