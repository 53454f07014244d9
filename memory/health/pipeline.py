"""Findings about the way in: jobs, ceilings and the inbox."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count, QuerySet
from django.utils import timezone

from memory import spaces
from memory.health.finding import PIPELINE_PAGE, Finding, Severity
from memory.intake import inbox
from memory.jobs import GRACE, heartbeats
from memory.models import InboxEntry, Space
from memory.predicates.ceiling import DAILY_CEILING
from memory.predicates.scope import covers, under
from memory.wording import counted

NEARLY_USED = 0.8
LONG_WAIT = timedelta(minutes=10)
START_WORKERS = "Start `holdfast up`, or in a deployment check the Celery workers and beat."


def of_jobs() -> Iterator[Finding]:
    beats = heartbeats()
    if not beats:
        # A server that has just started has had no time to finish a job.
        waited = Space.objects.filter(created_at__lt=timezone.now() - GRACE).exists()
        severity = Severity.PROBLEM if waited else Severity.NOTE
        yield Finding("jobs", severity, "No worker has run a job yet.", START_WORKERS, PIPELINE_PAGE)
    elif stopped := [beat for beat in beats if beat.stopped]:
        since = f"{timezone.localtime(max(beat.finished_at for beat in stopped)):%Y-%m-%d %H:%M}"
        names = ", ".join(beat.name for beat in stopped)
        sentence = f"{counted(len(stopped), 'job has', 'jobs have')} not run since {since}: {names}."
        yield Finding("jobs", Severity.PROBLEM, sentence, START_WORKERS, PIPELINE_PAGE)
    for beat in beats:
        if beat.error and not beat.stopped:
            sentence = f"The job {beat.name} failed on its last run ({beat.error})."
            advice = "The workers' log says where. It is tried again by itself."
            yield Finding(f"job-failed:{beat.name}", Severity.PROBLEM, sentence, advice, PIPELINE_PAGE)


def of_ceilings(prefix: str = "") -> Iterator[Finding]:
    waiting = _deferred(DAILY_CEILING, prefix)
    days = {name: day for name, day in spaces.busy_days().items() if covers(prefix, name)}
    days |= {name: spaces.day_of(name) for name in waiting if name not in days}
    for name, day in days.items():
        if name not in waiting and day.size <= NEARLY_USED * day.ceiling:
            continue
        sentence = (
            f"“{name}” has used {day.size / day.ceiling:.0%} of today's ceiling of {day.ceiling:,} bytes."
        )
        if name in waiting:
            sentence += f" {counted(waiting[name], 'entry waits', 'entries wait')} for tomorrow."
        # An import that takes several days is the ceiling at work. A live turn that waits is memory missing.
        holds_live = _owed(prefix).filter(space__name=name, cause=DAILY_CEILING, bulk=False).exists()
        severity = Severity.PROBLEM if holds_live else Severity.WARNING
        advice = "Nothing is dropped. If this much is expected, raise the ceiling with `holdfast space`."
        yield Finding("ceiling", severity, sentence, advice, PIPELINE_PAGE, name)


def of_inbox(prefix: str = "") -> Iterator[Finding]:
    for name, number in _deferred(inbox.ERROR, prefix).items():
        sentence = f"In “{name}”, {counted(number, 'entry keeps', 'entries keep')} failing to be promoted."
        advice = "The workers' log says why. They stay in the inbox and are tried again."
        yield Finding("inbox-failing", Severity.WARNING, sentence, advice, PIPELINE_PAGE, name)
    late = _owed(prefix).filter(bulk=False, cause="", created_at__lt=timezone.now() - LONG_WAIT).count()
    if late:
        sentence = (
            f"{counted(late, 'live entry has', 'live entries have')} waited over 10 minutes for a flush."
        )
        yield Finding("inbox-late", Severity.PROBLEM, sentence, START_WORKERS, PIPELINE_PAGE)


def _owed(prefix: str) -> QuerySet[InboxEntry]:
    return inbox.owed().filter(under(prefix, "space__name"))


def _deferred(cause: str, prefix: str) -> dict[str, int]:
    return dict(_owed(prefix).filter(cause=cause).values_list("space__name").annotate(Count("id")).order_by())
