"""Spaces, as the console lists and picks them."""

import difflib
from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from memory.access import Grant, memories_for, spaces_for
from memory.browse.memories import holding
from memory.models import Conversation, Kind, Memory, Space, SpaceSetting, in_force
from memory.predicates.scope import under

NAMES_COMPARED = 2_000


@dataclass(frozen=True)
class Size:
    """The current memories of each kind."""

    space: Space
    kinds: dict[str, int]
    conversations: int
    episodes: int

    @property
    def memories(self) -> int:
        return sum(self.kinds.values())


@dataclass(frozen=True)
class Totals:
    spaces: int
    memories: int


def matching(grant: Grant, search: str = "") -> QuerySet[Space]:
    """Most often changed first."""
    return spaces_for(grant).filter(holding("name", search)).order_by("-generation", "name")


def named_like(grant: Grant, name: str) -> list[str]:
    """The spaces that a mistyped name may have meant."""
    names = list(matching(grant).values_list("name", flat=True)[:NAMES_COMPARED])
    return difflib.get_close_matches(name, names, n=3, cutoff=0.5)


def sizes(spaces: list[Space]) -> list[Size]:
    kinds: dict[int, Counter[str]] = defaultdict(Counter)
    current = Memory.objects.filter(in_force(), space__in=spaces)
    for space_id, kind, count in current.values_list("space_id", "kind").annotate(Count("id")):
        kinds[space_id][kind] = count
    held = Conversation.objects.filter(space__in=spaces, erased=False)
    conversations = dict(held.values_list("space_id").annotate(Count("id")))
    return [
        Size(
            space,
            {kind: kinds[space.id][kind] for kind in Kind.values if kind != Kind.EPISODE},
            conversations.get(space.id, 0),
            kinds[space.id][Kind.EPISODE],
        )
        for space in spaces
    ]


def totals(grant: Grant) -> Totals:
    return Totals(
        spaces_for(grant).count(), memories_for(grant).filter(in_force()).exclude(kind=Kind.EPISODE).count()
    )


def setting_rows(grant: Grant) -> QuerySet[SpaceSetting]:
    covered = SpaceSetting.objects.filter(under(grant.prefix, "prefix"))
    return covered.exclude(quotes=None, daily_ceiling=None, message_days=None).order_by("prefix")
