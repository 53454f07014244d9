"""How much each space has taken in today."""

from django.db.models import F, Sum
from django.utils import timezone

from memory.models.spaces import DailyLog
from memory.predicates.ceiling import Day
from memory.spaces import settings_of, settings_of_each


def today(space_name: str) -> Day:
    date = timezone.localdate()
    size = DailyLog.objects.filter(space__name=space_name, day=date).aggregate(size=Sum("size"))["size"]
    return Day(date, size or 0, settings_of(space_name).daily_ceiling)


def all_today() -> dict[str, Day]:
    """By name, the spaces that have taken in anything today, the fullest first."""
    date = timezone.localdate()
    logs = DailyLog.objects.filter(day=date, space__erased=False)
    sizes = dict(logs.values_list("space__name").annotate(total=Sum("size")))
    days = {name: Day(date, sizes[name], own.daily_ceiling) for name, own in settings_of_each(sizes).items()}
    return dict(sorted(days.items(), key=lambda item: -item[1].size / item[1].ceiling))


def append(space_id: int, day: Day, writer: str, size: int, entries: int) -> None:
    """Under the space's lock, once `may_append` has allowed it."""
    log = DailyLog.objects.filter(space_id=space_id, day=day.date, writer=writer)
    if not log.update(size=F("size") + size, entries=F("entries") + entries, ceiling=day.ceiling):
        DailyLog.objects.create(
            space_id=space_id, day=day.date, writer=writer, size=size, entries=entries, ceiling=day.ceiling
        )
