"""The Celery app. A message only wakes a worker: what is owed is in the database, so none needs to survive."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import Celery, signals
from django.conf import settings

from workers.schedule import JOBS, QUEUES, run_round

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "holdfast.settings")

if not settings.HOLDFAST.redis_url:
    raise SystemExit("Celery needs HOLDFAST_REDIS_URL. Without Redis, `holdfast up` runs the jobs itself.")

TASK = "holdfast.run"
# After this long, a job with more to do goes to the back of its queue.
TURN_SECONDS = 5
MESSAGE_LIFETIME = 60

app = Celery("holdfast", broker=settings.HOLDFAST.redis_url)
app.conf.update(
    task_queues={queue: {"exchange": queue, "routing_key": queue} for queue in QUEUES},
    task_default_queue="upkeep",
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_proc_alive_timeout=60,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Without these, a Redis that is connected but silent hangs its clients for good.
    broker_transport_options={
        "socket_timeout": 5,
        "socket_connect_timeout": 2,
        "socket_keepalive": True,
        # No message needs restoring, and kombu can crash in trying to when Redis has just gone.
        "ack_emulation": False,
    },
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        job.name: {
            "task": TASK,
            "args": [job.name],
            "schedule": job.every,
            "options": {"queue": job.queue, "expires": max(job.every, MESSAGE_LIFETIME)},
        }
        for job in JOBS.values()
    },
)


@app.task(name=TASK)  # type: ignore[untyped-decorator]
def run(name: str) -> None:
    from memory.jobs import wake

    deadline = time.monotonic() + TURN_SECONDS
    while run_round(JOBS[name]):
        if time.monotonic() > deadline:
            wake(name)
            return


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def look_after_the_machine(**details: Any) -> None:
    from workers import machine

    machine.fetch_embedder()
    machine.keep_local_copies_clean()


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def keep_our_logging(**details: Any) -> None:
    """A receiver here stops Celery from replacing the JSON log."""


@signals.task_prerun.connect  # type: ignore[untyped-decorator]
@signals.beat_init.connect  # type: ignore[untyped-decorator]
def show_life(**details: Any) -> None:
    """For a container's health check. Beat goes on showing it with each tick that it sends."""
    signals.after_task_publish.connect(show_life)
    with suppress(OSError):
        Path(tempfile.gettempdir(), "holdfast-alive").touch()
