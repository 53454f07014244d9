"""Which memories are shown. The map and its table both ask here."""

from dataclasses import dataclass
from datetime import date, datetime, time

from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.models.memories import Memory, State, in_force
from memory.models.spaces import Space


@dataclass(frozen=True)
class Filters:
    kind: str = ""
    lane: str = ""
    category: str = ""
    # Whole days in the installation's time zone, both included.
    since: date | None = None
    until: date | None = None
    # "" for the memories in force, "pinned" for some of those, "ended" for the others, or "all".
    state: str = ""

    def apply(self, space: Space) -> QuerySet[Memory]:
        states = {"": in_force(), "pinned": in_force() & Q(pinned=True), "ended": ~in_force(), "all": Q()}
        exact = {"kind": self.kind, "lane": self.lane, "category": self.category}
        bounds = {"at__gte": self.earliest, "at__lte": self.latest}
        given = {field: value for field, value in (exact | bounds).items() if value}
        return Memory.objects.filter(states[self.state], space=space, **given).exclude(state=State.ERASED)

    @property
    def earliest(self) -> datetime | None:
        return timezone.make_aware(datetime.combine(self.since, time.min)) if self.since else None

    @property
    def latest(self) -> datetime | None:
        return timezone.make_aware(datetime.combine(self.until, time.max)) if self.until else None


def lanes_and_categories(space: Space) -> tuple[list[str], list[str]]:
    """The values that there are to filter by."""
    pairs = list(Filters(state="all").apply(space).values_list("lane", "category").distinct())
    return sorted({lane for lane, _ in pairs} - {""}), sorted({category for _, category in pairs} - {""})
