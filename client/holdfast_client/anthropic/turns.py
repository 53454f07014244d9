"""A turn of the Messages API."""

import logging
import sys

from holdfast_client.replies import Json
from holdfast_client.wrapping.binding import Binding
from holdfast_client.wrapping.messages import parts_of, words_of
from holdfast_client.wrapping.recalls import Recall
from holdfast_client.wrapping.recent import Recent
from holdfast_client.wrapping.turns import Turn

THINKING = ("thinking", "redacted_thinking")

log = logging.getLogger("holdfast")

recalls_by_call: Recent[tuple[str, Recall]] = Recent(most_bytes=2 * 1024 * 1024)


class MessagesTurn(Turn):
    def __init__(self, binding: Binding, request: Json, call: str | None) -> None:
        """`call` is the same for each of the SDK's attempts at one request, which share one recall."""
        thread = request.get("thread")
        self._continues = thread.get("previous_message_id") if isinstance(thread, dict) else None
        self._call = call
        super().__init__(
            binding,
            request["messages"],
            continues=self._continues,
            warms_cache=request.get("max_tokens") == 0,
        )

    def identity(self, message: Json) -> object | None:
        """Without cache marks and thinking, which callers move and drop."""
        if message.get("role") not in ("user", "assistant"):
            return None
        parts = parts_of(message)
        calls = [part.get("id") or part.get("tool_use_id") for part in parts]
        return (
            message["role"],
            words_of(message),
            [*filter(None, calls + [part.get("source") for part in parts])],
        )

    def with_block(self, message: Json, block: str) -> Json:
        """It goes last: after tool results, and after any cache mark of the caller's."""
        return {**message, "content": [*parts_of(message), {"type": "text", "text": block}]}

    def marks(self, message: Json) -> list[object]:
        thoughts = (part for part in parts_of(message) if part.get("type") in THINKING)
        return [part.get("signature") or part.get("data") for part in thoughts]

    def captured(self, message: Json, link: str) -> Json | None:
        content = message.get("content")
        return {"id": link, "role": message["role"], "content": content} if content else None

    def recall(self) -> None:
        if self._call and (known := recalls_by_call.get(self._call)):
            self._conversation, self._recall = known
            return
        super().recall()
        if self._call:
            recalls_by_call.put(
                self._call, (self._conversation, self._recall), sys.getsizeof(self._recall.block)
            )

    def messages(self) -> list[Json]:
        kept = []
        for index, message in enumerate(super().messages()):
            if self._continues or index >= self.thinking_dropped_before or not self.marks(message):
                kept.append(message)
            elif rest := [part for part in parts_of(message) if part.get("type") not in THINKING]:
                kept.append({**message, "content": rest})
        return kept

    def drop_thinking(self) -> None:
        """The way on when earlier blocks cannot be put back, as after a restart."""
        log.warning("Holdfast no longer has this conversation's earlier blocks: its thinking is left out.")
        self.thinking_dropped_before = len(self._messages)

    def take(self, reply: Json) -> None:
        if isinstance(reply.get("content"), list):  # Else it is no message, and the SDK tells the caller so.
            self.finish([{"role": "assistant", "content": reply["content"]}], names=[reply.get("id")])
