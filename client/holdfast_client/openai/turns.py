"""A turn of Chat Completions, and one of the Responses API."""

from abc import abstractmethod
from typing import Any

from holdfast_client.openai.streams import StreamedCompletion, streamed_response
from holdfast_client.replies import Json
from holdfast_client.wrapping.binding import Binding
from holdfast_client.wrapping.messages import are_messages, parts_of, text_of, with_text, words_of
from holdfast_client.wrapping.streams import Assembler
from holdfast_client.wrapping.turns import Turn

# Gateways take further fields, such as cache marks, which `capture` would refuse as mistakes.
CALLERS_FIELDS = ("role", "content", "name", "tool_call_id")
ATTACHMENT_FIELDS = ("image_url", "input_audio", "file", "file_id", "file_url", "file_data")


class OpenAiTurn(Turn):
    @abstractmethod
    def body(self) -> Json:
        """The request, with memory in it."""

    @abstractmethod
    def assembler(self) -> Assembler: ...

    @abstractmethod
    def take(self, reply: Json) -> None:
        """Finish the turn with the body of its reply."""

    def identity(self, message: Json) -> object | None:
        """System messages are left out, as they often hold the time of day."""
        if call_id := message.get("call_id") or message.get("tool_call_id"):
            return message.get("type"), call_id
        if message.get("role") not in ("user", "assistant", "function"):
            return None
        calls = [call.get("id") for call in message.get("tool_calls") or () if isinstance(call, dict)]
        attached = [
            part[field] for part in parts_of(message) for field in ATTACHMENT_FIELDS if part.get(field)
        ]
        return message["role"], words_of(message), calls, attached

    def captured(self, message: Json, link: str) -> Json | None:
        if "type" not in message and not self.is_reply(message):
            message = {field: message[field] for field in CALLERS_FIELDS if field in message}
        return super().captured(message, link)


class ChatTurn(OpenAiTurn):
    def __init__(self, binding: Binding, request: Json) -> None:
        self._request = request
        limits = request.get("max_tokens"), request.get("max_completion_tokens")
        super().__init__(binding, request["messages"], warms_cache=0 in limits)

    def body(self) -> Json:
        return {**self._request, "messages": self.messages()}

    def assembler(self) -> Assembler:
        return StreamedCompletion()

    def take(self, reply: Json) -> None:
        match reply:
            case {"choices": [{"message": dict(message)}, *_]}:
                self.finish([{"content": None, **message, "role": "assistant"}])


class ResponsesTurn(OpenAiTurn):
    def __init__(self, binding: Binding, request: Json, items: list[Json]) -> None:
        self._request = request
        held = request.get("conversation")
        self._held: str | None = held.get("id") if isinstance(held, dict) else held
        cache = request.get("prompt_cache_options")
        super().__init__(
            binding._replace(conversation=binding.conversation or self._held),
            items,
            continues=self._held or request.get("previous_response_id"),
            warms_cache=isinstance(cache, dict) and bool(cache.get("prewarm")),
        )

    def is_reply(self, message: Json) -> bool:
        return super().is_reply(message) or str(message.get("type")).endswith("_call")

    def with_block(self, message: Json, block: str) -> Json:
        return {**message, "content": with_text(message["content"], block, "input_text")}

    def body(self) -> Json:
        items = self.messages()
        given = self._request.get("input")
        if not given:
            return self._request
        return {**self._request, "input": items[0]["content"] if isinstance(given, str) else items}

    def assembler(self) -> Assembler:
        return streamed_response

    def take(self, reply: Json) -> None:
        output = reply.get("output")
        if reply.get("status") in ("failed", "cancelled") or not are_messages(output):
            return
        # Many callers keep only `output_text`.
        text = "".join(text_of(item) for item in output if item.get("type") == "message")
        only_text = [{"role": "assistant", "content": text}] if text else None
        kept = [item for item in output if self.identity(item) is not None]
        self.finish(kept, names=[reply.get("id"), self._held], also_kept_as=only_text)


def turn_for(binding: Binding, path: str, body: Any) -> OpenAiTurn | None:
    """None for other routes, and for a malformed request."""
    route = path.partition("?")[0]
    if route == "/chat/completions" and isinstance(body, dict) and are_messages(body.get("messages")):
        return ChatTurn(binding, body)
    if route == "/responses" and isinstance(body, dict):
        given = body.get("input") or []
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        return ResponsesTurn(binding, body, items) if are_messages(items) else None
    return None
