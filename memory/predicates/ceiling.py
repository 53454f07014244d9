"""The one ceiling on what a space takes in on a day."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from memory.outcomes import Allowed, Deferred

DAILY_CEILING = "daily_ceiling"
# Imports stop here, so that the day's live turns still fit.
BULK_SHARE = 0.8


@dataclass(frozen=True)
class Day:
    """A space's log for one day, in bytes promoted."""

    date: date
    size: int
    ceiling: int

    @property
    def ends_at(self) -> datetime:
        return datetime.combine(self.date + timedelta(days=1), time.min, timezone.get_default_timezone())


def room(day: Day, *, bulk: bool) -> int:
    return max(0, int(day.ceiling * (BULK_SHARE if bulk else 1)) - day.size)


def may_append(day: Day, size: int, *, bulk: bool) -> Allowed | Deferred:
    """Every writer asks here, under the space's lock."""
    if size <= room(day, bulk=bulk):
        return Allowed()
    return Deferred(DAILY_CEILING, until=day.ends_at)
