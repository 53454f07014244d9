"""The embedded runner: a child of `holdfast up` that follows the schedule, with a thread for each queue."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import django
from django.utils.module_loading import import_string

from memory.db import commit_mark
from workers import heap
from workers.schedule import JOBS, QUEUES, Job, run_round

log = logging.getLogger(__name__)

# Jobs give way to recalls, but not so far that one which holds the write lock keeps a capture waiting.
NICENESS = 5
RESTART_SECONDS = 1
# Some work falls due a moment after the commit that brought it.
EAGER_SECONDS = 1


class Poller:
    """Runs a job at its ticks, and between them only if something was committed. An idle server then costs little."""

    def __init__(self, job: Job) -> None:
        self.job, self.due = job, 0.0
        self._mark: object = None
        self._next_tick = self._eager_until = 0.0

    def look(self) -> None:
        now, mark, more = time.monotonic(), commit_mark(), False
        if mark is None or mark != self._mark or self.job.watches_files:
            self._mark, self._eager_until = mark, now + EAGER_SECONDS
        if now <= self._eager_until or now >= self._next_tick:
            more = run_round(self.job)
            self._next_tick = 0.0 if more else time.monotonic() + self.job.every
        self.due = time.monotonic() + (0 if more else self.job.poll or self.job.every)


def serve_queue(jobs: list[Job]) -> None:
    pollers = [Poller(job) for job in jobs]
    while True:
        poller = min(pollers, key=lambda each: each.due)
        time.sleep(max(0.0, poller.due - time.monotonic()))
        poller.look()


def die_with_parent() -> None:
    """The parent holds our standard input open. However it ends, we and our own children end with it."""
    os.read(sys.stdin.fileno(), 1)
    # No clean stop is needed: every job survives a kill at any point.
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    os.nice(NICENESS)
    heap.keep_small()
    lifeline = threading.Thread(target=die_with_parent, daemon=True)
    lifeline.start()
    django.setup()
    # Here, since threads that import the same packages at once can deadlock on Python's import locks.
    for job in JOBS.values():
        import_string(job.function)
    for queue in QUEUES:
        jobs = [job for job in JOBS.values() if job.queue == queue]
        threading.Thread(target=serve_queue, args=(jobs,), name=queue, daemon=True).start()
    while lifeline.is_alive():
        lifeline.join(heap.TRIM_SECONDS)
        heap.trim()


@contextmanager
def embedded_runner() -> Iterator[None]:
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep_running, args=(stopping,), name="runner-keeper")
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def _keep_running(stopping: threading.Event) -> None:
    # -P keeps the working folder off the path: it may hold the user's own `memory/` or `workers.py`.
    command = [sys.executable, "-P", "-m", "workers.embedded"]
    while not stopping.is_set():
        # A group, not a session: Linux shares the cores equally between sessions, whatever their niceness.
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as runner:
            while runner.poll() is None and not stopping.wait(0.25):
                pass
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(runner.pid, signal.SIGKILL)
        if not stopping.wait(RESTART_SECONDS):
            log.error("the job runner stopped, and is started again", extra={"status": runner.returncode})


if __name__ == "__main__":
    main()
