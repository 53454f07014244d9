"""Memories, as the console lists them."""

import re
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from memory.access import Grant, memories_for
from memory.graph.names import LINK
from memory.models import Kind, Memory, Space, State, in_force

SHOWN = ("current", "pinned", "revised", "retired", "expired")
MOST_CATEGORIES = 200
STORED_LATELY = 500

MOST_WORDS = 8
# Digits, and the letters of the Latin, Greek and Cyrillic scripts.
_IN_A_WORD = "[0-9A-Za-zÀ-ÖØ-öø-ԯ]"


def matching(space: Space, search: str, kind: str, category: str, show: str) -> QuerySet[Memory]:
    """Latest first. `show` is one of `SHOWN`."""
    states = {
        "current": in_force(),
        "pinned": in_force() & Q(pinned=True),
        "expired": Q(state=State.CURRENT) & ~in_force(),
    }
    found = Memory.objects.filter(
        states.get(show, Q(state=show)), saying(search, speaker="speaker"), space=space
    )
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
    found = everywhere.filter(saying(search, speaker="speaker")).exclude(state=State.ERASED)
    return list(found.filter(space__name=first_in)[:limit]) or list(found[:limit])


def holding(field: str, search: str) -> Q:
    """For names: each word of the search stands anywhere in it."""
    found = Q()
    for word in search.split()[:MOST_WORDS]:
        # SQLite's LIKE ignores case in ASCII only.
        found &= Q(
            **{f"{field}__icontains": word} if word.isascii() else {f"{field}__iregex": re.escape(word)}
        )
    return found


def saying(search: str, field: str = "text", speaker: str = "") -> Q:
    """For texts: each word of the search stands whole in the text, or in the name of its `speaker`."""
    found = Q()
    for word in search.split()[:MOST_WORDS]:
        anywhere = Q()
        for name in filter(None, (field, speaker)):
            # The cheap test goes first: SQLite calls Python for each row that a pattern is tried on.
            anywhere |= holding(name, word) & Q(**{f"{name}__iregex": whole_word(word)})
        found &= anywhere
    return found


def whole_word(word: str) -> str:
    """A pattern for Python and PostgreSQL alike. Scripts without case, such as Chinese, mark no word's end."""

    def has_edge(character: str) -> bool:
        return character.isdigit() or character.lower() != character.upper()

    before, after = f"(?<!{_IN_A_WORD})" * has_edge(word[0]), f"(?!{_IN_A_WORD})" * has_edge(word[-1])
    return before + re.escape(word) + after


def readable(text: str) -> str:
    """With each `[[target|label]]` as the words that it shows."""
    return LINK.sub(lambda link: link[0][2:-2].partition("|")[2] or link[1], text)
