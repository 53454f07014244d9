"""Rebuilds a reply from the bytes of its stream while they pass on to the caller."""

import json
from collections import defaultdict

from holdfast_client.replies import Json

DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")


class StreamedReply:
    def __init__(self) -> None:
        self._unfinished_line = b""
        self._blocks: dict[int, Json] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)

    def feed(self, chunk: bytes) -> list[Json] | None:
        """The reply's content if this chunk ends it. A stream that breaks off never gives any."""
        *lines, self._unfinished_line = (self._unfinished_line + chunk).split(b"\n")
        for event in filter(None, map(_event, lines)):
            match event:
                case {"type": "content_block_start", "index": index, "content_block": block}:
                    self._blocks[index] = block
                case {"type": "content_block_delta", "index": index, "delta": delta}:
                    for field in delta.keys() & DELTA_FIELDS:
                        self._pieces[index, field].append(delta[field])
                case {"type": "message_stop"}:
                    return self._content()
        return None

    def _content(self) -> list[Json]:
        for (index, field), pieces in self._pieces.items():
            block, text = self._blocks[index], "".join(pieces)
            if field == "partial_json":
                block["input"] = _object(text) or {}  # It is cut off when the reply reaches max_tokens.
            else:
                block[field] = (block.get(field) or "") + text
        return list(self._blocks.values())


def _event(line: bytes) -> Json | None:
    return _object(line.removeprefix(b"data:")) if line.startswith(b"data:") else None


def _object(text: bytes | str) -> Json | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
