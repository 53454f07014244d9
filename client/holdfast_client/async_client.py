"""The client for asyncio."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from copy import copy
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from holdfast_client import async_transport
from holdfast_client.async_transport import Connection
from holdfast_client.calls import Call, Calls
from holdfast_client.client import Holdfast
from holdfast_client.pool import Pool
from holdfast_client.replies import Filter, Memory

P = ParamSpec("P")
T = TypeVar("T")


def _sending(
    build: Callable[Concatenate[Calls, P], Call[T]],
) -> Callable[Concatenate["AsyncHoldfast", P], Coroutine[Any, Any, T]]:
    @wraps(build)
    async def method(self: "AsyncHoldfast", /, *args: P.args, **kwargs: P.kwargs) -> T:
        options = self.blocking
        call = build(Calls(options.lane), *args, **kwargs)
        return await async_transport.send(
            self._pool, options._locate(), call, options.timeout, options.retries
        )

    return method


class AsyncHoldfast:
    """`Holdfast`, with methods to await. Use it in `async with`, or call `aclose`, to close its connections."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        lane: str = "python",
        timeout: float = 30.0,
        retries: int = 3,
    ) -> None:
        self.blocking = Holdfast(url, token, lane=lane, timeout=timeout, retries=retries)
        """The synchronous client of the same server, with the same options."""
        self._pool = Pool(Connection.is_open, Connection.close)

    @property
    def url(self) -> str:
        return self.blocking.url

    def with_options(
        self, *, lane: str | None = None, timeout: float | None = None, retries: int | None = None
    ) -> Self:
        """A client on the same connections with another lane, timeout or number of retries."""
        other = copy(self)
        other.blocking = self.blocking.with_options(lane=lane, timeout=timeout, retries=retries)
        return other

    capture = _sending(Calls.capture)
    remember = _sending(Calls.remember)
    recall = _sending(Calls.recall)
    feedback = _sending(Calls.feedback)
    flush = _sending(Calls.flush)
    memory = _sending(Calls.memory)
    forget = _sending(Calls.forget)
    about = _sending(Calls.about)
    forget_many = _sending(Calls.forget_many)
    restore = _sending(Calls.restore)
    messages = _sending(Calls.messages)
    reset = _sending(Calls.reset)
    report_missed_turn = _sending(Calls.report_missed_turn)
    request = _sending(Calls.request)
    _page = _sending(Calls.page)

    async def memories(
        self, space: str, *, filter: Filter | None = None, slot: str | None = None
    ) -> AsyncIterator[Memory]:
        """Every current memory of a space, fetched a page at a time."""
        cursor = None
        while True:
            memories, cursor = await self._page(space, filter, slot, cursor)
            for memory in memories:
                yield memory
            if cursor is None:
                return

    def download(self, path: str, *, params: Mapping[str, Any] | None = None) -> AsyncIterator[bytes]:
        """GET a route and yield its reply in chunks. A reply that is cut short raises `Unreachable`."""
        call = Calls(self.blocking.lane).request("GET", path, params=params)
        return async_transport.stream(self.blocking._locate(), call, self.blocking.timeout)

    async def aclose(self) -> None:
        """Close the idle connections. A later call opens a new one."""
        self._pool.close()
        await asyncio.sleep(0)  # The loop closes them on its next round.

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()
