"""What `memory` and the job runners tell each other: that work is owed, and when each job last ran."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from memory.db import writing
from memory.models import JobRun

work_owed = Signal()

# A job may be a few runs late, or wait for a long one on its queue, before it counts as stopped.
GRACE = timedelta(minutes=5)


def wake(job: str) -> None:
    """After the commit, ask for the named job to run soon. Only a hint: the schedule finds the work anyway."""
    transaction.on_commit(lambda: work_owed.send(sender=None, job=job))


@dataclass(frozen=True)
class Heartbeat:
    name: str
    every: float
    finished_at: datetime
    seconds: float
    error: str
    stopped: bool


def record_heartbeat(name: str, every: float, seconds: float, error: str = "") -> None:
    run = JobRun(name=name, every=every, finished_at=timezone.now(), seconds=seconds, error=error)
    with writing():
        JobRun.objects.bulk_create(
            [run],
            update_conflicts=True,
            unique_fields=["name"],
            update_fields=["every", "finished_at", "seconds", "error"],
        )


def heartbeats() -> list[Heartbeat]:
    """Empty when no worker has ever run."""
    now = timezone.now()
    return [
        Heartbeat(
            run.name,
            run.every,
            run.finished_at,
            run.seconds,
            run.error,
            stopped=now - run.finished_at > timedelta(seconds=2 * run.every) + GRACE,
        )
        for run in JobRun.objects.order_by("name")
    ]
