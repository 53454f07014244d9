"""Writes that wait, in memory, for a server that was down. Each can be repeated without harm."""

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from holdfast_client.client import Holdfast
from holdfast_client.errors import HoldfastError

MOST_BYTES = 16 * 1024 * 1024
ENTRY_BYTES = 1000
SECONDS_AT_EXIT = 2.0

log = logging.getLogger("holdfast")


class Result(Enum):
    SETTLED = "accepted, or refused for good"
    FAILED = "the server failed on this write"
    AWAY = "the server cannot be used"


class Write(NamedTuple):
    api: Holdfast
    send: Callable[[Holdfast], object]
    what: str
    size: int = 0


class Backlog:
    def __init__(self) -> None:
        self._writes: deque[Write] = deque()
        self._bytes = 0
        self._lock = threading.Lock()

    def keep(self, write: Write) -> None:
        with self._lock:
            self._writes.append(write)
            self._bytes += write.size + ENTRY_BYTES
            while self._bytes > MOST_BYTES:
                dropped = self._writes.popleft()
                self._bytes -= dropped.size + ENTRY_BYTES
                log.warning("Holdfast has been away for too long: %s is dropped.", dropped.what)

    def send(self, write: Write) -> None:
        """Send a write after those that wait for the same server, all within the client's timeout."""
        deadline = time.monotonic() + write.api.timeout
        if not self._drain(write.api, deadline) or _attempt(write, deadline) is not Result.SETTLED:
            self.keep(write)

    def send_waiting(self, api: Holdfast) -> None:
        self._drain(api, time.monotonic() + api.timeout)

    def send_the_rest(self) -> None:
        deadline = time.monotonic() + SECONDS_AT_EXIT
        tried: list[Holdfast] = []
        for write in self._waiting():
            if not any(map(write.api.connects_like, tried)):
                tried.append(write.api)
                self._drain(write.api, deadline)
        if self._writes:
            log.warning("Holdfast was not reached before exit: %d writes are lost.", len(self._writes))

    def _drain(self, api: Holdfast, deadline: float) -> bool:
        """False if the server is still away. A write that makes it fail holds up no other."""
        for write in self._waiting():
            if not write.api.connects_like(api):
                continue
            result = _attempt(write, deadline)
            if result is Result.AWAY:
                return False
            with self._lock:
                if result is Result.SETTLED and write in self._writes:  # Another thread may have sent it too.
                    self._writes.remove(write)
                    self._bytes -= write.size + ENTRY_BYTES
        return True

    def _waiting(self) -> list[Write]:
        with self._lock:
            return list(self._writes)


def _attempt(write: Write, deadline: float) -> Result:
    seconds = round(deadline - time.monotonic(), 2)
    if seconds <= 0:
        return Result.AWAY
    try:
        write.send(write.api.with_options(timeout=seconds))
    except HoldfastError as error:
        if not error.may_clear:
            log.warning("Holdfast refused %s: %s", write.what, error)
            return Result.SETTLED
        log.warning("Holdfast did not take %s, which will be sent again: %s", write.what, error)
        return Result.AWAY if error.is_outage else Result.FAILED
    return Result.SETTLED


backlog = Backlog()
atexit.register(backlog.send_the_rest)
