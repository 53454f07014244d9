"""Running one round of a job, the same way under Celery and under the embedded runner."""

import logging
import time

from django.db import Error, close_old_connections
from django.utils.module_loading import import_string

from memory import jobs
from workers.schedule import Job

log = logging.getLogger(__name__)

# A heartbeat is a commit, which an idle job should not pay for at every round.
HEARTBEAT_SECONDS = 30

_recorded: dict[str, tuple[float, str]] = {}


def run_round(job: Job) -> bool:
    """Whether more is ready. A fault is logged and shown in the heartbeat; the work stays owed."""
    close_old_connections()
    started, more, fault = time.monotonic(), False, ""
    try:
        more = bool(import_string(job.function)())
    except Exception as error:
        fault = type(error).__name__
        if _is_news(job, fault):
            log.exception("job failed", extra={"job": job.name})
        close_old_connections()
    if _is_news(job, fault):
        _recorded[job.name] = (time.monotonic(), fault)
        try:
            jobs.record_heartbeat(job.name, job.every, time.monotonic() - started, fault)
        except (Error, OSError):
            log.warning("heartbeat not recorded", extra={"job": job.name}, exc_info=True)
    return more


def _is_news(job: Job, fault: str) -> bool:
    when, last_fault = _recorded.get(job.name, (-float("inf"), ""))
    return fault != last_fault or time.monotonic() - when >= HEARTBEAT_SECONDS
