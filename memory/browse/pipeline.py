"""What waits in the pipeline, what it refused, and how full the daily logs are."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone

from memory.access import Grant, Scope, within
from memory.models import DailyLog, InboxEntry, Purge, Refusal, Space
from memory.predicates.scope import under
from memory.spaces import settings_of

MOST_GROUPS = 20


@dataclass(frozen=True)
class Waiting:
    """Entries that share a space, a priority and a cause. Those without one wait for the next flush."""

    space: str
    bulk: bool
    cause: str
    count: int
    oldest: datetime
    until: datetime | None


@dataclass(frozen=True)
class Inbox:
    ready: int
    deferred: int
    purges: int
    groups: list[Waiting]

    @property
    def total(self) -> int:
        return self.ready + self.deferred


@dataclass(frozen=True)
class Refusals:
    causes: list[tuple[str, int]]
    latest: list[Refusal]

    @property
    def total(self) -> int:
        return sum(count for _, count in self.causes)


@dataclass(frozen=True)
class LogDay:
    day: date
    by_writer: dict[str, int]
    ceiling: int

    @property
    def size(self) -> int:
        return sum(self.by_writer.values())

    @property
    def share(self) -> float:
        return self.size / self.ceiling


def inbox(scope: Scope) -> Inbox:
    owed = InboxEntry.objects.filter(within(scope), done_at=None)
    grouped = owed.values_list("space__name", "bulk", "cause").annotate(
        count=Count("id"), oldest=Min("created_at"), until=Min("deferred_until")
    )
    groups = [Waiting(*row) for row in grouped.order_by("oldest")]
    purged = Q(space_id=scope.id) if isinstance(scope, Space) else under(scope.prefix, "space_name")
    return Inbox(
        ready=sum(group.count for group in groups if not group.cause),
        deferred=sum(group.count for group in groups if group.cause),
        purges=Purge.objects.filter(purged).count(),
        groups=groups[:MOST_GROUPS],
    )


def refusals(scope: Scope, days: int, limit: int) -> Refusals:
    recent = Refusal.objects.filter(within(scope), created_at__gte=timezone.now() - timedelta(days=days))
    causes = recent.values_list("cause").annotate(count=Count("id")).order_by("-count", "cause")
    return Refusals(
        list(causes), list(recent.select_related("message__conversation").order_by("-created_at")[:limit])
    )


def last_days(count: int) -> list[date]:
    """Oldest first, ending today."""
    today = timezone.localdate()
    return [today - timedelta(days=back) for back in reversed(range(count))]


def daily_log(space: Space, days: int) -> list[LogDay]:
    dates = last_days(days)
    sizes: dict[date, dict[str, int]] = defaultdict(dict)
    ceilings: dict[date, int] = {}
    for row in DailyLog.objects.filter(space=space, day__gte=dates[0]):
        sizes[row.day][row.writer] = row.size
        ceilings[row.day] = max(row.ceiling, ceilings.get(row.day, 0))
    # Past days keep the ceiling that they had; today goes by the one in force.
    ceilings[dates[-1]] = in_force = settings_of(space.name).daily_ceiling
    return [LogDay(day, sizes[day], ceilings.get(day, in_force)) for day in dates]


def fullest_space(grant: Grant, days: int) -> Space | None:
    """The space with the largest day's log in that time."""
    logs = DailyLog.objects.filter(within(grant), day__gte=last_days(days)[0]).values_list("space_id", "day")
    fullest = logs.annotate(total=Sum("size")).order_by("-total").first()
    return Space.objects.filter(id=fullest[0]).first() if fullest else None
