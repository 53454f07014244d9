"""Telling readers that something derived from a memory has changed."""

from collections.abc import Iterable

from memory import spaces
from memory.models.memories import Memory, State


def touch(space_id: int, memory_ids: Iterable[int]) -> list[int]:
    """Inside a transaction: take the space's lock and mark these as changed. Returns those that are not erased."""
    locked = spaces.lock(space_id)
    found = Memory.objects.filter(id__in=list(memory_ids)).exclude(state=State.ERASED)
    ids = [memory_id for memory_id, owner in found.values_list("id", "space_id") if owner == space_id]
    if ids:
        Memory.objects.filter(id__in=ids).update(changed=spaces.next_generation(locked))
    return ids
