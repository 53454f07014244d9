"""`GET conversations/{name}/messages`: a stored conversation, ready to send again."""

from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema

from console.api.base import grant_of
from memory.access import find_conversation
from memory.extraction.rehydrate import rehydrate

router = Router(tags=["conversations"])


class Rehydrated(Schema):
    messages: list[dict[str, Any]]


@router.get("conversations/{path:name}/messages", response=Rehydrated)
def messages(request: HttpRequest, name: str, space: str, budget: int | None = None) -> dict[str, Any]:
    """The conversation as the Anthropic Messages API takes it, within `budget` characters (200 or more)."""
    return {"messages": rehydrate(find_conversation(grant_of(request), space, name), budget)}
