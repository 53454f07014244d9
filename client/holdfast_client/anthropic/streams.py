"""Rebuilds a message from the events of its stream."""

from collections import defaultdict

from holdfast_client.replies import Json
from holdfast_client.wrapping.streams import json_object

DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")


class StreamedMessage:
    def __init__(self) -> None:
        self._id: str | None = None
        self._blocks: dict[int, Json] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)

    def __call__(self, event: Json) -> Json | None:
        match event:
            case {"type": "message_start", "message": {"id": message_id}}:
                self._id = message_id
            case {"type": "content_block_start", "index": index, "content_block": block}:
                self._blocks[index] = block
            case {"type": "content_block_delta", "index": index, "delta": delta}:
                for field in delta.keys() & DELTA_FIELDS:
                    self._pieces[index, field].append(delta[field])
            case {"type": "message_stop"}:
                return {"id": self._id, "content": self._content()}
        return None

    def _content(self) -> list[Json]:
        for (index, field), pieces in self._pieces.items():
            block, text = self._blocks[index], "".join(pieces)
            if field == "partial_json":
                block["input"] = json_object(text) or {}  # It is cut off when the reply reaches max_tokens.
            else:
                block[field] = (block.get(field) or "") + text
        return list(self._blocks.values())
