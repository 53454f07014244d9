"""Puts a `Turn` around each Messages request, at the SDK's seam that `create`, `stream` and `parse` share."""

from typing import Any

from anthropic import APIRequest, APIResponse, AsyncAPIResponse, AsyncCallNext, CallNext, Middleware

from holdfast_client.anthropic.streams import StreamedMessage
from holdfast_client.anthropic.turns import MessagesTurn
from holdfast_client.wrapping.binding import Binding, in_thread
from holdfast_client.wrapping.messages import are_messages
from holdfast_client.wrapping.streams import json_object, watch

UNBOUND_THINKING = b"bound to a different conversation"


class MemoryMiddleware(Middleware):
    def __init__(self, binding: Binding) -> None:
        self._binding = binding

    def handle(self, request: APIRequest, call_next: CallNext) -> APIResponse[Any]:
        turn = self._turn(request)
        if turn is None:
            return call_next(request)
        turn.recall()
        response = call_next(_carrying(request, turn))
        if response.status_code == 400 and not turn.knows_every_reply and UNBOUND_THINKING in response.read():
            turn.drop_thinking()
            response = call_next(_carrying(request, turn))
        if response.status_code == 200 and request.stream:
            watch(response.http_response, StreamedMessage(), turn.take)
        elif response.status_code == 200:
            turn.take(json_object(response.read()) or {})
        return response

    async def handle_async(self, request: APIRequest, call_next: AsyncCallNext) -> AsyncAPIResponse[Any]:
        turn = self._turn(request)
        if turn is None:
            return await call_next(request)
        await in_thread(turn.recall)
        response = await call_next(_carrying(request, turn))
        may_be_our_fault = response.status_code == 400 and not turn.knows_every_reply
        if may_be_our_fault and UNBOUND_THINKING in await response.read():
            turn.drop_thinking()
            response = await call_next(_carrying(request, turn))
        if response.status_code == 200 and request.stream:
            watch(response.http_response, StreamedMessage(), turn.take)
        elif response.status_code == 200:
            await in_thread(turn.take, json_object(await response.read()) or {})
        return response

    def _turn(self, request: APIRequest) -> MessagesTurn | None:
        body = request.json
        if (
            request.path != "/v1/messages"
            or not isinstance(body, dict)
            or not are_messages(body.get("messages"))
        ):
            return None
        return MessagesTurn(self._binding, body, request.options.idempotency_key)


def _carrying(request: APIRequest, turn: MessagesTurn) -> APIRequest:
    body: Any = request.json
    return request.copy(body={**body, "messages": turn.messages()})
