"""What each space learned and revised on one day, by id: the words are looked up when a brief is read."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Count
from django.utils import timezone

from memory.models import Action, Event, Kind, Memory, State
from memory.predicates.scope import under

EXAMPLES = 5
SPACES_WITH_EXAMPLES = 20


@dataclass(frozen=True)
class Revision:
    old: int
    new: int


@dataclass(frozen=True)
class Learned:
    space: str
    notes: int
    facts: int
    quotes: int
    revised: int
    examples: list[int]
    revisions: list[Revision]


def learned_on(day: date, prefix: str = "") -> list[Learned]:
    """Busiest space first."""
    start, end = (_midnight(day + timedelta(days=offset)) for offset in (0, 1))
    stored = Memory.objects.filter(under(prefix, "space__name"), recorded_at__gte=start, recorded_at__lt=end)
    stored = stored.filter(space__erased=False).exclude(state=State.ERASED)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for space, kind, number in stored.values_list("space__name", "kind").annotate(Count("id")).order_by():
        counts[space][kind] = number
    revisions = _revisions(start, end, prefix)

    spaces = sorted({*counts, *revisions}, key=lambda space: (-counts[space].total(), space))
    fresh = stored.filter(state=State.CURRENT, replaces=None).statements()
    fresh_ids = fresh.order_by("-pinned", "-at", "-id").values_list("id", flat=True)
    return [
        Learned(
            space,
            notes=counts[space][Kind.NOTE],
            facts=counts[space][Kind.FACT],
            quotes=counts[space][Kind.QUOTE],
            revised=len(revisions[space]),
            examples=list(fresh_ids.filter(space__name=space)[:EXAMPLES])
            if rank < SPACES_WITH_EXAMPLES
            else [],
            revisions=revisions[space][:EXAMPLES] if rank < SPACES_WITH_EXAMPLES else [],
        )
        for rank, space in enumerate(spaces)
    ]


def texts_of(learned: list[Learned]) -> dict[int, str]:
    """Erased memories are left out."""
    ids = [memory for each in learned for memory in each.examples]
    ids += [memory for each in learned for pair in each.revisions for memory in (pair.old, pair.new)]
    readable = Memory.objects.filter(id__in=ids, space__erased=False).exclude(state=State.ERASED)
    return dict(readable.values_list("id", "text"))


def _revisions(start: datetime, end: datetime, prefix: str) -> dict[str, list[Revision]]:
    events = Event.objects.filter(action=Action.REVISED, at__gte=start, at__lt=end)
    revised = Memory.objects.filter(under(prefix, "space__name"), id__in=events.values("memory_id"))
    revised = revised.filter(space__erased=False, replaced_by__isnull=False).order_by("-ended_at", "-id")
    by_space: dict[str, list[Revision]] = defaultdict(list)
    for space, old, new in revised.values_list("space__name", "id", "replaced_by"):
        by_space[space].append(Revision(old, new))
    return by_space


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_default_timezone())
