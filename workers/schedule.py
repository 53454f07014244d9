"""The one table of jobs, and how a round of one is run. Celery and the embedded runner share both."""

import logging
import time
from dataclasses import dataclass

from django.db import Error, close_old_connections
from django.utils.module_loading import import_string

log = logging.getLogger(__name__)

# A heartbeat is a commit, which an idle job should not pay for at every round.
HEARTBEAT_SECONDS = 30

_recorded: dict[str, tuple[float, str]] = {}


@dataclass(frozen=True)
class Job:
    name: str
    # Does one bounded round of what is owed, and says whether more is ready.
    function: str
    # Jobs on one queue wait for each other, and never for another queue's.
    queue: str
    # Seconds between ticks. With Celery, a write also wakes the job at once.
    every: float
    # The embedded runner gets no such message, so it looks this often instead.
    poll: float | None = None
    # Its work can arrive with no commit.
    watches_files: bool = False


JOBS = {
    job.name: job
    for job in (
        Job("flush", "memory.intake.jobs.flush_inboxes", "flush", every=2, poll=0.2),
        Job("reconsider", "memory.intake.jobs.reconsider_deferred", "flush", every=60),
        Job("forget", "memory.forgetting.requests.follow_requests", "flush", every=5, poll=0.5),
        Job("warm", "memory.index.warming.warm", "index", every=60, poll=5),
        Job("embed", "memory.index.backlog.embed_backlog", "index", every=2, poll=0.5),
        Job("map", "memory.map.jobs.lay_out", "map", every=10, poll=2),
        Job("extract", "memory.extraction.jobs.extract", "model", every=5, poll=1),
        Job("episodes", "memory.episodes.jobs.write_episodes", "index", every=2, poll=1),
        Job("graph", "memory.graph.building.catch_up_spaces", "upkeep", every=5, poll=2),
        Job("purge", "memory.purge.purge_round", "upkeep", every=10, poll=0.5),
        Job("lanes", "memory.receipts.lanes.rollup.roll_up", "upkeep", every=10),
        Job("replies", "memory.receipts.replies.judge_replies", "upkeep", every=10),
        Job("retention", "memory.intake.jobs.apply_retention", "upkeep", every=600),
        Job("receipts", "memory.receipts.retention.trim_receipts", "upkeep", every=600),
        Job("uploads", "memory.exchange.uploads.import_uploads", "files", every=10, poll=2),
        Job("mirror", "memory.exchange.jobs.mirror", "files", every=10, poll=2, watches_files=True),
        Job("watch", "memory.watch.journal.run_watches", "watch", every=60),
        Job("brief", "memory.health.brief.write_brief", "watch", every=60),
        Job("alerts", "memory.health.alerts.send_alerts", "watch", every=60),
    )
}
QUEUES = tuple(dict.fromkeys(job.queue for job in JOBS.values()))


def run_round(job: Job) -> bool:
    """Whether more is ready. A fault is logged and shown in the heartbeat; the work stays owed."""
    from memory.jobs import record_heartbeat  # Needs Django to be set up.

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
            record_heartbeat(job.name, job.every, time.monotonic() - started, fault)
        except (Error, OSError):
            log.warning("heartbeat not recorded", extra={"job": job.name}, exc_info=True)
    return more


def _is_news(job: Job, fault: str) -> bool:
    when, last_fault = _recorded.get(job.name, (-float("inf"), ""))
    return fault != last_fault or time.monotonic() - when >= HEARTBEAT_SECONDS
