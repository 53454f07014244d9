"""Memory for an `anthropic` client: recall before each turn, capture after it."""

from typing import TypeVar

import anthropic

from holdfast_client.anthropic.memory_tool import AsyncMemoryTool, MemoryTool
from holdfast_client.anthropic.middleware import MemoryMiddleware
from holdfast_client.wrapping.binding import Server, bind

__all__ = ["AsyncMemoryTool", "MemoryTool", "with_memory"]

Client = TypeVar("Client", bound=anthropic.Anthropic | anthropic.AsyncAnthropic)


def with_memory(
    client: Client,
    space: str,
    *,
    conversation: str | None = None,
    also: list[str] | tuple[str, ...] = (),
    lane: str = "anthropic",
    profile: str | None = None,
    deadline: float = 2.0,
    server: Server = None,
) -> Client:
    """A copy of `client` whose Messages calls have the memory of `space`. It is cheap: make one per request.

    `deadline` is the most seconds that a turn waits for memory. After it the call goes on without, and a
    warning is logged to the `holdfast` logger.
    """
    middleware = MemoryMiddleware(bind(space, conversation, also, lane, profile, deadline, server))
    # Wrapping again moves the client to the new space: one user's turn must never reach two spaces.
    others = [entry for entry in client.middleware if not isinstance(entry, MemoryMiddleware)]
    return client.with_options(middleware=[middleware, *others])  # type: ignore[return-value]
