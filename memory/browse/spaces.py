"""Spaces, as the console lists and picks them."""

import difflib
from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from memory.browse.memories import holding
from memory.errors import NotFound
from memory.models.conversations import Conversation
from memory.models.graph import Entity
from memory.models.memories import Kind, Memory, in_force
from memory.models.spaces import Space, SpaceSetting

NAMES_COMPARED = 2_000


@dataclass(frozen=True)
class Size:
    """The current memories of each kind."""

    space: Space
    kinds: dict[str, int]
    conversations: int

    @property
    def memories(self) -> int:
        return sum(self.kinds.values())


@dataclass(frozen=True)
class Totals:
    spaces: int
    memories: int


def named(name: str) -> Space | None:
    # PostgreSQL refuses a NUL even in a comparison.
    return Space.objects.filter(name=name).first() if name and "\0" not in name else None


def by_id(space_id: int) -> Space:
    if space := Space.objects.filter(id=space_id).first():
        return space
    raise NotFound(f"There is no space {space_id}.")


def of_entity(entity_id: int) -> Space | None:
    return Space.objects.filter(id__in=Entity.objects.filter(id=entity_id).values("space_id")).first()


def busiest() -> Space | None:
    return matching("").first()


def matching(search: str) -> QuerySet[Space]:
    """Most often changed first."""
    return Space.objects.filter(holding("name", search)).order_by("-generation", "name")


def named_like(name: str) -> list[str]:
    """The spaces that a mistyped name may have meant."""
    names = list(matching("").values_list("name", flat=True)[:NAMES_COMPARED])
    return difflib.get_close_matches(name, names, n=3, cutoff=0.5)


def sizes(spaces: list[Space]) -> list[Size]:
    kinds: dict[int, Counter[str]] = defaultdict(Counter)
    current = Memory.objects.filter(in_force(), space__in=spaces)
    for space_id, kind, count in current.values_list("space_id", "kind").annotate(Count("id")):
        kinds[space_id][kind] = count
    held = Conversation.objects.filter(space__in=spaces, erased=False)
    conversations = dict(held.values_list("space_id").annotate(Count("id")))
    return [
        Size(space, {kind: kinds[space.id][kind] for kind in Kind.values}, conversations.get(space.id, 0))
        for space in spaces
    ]


def totals() -> Totals:
    return Totals(Space.objects.count(), Memory.objects.filter(in_force(), space__erased=False).count())


def setting_rows() -> QuerySet[SpaceSetting]:
    return SpaceSetting.objects.exclude(quotes=None, daily_ceiling=None, message_days=None).order_by("prefix")
