"""The one ceiling on what a space takes in on a day, and the limit that follows from it on what is captured."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from memory.errors import PastDailyLimit
from memory.outcomes import Allowed, Deferred

DAILY_CEILING = "daily_ceiling"
# Imports stop here, so that the day's live turns still fit.
BULK_SHARE = 0.8
# Messages are stored whole, with their tool results, and also while the ceiling holds their quotes back.
CAPTURED_PER_CEILING = 16
CAPTURED_UNDER_ANY_CEILING = 8 * 2**20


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


def check_captured(size_today: int, ceiling: Callable[[], int]) -> None:
    """`size_today` is in bytes, with the messages at hand. Most days are too small to look the ceiling up."""
    if size_today > CAPTURED_UNDER_ANY_CEILING and size_today > CAPTURED_PER_CEILING * ceiling():
        most = max(CAPTURED_UNDER_ANY_CEILING, CAPTURED_PER_CEILING * ceiling())
        raise PastDailyLimit(
            f"This space may capture {most:,} bytes a day, and this request would pass that, so none of it was "
            "stored. The limit rises with the space's daily ceiling."
        )
