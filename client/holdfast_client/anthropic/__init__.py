"""Memory for an `anthropic` client: recall before each turn, capture after it."""

from typing import TypeVar

import anthropic

from holdfast_client.anthropic.middleware import MemoryMiddleware
from holdfast_client.anthropic.turns import Binding
from holdfast_client.client import Holdfast

__all__ = ["with_memory"]

Client = TypeVar("Client", bound=anthropic.Anthropic | anthropic.AsyncAnthropic)


def with_memory(
    client: Client,
    space: str,
    *,
    conversation: str | None = None,
    also: list[str] | tuple[str, ...] = (),
    lane: str = "anthropic",
    profile: str = "live",
    deadline: float = 2.0,
    server: Holdfast | None = None,
) -> Client:
    """A copy of `client` whose Messages calls have the memory of `space`. It is cheap: make one per request.

    `deadline` is the most seconds that a turn waits for memory. After it the call goes on without, and a
    warning is logged to the `holdfast` logger.
    """
    if not space:
        raise ValueError("space must not be empty.")
    api = (server or Holdfast()).with_options(lane=lane, timeout=deadline, retries=0)
    middleware = MemoryMiddleware(Binding(api, space, conversation, tuple(also), profile))
    # Wrapping again moves the client to the new space: one user's turn must never reach two spaces.
    others = [entry for entry in client.middleware if not isinstance(entry, MemoryMiddleware)]
    return client.with_options(middleware=[middleware, *others])  # type: ignore[return-value]
