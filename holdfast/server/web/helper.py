"""A process that answers requests for the web process. It runs only while those keep coming."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from io import BytesIO
from selectors import EVENT_READ, DefaultSelector
from typing import IO, Any

from django.http import HttpResponse

from holdfast.server.boot import load_django
from workers import heap

NICENESS = 10
IDLE_SECONDS = 120
_READY = b"."


class Work(StrEnum):
    # At low priority. Parsing and redacting megabytes are single calls, and on a thread each would stop all recalls.
    LONG_BODIES = "long-bodies"
    RECALLS = "recalls"


class HelperDied(Exception):
    pass


class Helper:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ready = False
        self._used_at = 0.0

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def respond(
        self, scope: Mapping[str, Any], body: IO[bytes], *, wait_for_its_start: bool
    ) -> HttpResponse | None:
        """None if it is not there yet. Starting takes seconds."""
        with self._turn:
            try:
                return self._ask(scope, body, wait_for_its_start)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self._stop()
                raise HelperDied from error
            finally:
                self._used_at = time.monotonic()

    def _ask(
        self, scope: Mapping[str, Any], body: IO[bytes], wait_for_its_start: bool
    ) -> HttpResponse | None:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            # -P keeps the working folder off the path.
            command = [sys.executable, "-P", "-m", __name__, self._work]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            threading.Thread(target=self._stop_when_idle, args=(self._process,), daemon=True).start()
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        if not self._is_ready and (wait_for_its_start or _has_data(replies)):
            self._is_ready = replies.read(1) == _READY
        if not self._is_ready:
            return None
        pickle.dump((scope, body.seek(0, 2)), requests)
        body.seek(0)
        shutil.copyfileobj(body, requests)
        requests.flush()
        response: HttpResponse = pickle.load(replies)
        return response

    def _stop_when_idle(self, process: subprocess.Popen[bytes]) -> None:
        while self._process is process:
            time.sleep(IDLE_SECONDS / 10)
            with self._turn:
                if self._process is process and time.monotonic() - self._used_at > IDLE_SECONDS:
                    self._stop()

    def _stop(self) -> None:
        process, self._process, self._is_ready = self._process, None, False
        if process:
            with suppress(OSError), process:  # Closing its input ends it.
                pass


def _has_data(pipe: IO[bytes]) -> bool:
    with DefaultSelector() as selector:
        selector.register(pipe, EVENT_READ)
        return bool(selector.select(0))


def _main(work: Work) -> None:
    os.nice(NICENESS if work is Work.LONG_BODIES else 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group. It ends with its parent.
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    load_django()
    from holdfast.server.web.handler import Handler

    handler = Handler()
    if work is Work.RECALLS:
        from holdfast.server import warm_up
        from memory.index import open_views

        warm_up.load_code()
        open_views.open_largest()
        warm_up.warm_up()
    with suppress(EOFError, BrokenPipeError):
        replies.write(_READY)
        while True:
            replies.flush()
            if work is Work.LONG_BODIES:
                heap.trim()
            scope, size = pickle.load(requests)
            pickle.dump(handler.respond(scope, BytesIO(requests.read(size))), replies)


if __name__ == "__main__":
    _main(Work(sys.argv[1]))
