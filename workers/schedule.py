"""The one table of jobs. Celery beat and the embedded runner both follow it."""

from dataclasses import dataclass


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


JOBS = {
    job.name: job
    for job in (
        Job("flush", "memory.intake.jobs.flush_inboxes", "flush", every=2, poll=0.2),
        Job("reconsider", "memory.intake.jobs.reconsider_deferred", "flush", every=60),
        Job("warm", "memory.index.warming.warm", "index", every=60, poll=5),
        Job("embed", "memory.index.backlog.embed_backlog", "index", every=30, poll=5),
        Job("map", "memory.map.jobs.lay_out", "map", every=10, poll=2),
        Job("extract", "memory.extraction.jobs.extract", "model", every=5, poll=1),
        Job("graph", "memory.graph.building.catch_up_spaces", "upkeep", every=5, poll=2),
        Job("purge", "memory.purge.purge_round", "upkeep", every=10, poll=2),
        Job("lanes", "memory.receipts.lanes.rollup.roll_up", "upkeep", every=10),
        Job("retention", "memory.intake.jobs.apply_retention", "upkeep", every=600),
        Job("receipts", "memory.receipts.retention.trim_receipts", "upkeep", every=600),
        Job("uploads", "memory.exchange.uploads.import_uploads", "files", every=10, poll=2),
        Job("mirror", "memory.exchange.jobs.mirror", "files", every=10, poll=2),
        Job("watch", "memory.watch.jobs.run_watches", "watch", every=60),
        Job("brief", "memory.health.jobs.write_brief", "watch", every=60),
        Job("alerts", "memory.health.jobs.send_alerts", "watch", every=60),
    )
}
QUEUES = tuple(dict.fromkeys(job.queue for job in JOBS.values()))
