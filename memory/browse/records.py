"""Reading memories as records: the current ones page by page, and one with its sources and history."""

from typing import Any

from django.db.models import Q

from memory.models import Event, Memory, Source, Space
from memory.predicates.dedup import same_metadata

VERSIONS_SHOWN = 200


def page(
    space: Space, *, size: int, before: int | None, metadata: dict[str, Any], **lookups: Any
) -> tuple[list[Memory], int | None]:
    """Current memories, the last stored first, and the id to go on from. Empty lookups are left out."""
    matching = (
        Memory.objects.in_force()
        .filter(space=space)
        .filter(**{lookup: value for lookup, value in lookups.items() if value})
    )
    if not lookups.get("kind__in"):
        matching = matching.said()
    if before is not None:
        matching = matching.filter(id__lt=before)
    if metadata:
        matching = matching.filter(metadata__has_keys=list(metadata))
    found = []
    # Compared here: the two databases disagree on whether "1" and 1 are the same JSON value.
    rows = matching.select_related("space", "conversation").order_by("-id")
    for memory in rows.iterator(size + 1) if metadata else rows[: size + 1]:
        if same_metadata({key: memory.metadata.get(key) for key in metadata}, metadata):
            found.append(memory)
            if len(found) > size:
                return found[:size], found[size - 1].id
    return found, None


def versions(memory: Memory) -> list[Memory]:
    """The memories that it replaced, itself, and those that replaced it, oldest first."""
    found, edge = {memory.id: memory}, [memory]
    while edge and len(found) < VERSIONS_SHOWN:
        linked = Q(replaced_by__in=edge) | Q(id__in=[version.replaced_by_id for version in edge])
        edge = list(Memory.objects.filter(linked).exclude(id__in=found))
        found |= {version.id: version for version in edge}
    return sorted(found.values(), key=lambda version: (version.first_at, version.id))


def events(memory: Memory) -> list[Event]:
    """What happened to any of its versions, oldest first."""
    return list(Event.objects.filter(memory__in=versions(memory)).select_related("memory").order_by("id"))


def sources(memory: Memory) -> list[Source]:
    """Each occasion on which it was said, oldest first."""
    if message := memory.message:
        return [Source(memory=memory, message=message, writer="capture", lane=message.lane, at=message.at)]
    return list(memory.sources.select_related("message__conversation").order_by("at", "id"))
