"""Reads the server-sent events of a reply while their bytes pass on to the caller."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from holdfast_client.replies import Json
from holdfast_client.wrapping.binding import in_thread

# Takes each event in turn, and gives the whole reply at the one that ends it.
Assembler = Callable[[Json], Json | None]


class _Events:
    def __init__(self, assemble: Assembler) -> None:
        self._assemble = assemble
        self._unfinished_line = b""
        self._ended = False

    def feed(self, chunk: bytes) -> Json | None:
        """The reply if this chunk ends it. A stream that breaks off never gives one."""
        *lines, self._unfinished_line = (self._unfinished_line + chunk).split(b"\n")
        for line in () if self._ended else lines:
            event = json_object(line.removeprefix(b"data:")) if line.startswith(b"data:") else None
            if event and (reply := self._assemble(event)) is not None:
                self._ended = True
                return reply
        return None


def watch(response: Any, assemble: Assembler, finish: Callable[[Json], None]) -> None:
    """Every way of reading a stream ends in one of these two methods, so the caller keeps the SDK's objects."""
    source, async_source, events = response.iter_bytes, response.aiter_bytes, _Events(assemble)

    def iter_bytes(*args: Any, **kwargs: Any) -> Iterator[bytes]:
        for chunk in source(*args, **kwargs):
            if (reply := events.feed(chunk)) is not None:
                finish(reply)
            yield chunk

    async def aiter_bytes(*args: Any, **kwargs: Any) -> AsyncIterator[bytes]:
        async for chunk in async_source(*args, **kwargs):
            if (reply := events.feed(chunk)) is not None:
                await in_thread(finish, reply)
            yield chunk

    response.iter_bytes, response.aiter_bytes = iter_bytes, aiter_bytes


def json_object(text: bytes | str) -> Json | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
