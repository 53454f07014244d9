"""Writes that wait, in memory, for a server that was down. Each can be repeated without harm."""

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from holdfast_client.client import Holdfast
from holdfast_client.errors import ApiError, HoldfastError

MOST_BYTES = 16 * 1024 * 1024
ENTRY_BYTES = 1000
SECONDS_AT_EXIT = 2.0

log = logging.getLogger("holdfast")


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
        if not self._drain(write.api, deadline) or not _attempt(write, deadline):
            self.keep(write)

    def send_the_rest(self) -> None:
        deadline = time.monotonic() + SECONDS_AT_EXIT
        while self._writes and self._drain(self._writes[0].api, deadline):
            pass
        if self._writes:
            log.warning("Holdfast was not reached before exit: %d writes are lost.", len(self._writes))

    def _drain(self, api: Holdfast, deadline: float) -> bool:
        while write := self._oldest_for(api):
            if not _attempt(write, deadline):
                return False
            with self._lock:
                if write in self._writes:  # Another thread may have sent it too.
                    self._writes.remove(write)
                    self._bytes -= write.size + ENTRY_BYTES
        return True

    def _oldest_for(self, api: Holdfast) -> Write | None:
        with self._lock:
            return next((write for write in self._writes if write.api.connects_like(api)), None)


def _attempt(write: Write, deadline: float) -> bool:
    """Whether the write is settled: accepted, or refused for good."""
    seconds = round(deadline - time.monotonic(), 2)
    if seconds <= 0:
        return False
    try:
        write.send(write.api.with_options(timeout=seconds))
    except HoldfastError as error:
        settled = isinstance(error, ApiError) and (error.blames_the_content or error.status == 403)
        log.warning("Holdfast %s %s: %s", "refused" if settled else "will be sent again", write.what, error)
        return settled
    return True


backlog = Backlog()
atexit.register(backlog.send_the_rest)
