"""Memories, as the console lists them."""

import re
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from memory.access import Grant, memories_for
from memory.models import Kind, Memory, Space, State, in_force

SHOWN = ("current", "pinned", "revised", "retired", "expired")
MOST_CATEGORIES = 200
STORED_LATELY = 500

MOST_WORDS = 8


def matching(space: Space, search: str, kind: str, category: str, show: str) -> QuerySet[Memory]:
    """Latest first. `show` is one of `SHOWN`."""
    states = {
        "current": in_force(),
        "pinned": in_force() & Q(pinned=True),
        "expired": Q(state=State.CURRENT) & ~in_force(),
    }
    found = Memory.objects.filter(states.get(show, Q(state=show)), holding("text", search), space=space)
    found = found.filter(kind=kind) if kind else found.said()
    if category:
        found = found.filter(category=category)
    return found.order_by("-at", "-id")


def categories(space: Space) -> list[str]:
    statements = Memory.objects.filter(space=space).statements().exclude(category="")
    return list(
        statements.order_by("category").values_list("category", flat=True).distinct()[:MOST_CATEGORIES]
    )


def latest(grant: Grant, limit: int) -> list[Memory]:
    """The last said among those stored lately. No index orders all spaces by time."""
    lately = (
        memories_for(grant)
        .filter(in_force())
        .exclude(kind=Kind.EPISODE)
        .order_by("-id")
        .values_list("at", "id")[:STORED_LATELY]
    )
    return in_order(grant, [memory_id for _, memory_id in sorted(lately, reverse=True)[:limit]])


def in_order(grant: Grant, ids: Sequence[int]) -> list[Memory]:
    found = memories_for(grant).in_bulk(ids)
    return [found[memory_id] for memory_id in ids if memory_id in found]


def look_up(grant: Grant, search: str, first_in: str, limit: int) -> list[Memory]:
    """By `#id` or by words, in any state. Other spaces are tried if the named one has no match."""
    if not search:
        return []
    everywhere = memories_for(grant).order_by("-id")
    if search.startswith("#") and search[1:].isdecimal():
        return list(everywhere.filter(id=int(search[1:])))
    found = everywhere.filter(holding("text", search)).exclude(state=State.ERASED)
    return list(found.filter(space__name=first_in)[:limit]) or list(found[:limit])


def holding(field: str, search: str) -> Q:
    found = Q()
    for word in search.split()[:MOST_WORDS]:
        # SQLite's LIKE ignores case in ASCII only.
        found &= Q(
            **{f"{field}__icontains": word} if word.isascii() else {f"{field}__iregex": re.escape(word)}
        )
    return found
