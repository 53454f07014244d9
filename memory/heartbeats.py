"""When each job last ran, so that one which has stopped is noticed."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from memory.db import writing
from memory.models.jobs import JobRun

# A job may be a few runs late, or wait for a long one on its queue, before it counts as stopped.
GRACE = timedelta(minutes=5)


@dataclass(frozen=True)
class Heartbeat:
    name: str
    every: float
    finished_at: datetime
    seconds: float
    error: str
    stopped: bool


def record(name: str, every: float, seconds: float, error: str = "") -> None:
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
