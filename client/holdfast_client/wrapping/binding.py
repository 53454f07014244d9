"""Where a wrapper recalls and captures, and how it does so from a coroutine."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from holdfast_client.async_client import AsyncHoldfast
from holdfast_client.client import Holdfast

Server = Holdfast | AsyncHoldfast | None

T = TypeVar("T")


class Binding(NamedTuple):
    api: Holdfast
    space: str
    conversation: str | None
    also: tuple[str, ...]
    profile: str | None


def bind(
    space: str,
    conversation: str | None,
    also: Sequence[str],
    lane: str,
    profile: str | None,
    deadline: float,
    server: Server,
) -> Binding:
    if not space:
        raise ValueError("space must not be empty.")
    # Always the synchronous client: writes that wait are sent at exit, when no event loop is left.
    api = server.blocking if isinstance(server, AsyncHoldfast) else server or Holdfast()
    beside = (also,) if isinstance(also, str) else tuple(also)
    return Binding(
        api.with_options(lane=lane, timeout=deadline, retries=0), space, conversation, beside, profile
    )


async def in_thread(work: Callable[..., T], *args: Any) -> T:
    """In a thread of its own. In the loop's few, turns would queue past their deadline behind a silent server."""
    executor = ThreadPoolExecutor(1, "holdfast-turn")
    try:
        return await asyncio.get_running_loop().run_in_executor(executor, work, *args)
    finally:
        executor.shutdown(wait=False)
