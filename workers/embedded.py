"""The embedded runner: a child of `holdfast up` that follows the schedule, with a thread for each queue."""

import os
import signal
import sys
import threading
import time

import django

from workers.schedule import JOBS, QUEUES, Job


def serve_queue(jobs: list[Job]) -> None:
    from workers.running import run_round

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
    lifeline = threading.Thread(target=die_with_parent)
    lifeline.start()
    try:
        django.setup()
        # Threads that import the same packages at once can deadlock on Python's import locks.
        for job in JOBS.values():
            try:
                __import__(job.function.rpartition(".")[0])
            except ImportError:  # WIP
                pass
        for queue in QUEUES:
            jobs = [job for job in JOBS.values() if job.queue == queue]
            threading.Thread(target=serve_queue, args=(jobs,), name=queue, daemon=True).start()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)  # The lifeline would keep a runner alive that runs nothing.


if __name__ == "__main__":
    main()
