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

from workers import heap
from workers.schedule import JOBS, QUEUES, Job, run_round

log = logging.getLogger(__name__)

# Jobs give way to recalls, but not so far that one which holds the write lock keeps a capture waiting.
NICENESS = 5
RESTART_SECONDS = 1


def serve_queue(jobs: list[Job]) -> None:
    due = dict.fromkeys(jobs, 0.0)
    while True:
        job = min(due, key=due.__getitem__)
        time.sleep(max(0.0, due[job] - time.monotonic()))
        pause = 0 if run_round(job) else job.poll or job.every
        due[job] = time.monotonic() + pause


def die_with_parent() -> None:
    """The parent holds our standard input open. However it ends, we and our own children end with it."""
    os.read(sys.stdin.fileno(), 1)
    # No clean stop is needed: every job survives a kill at any point.
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    os.nice(NICENESS)
    heap.share_between_threads()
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
