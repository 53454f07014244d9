"""For the sample, whose past is staged: a turn of last week must not predate what it recalled."""

from django.db.models import F, OuterRef, Subquery

from memory.db import writing
from memory.models.memories import Action, Event, Memory
from memory.models.spaces import Space


def backdate(space: Space, metadata: dict[str, str]) -> None:
    """Makes the memories with this metadata look recorded when they were said, and revised when they ended."""
    memories = Memory.objects.filter(space=space, metadata=metadata)
    own = Memory.objects.filter(id=OuterRef("memory_id"))
    with writing():
        memories.update(recorded_at=F("first_at"))
        for action, moment in ((Action.STORED, "first_at"), (Action.REVISED, "ended_at")):
            events = Event.objects.filter(memory__in=memories.exclude(**{moment: None}), action=action)
            events.update(at=Subquery(own.values(moment)))
