"""Conversations, as the console lists them."""

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Substr

from memory.access import conversations_for
from memory.browse.memories import holding, saying
from memory.browse.turns import MOST_LANES
from memory.models import Conversation, Message, Space, TurnReceipt

PREVIEW = 20_000


def matching(space: Space, search: str, lane: str) -> QuerySet[Conversation]:
    """Latest first. Each has the `preview` and `found_at` position of its first message that matches."""
    said = Message.objects.filter(saying(search, speaker="name"), conversation=OuterRef("id")).exclude(
        text=""
    )
    first = said.order_by("position")[:1]
    found = in_lane(space, lane)
    if search:
        found = found.filter(holding("name", search) | holding("title", search) | Exists(said))
    return found.order_by("-last_at", "-id").annotate(
        preview=Substr(Subquery(first.values("text")), 1, PREVIEW),
        found_at=Subquery(first.values("position")),
    )


def in_lane(space: Space, lane: str) -> QuerySet[Conversation]:
    """All of them, if no lane is named."""
    return conversations_for(space).filter(lane=lane) if lane else conversations_for(space)


def lanes(space: Space) -> list[str]:
    return list(
        conversations_for(space).order_by("lane").values_list("lane", flat=True).distinct()[:MOST_LANES]
    )


def latest_turns(conversation: Conversation, limit: int = 8) -> list[TurnReceipt]:
    own = TurnReceipt.objects.filter(conversation=conversation.name, space=conversation.space.name)
    return list(own.defer("detail").order_by("-id")[:limit])
