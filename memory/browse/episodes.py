"""A space's episodes in time, and what was said around a memory."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from memory.browse.memories import holding
from memory.models import Kind, Memory, Space


@dataclass(frozen=True)
class Surroundings:
    quotes: list[Memory]
    # The ids of the next quotes on either side, to read on from.
    earlier: int | None
    later: int | None


def timeline(
    space: Space, since: datetime | None = None, until: datetime | None = None, search: str = ""
) -> QuerySet[Memory]:
    """Latest first. A conversation counts for every day between its first message and its last."""
    found = Memory.objects.in_force().filter(holding("text", search), space=space, kind=Kind.EPISODE)
    if since:
        found = found.filter(at__gte=since)
    if until:
        found = found.filter(first_at__lte=until)
    return found.select_related("space", "conversation").order_by("-at", "-id")


def around(memory: Memory, count: int) -> Surroundings:
    """So many quotes before it and after it. An episode stands at its conversation's end, a fact at its source."""
    source = memory.sources.exclude(message=None).select_related("message").order_by("at").last()
    message = memory.message or (source.message if source else None)
    conversation = message.conversation if message else memory.conversation
    if conversation is None:
        return Surroundings([], None, None)
    position = message.position if message else conversation.message_count
    # Quotes and not messages: what was retired stays out, and so does what tools printed.
    quotes = Memory.objects.in_force().filter(conversation=conversation, kind=Kind.QUOTE)
    quotes = quotes.select_related("space", "conversation")
    earlier = Q(position__lt=position) | Q(position=position, part__lt=memory.part)
    before = list(quotes.filter(earlier).order_by("-position", "-part")[: count + 1])
    after = list(quotes.exclude(earlier).order_by("position", "part")[: count + 2])
    return Surroundings(
        [*reversed(before[:count]), *after[: count + 1]],
        earlier=before[-1].id if len(before) > count else None,
        later=after[-1].id if len(after) > count + 1 else None,
    )
