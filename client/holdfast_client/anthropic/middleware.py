"""Puts a `Turn` around each Messages request, at the SDK's seam that `create`, `stream` and `parse` share."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import Any

from anthropic import APIRequest, APIResponse, AsyncAPIResponse, AsyncCallNext, CallNext, Middleware

from holdfast_client.anthropic.streams import StreamedReply
from holdfast_client.anthropic.turns import Binding, Turn
from holdfast_client.replies import Json

UNBOUND_THINKING = b"bound to a different conversation"


class MemoryMiddleware(Middleware):
    def __init__(self, binding: Binding) -> None:
        self._binding = binding

    def handle(self, request: APIRequest, call_next: CallNext) -> APIResponse[Any]:
        turn = self._turn(request)
        if turn is None:
            return call_next(request)
        turn.recall(request.options.idempotency_key)
        response = call_next(_carrying(request, turn))
        if response.status_code == 400 and not turn.knows_every_reply and UNBOUND_THINKING in response.read():
            turn.drop_thinking()
            response = call_next(_carrying(request, turn))
        if response.status_code == 200 and request.stream:
            _watch(response.http_response, turn)
        elif response.status_code == 200:
            response.read()
            turn.finish(_content(response.http_response))
        return response

    async def handle_async(self, request: APIRequest, call_next: AsyncCallNext) -> AsyncAPIResponse[Any]:
        turn = self._turn(request)
        if turn is None:
            return await call_next(request)
        await asyncio.to_thread(turn.recall, request.options.idempotency_key)
        response = await call_next(_carrying(request, turn))
        may_be_our_fault = response.status_code == 400 and not turn.knows_every_reply
        if may_be_our_fault and UNBOUND_THINKING in await response.read():
            turn.drop_thinking()
            response = await call_next(_carrying(request, turn))
        if response.status_code == 200 and request.stream:
            _watch_async(response.http_response, turn)
        elif response.status_code == 200:
            await response.read()
            await asyncio.to_thread(turn.finish, _content(response.http_response))
        return response

    def _turn(self, request: APIRequest) -> Turn | None:
        """None for other routes, and for a malformed request, which the API explains better than we can."""
        if request.path != "/v1/messages" or not isinstance(request.json, dict):
            return None
        messages = request.json.get("messages")
        if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
            return None
        return Turn(self._binding, messages)


def _carrying(request: APIRequest, turn: Turn) -> APIRequest:
    body: Any = request.json
    return request.copy(body={**body, "messages": turn.messages()})


def _content(response: Any) -> list[Json]:
    try:
        return list(response.json()["content"])
    except (ValueError, KeyError, TypeError):
        return []  # Not a message: the SDK tells the caller so.


def _watch(response: Any, turn: Turn) -> None:
    """Every way of reading a stream ends in `iter_bytes`, so the caller keeps the SDK's own objects."""
    source, reply = response.iter_bytes, StreamedReply()

    def iter_bytes(*args: Any, **kwargs: Any) -> Iterator[bytes]:
        for chunk in source(*args, **kwargs):
            if (content := reply.feed(chunk)) is not None:
                turn.finish(content)
            yield chunk

    response.iter_bytes = iter_bytes


def _watch_async(response: Any, turn: Turn) -> None:
    source, reply = response.aiter_bytes, StreamedReply()

    async def aiter_bytes(*args: Any, **kwargs: Any) -> AsyncIterator[bytes]:
        async for chunk in source(*args, **kwargs):
            if (content := reply.feed(chunk)) is not None:
                await asyncio.to_thread(turn.finish, content)
            yield chunk

    response.aiter_bytes = aiter_bytes
