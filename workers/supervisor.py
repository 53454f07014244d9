"""Keeping the embedded runner alive for as long as the server is."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

log = logging.getLogger(__name__)

RESTART_SECONDS = 1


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
