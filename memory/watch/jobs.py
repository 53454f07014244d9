"""The watch's scheduled work. Each job is safe in many workers at once."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from memory.db import writing
from memory.models.watch import Watch
from memory.predicates.due import has_come
from memory.watch import journal, switch

BETWEEN_RUNS = timedelta(hours=6)
AFTER_A_FAULT = timedelta(hours=1)
BEFORE_THE_BRIEF = timedelta(minutes=30)


def run_watches() -> bool:
    """Run the watch that has been due for longest."""
    watch = due_watches().order_by("due_at").first()
    if watch is None:
        return False
    now = timezone.now()
    # Claimed first: a watch that keeps failing comes back in an hour, and does not hold up the others.
    if _move_due(watch, now + AFTER_A_FAULT) and watch.questions.exists():
        run = journal.run(watch, by="schedule")
        if not run.model_fault:
            _move_due(watch, min(now + BETWEEN_RUNS, _next_morning_run(now)))
    return due_watches().exists()


def due_watches() -> QuerySet[Watch]:
    return switch.switched_on().filter(has_come("due_at", timezone.now(), BETWEEN_RUNS))


def _move_due(watch: Watch, moment: datetime) -> bool:
    """False if someone moved it meanwhile: another worker, or an operator who added a question."""
    with writing():
        moved = Watch.objects.filter(id=watch.id, due_at=watch.due_at).update(due_at=moment)
    watch.due_at = moment
    return bool(moved)


def _next_morning_run(now: datetime) -> datetime:
    brief_at = timezone.localtime(now).replace(hour=settings.HOLDFAST.brief_hour, minute=0, second=0)
    times = (brief_at.replace(microsecond=0) - BEFORE_THE_BRIEF + timedelta(days=days) for days in range(3))
    return next(moment for moment in times if moment > now)
