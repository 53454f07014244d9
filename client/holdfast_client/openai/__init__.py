"""Memory for an `openai` client: recall before each turn, capture after it."""

from collections.abc import Sequence
from typing import TypeVar

import openai

from holdfast_client.openai.seam import attach
from holdfast_client.wrapping.binding import Server, bind

__all__ = ["with_memory"]

Client = TypeVar("Client", bound=openai.OpenAI | openai.AsyncOpenAI)


def with_memory(
    client: Client,
    space: str,
    *,
    conversation: str | None = None,
    also: Sequence[str] = (),
    lane: str = "openai",
    profile: str | None = None,
    deadline: float = 2.0,
    server: Server = None,
) -> Client:
    """A copy of `client` whose Chat Completions and Responses calls have the memory of `space`.

    It is cheap: make one per request. `deadline` is the most seconds that a turn waits for memory. After it
    the call goes on without, and a warning is logged to the `holdfast` logger.
    """
    copied: Client = attach(client, bind(space, conversation, also, lane, profile, deadline, server))
    return copied
