"""The words of memories, read in pieces small enough for any database's limit on parameters."""

from django.db.models.functions import Left

from memory.atlas.geometry import Ints
from memory.atlas.words import LONGEST_TEXT
from memory.models.memories import Memory
from memory.models.spaces import Space

_AT_ONCE = 900


def texts_of(ids: Ints) -> list[str]:
    """In the order of the ids. A memory that has gone meanwhile has no words."""
    found: dict[int, str] = {}
    for start in range(0, len(ids), _AT_ONCE):
        some = Memory.objects.filter(id__in=ids[start : start + _AT_ONCE].tolist())
        found.update(some.values_list("id", Left("text", LONGEST_TEXT)))
    return [found.get(memory_id, "") for memory_id in ids.tolist()]


def speakers_of(space: Space, ids: Ints) -> list[str]:
    """In the order of the ids. Notes and facts have none."""
    found = dict(Memory.objects.filter(space=space).exclude(speaker="").values_list("id", "speaker"))
    return [found.get(memory_id, "") for memory_id in ids.tolist()]
