"""A stored conversation as a list that the Anthropic Messages API accepts."""

from typing import Any

from memory.errors import Invalid
from memory.extraction.fitting import MIN_BUDGET, fit
from memory.extraction.turns import Turn, clean_turn
from memory.models.conversations import Conversation

__all__ = ["MIN_BUDGET", "rehydrate", "turns_of"]


def rehydrate(conversation: Conversation, budget: int | None = None) -> list[dict[str, Any]]:
    """The budget is in characters, and counts the whole list as JSON."""
    if budget is not None and budget < MIN_BUDGET:
        raise Invalid("budget", f"must be at least {MIN_BUDGET} characters")
    return fit(turns_of(conversation), budget)


def turns_of(conversation: Conversation) -> list[Turn]:
    messages = conversation.messages.filter(erased=False).order_by("position")
    return [turn for message in messages if (turn := clean_turn(message.role, message.content))]
