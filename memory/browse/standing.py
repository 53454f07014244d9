"""A space's standing memories, as the console lists them."""

from dataclasses import replace

from django.db.models import Q, QuerySet

from memory.browse.memories import saying
from memory.models import Memory, Space, in_force
from memory.predicates.standing import FOLLOWED, Standing
from memory.recall import profiles
from memory.recall.packing.pack import pack
from memory.recall.request import RecallRequest
from memory.recall.search import search

GROUPS = {
    "followed": Q(pinned=True) | Q(standing__in=FOLLOWED),
    "lasting": Q(pinned=False, standing=Standing.LASTING),
    "dismissed": Q(pinned=False, standing=Standing.DISMISSED),
}


def matching(space: Space, group: str, words: str = "") -> QuerySet[Memory]:
    """Pins first, then the latest."""
    found = Memory.objects.filter(in_force(), GROUPS[group], saying(words, speaker="speaker"), space=space)
    return found.select_related("conversation").order_by("-pinned", "-at", "-id")


def pins_always_given(space: Space) -> set[int]:
    """Those that a `live` turn gets whole, although it has nothing to do with them."""
    profile = replace(profiles.LIVE, timeout=profiles.ANSWER.timeout)
    packed = pack(profile, search(profile, RecallRequest(space.name)))
    return {each.memory.id for each in packed.candidates if each.packed and each.whole}
