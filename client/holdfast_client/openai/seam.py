"""Puts a turn around the client's `post`, which `create`, `parse`, `stream` and the raw forms all call."""

from functools import partial
from typing import Any

import openai

from holdfast_client.openai.turns import OpenAiTurn, turn_for
from holdfast_client.wrapping.binding import Binding, in_thread
from holdfast_client.wrapping.streams import json_object, watch


def attach(client: Any, binding: Binding, **options: Any) -> Any:
    """A copy with memory. The SDK has no middleware, so the copy's own methods are replaced."""
    # By its class, which knows nothing of an earlier wrapping: one user's turn must never reach two spaces.
    copied = type(client).copy(client, **options)
    post = _post_async if isinstance(client, openai.AsyncOpenAI) else _post
    copied.post = partial(post, copied.post, binding)
    copied.copy = copied.with_options = partial(attach, copied, binding)
    return copied


def _post(post: Any, binding: Binding, path: str, **request: Any) -> Any:
    turn = turn_for(binding, path, request.get("body"))
    if turn is None:
        return post(path, **request)
    turn.recall()
    result = post(path, **request | {"body": turn.body()})
    if request.get("stream"):
        _watch(result, turn)
    elif isinstance(result, openai.BaseModel):
        turn.take(result.to_dict(mode="json", warnings=False))
    elif hasattr(result, "http_response"):
        turn.take(json_object(result.http_response.read()) or {})
    return result


async def _post_async(post: Any, binding: Binding, path: str, **request: Any) -> Any:
    turn = turn_for(binding, path, request.get("body"))
    if turn is None:
        return await post(path, **request)
    await in_thread(turn.recall)
    result = await post(path, **request | {"body": turn.body()})
    if request.get("stream"):
        _watch(result, turn)
    elif isinstance(result, openai.BaseModel):
        await in_thread(turn.take, result.to_dict(mode="json", warnings=False))
    elif hasattr(result, "http_response"):
        await in_thread(turn.take, json_object(await result.http_response.aread()) or {})
    return result


def _watch(result: Any, turn: OpenAiTurn) -> None:
    is_stream = isinstance(result, openai.Stream | openai.AsyncStream)
    watch(result.response if is_stream else result.http_response, turn.assembler(), turn.take)
