"""Where the embedded server runs a recall: here, one at a time, and under a lasting queue in a second process too.

A recall lets go of the interpreter hundreds of times. Side by side in one process, several take longer than in turn.
"""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from typing import IO, Any

from django.http import HttpResponseBase

from holdfast.server.web.helper import Helper, HelperDied, Work

log = logging.getLogger(__name__)

# A recall that takes longer may be waiting for something, and holds up no other.
ALONE_SECONDS = 0.05
# So many recalls in a row have found another under way: the second process is used, or is started.
QUEUED_TO_USE, QUEUED_TO_START = 3, 50

Respond = Callable[[Mapping[str, Any], IO[bytes]], HttpResponseBase]


class RecallQueue:
    def __init__(self, respond_here: Respond) -> None:
        self._respond_here, self._second = respond_here, Helper(Work.RECALLS)
        self._freed = threading.Condition()
        self._taken_until, self._second_is_taken = 0.0, False
        self._under_way = self._queued_in_a_row = 0

    def respond(self, scope: Mapping[str, Any], body: IO[bytes]) -> HttpResponseBase:
        with self._freed:
            self._queued_in_a_row = self._queued_in_a_row + 1 if self._under_way else 0
            self._under_way += 1
        until = self._wait_for_a_place(second_will_do=True)
        try:
            if until is None and (response := self._respond_in_the_second(scope, body)):
                return response
            until = until or self._wait_for_a_place(second_will_do=False)
            return self._respond_here(scope, body)
        finally:
            with self._freed:
                self._under_way -= 1
                if self._taken_until == until:
                    self._taken_until = 0.0
                    self._freed.notify_all()

    def _wait_for_a_place(self, *, second_will_do: bool) -> float | None:
        """Until when this process is the caller's alone. None if the caller has got the second."""
        with self._freed:
            while True:
                enough = QUEUED_TO_USE if self._second.is_running else QUEUED_TO_START
                if second_will_do and not self._second_is_taken and self._queued_in_a_row >= enough:
                    self._second_is_taken = True
                    return None
                if (now := time.monotonic()) >= self._taken_until:
                    self._taken_until = now + ALONE_SECONDS
                    return self._taken_until
                self._freed.wait(self._taken_until - now)

    def _respond_in_the_second(self, scope: Mapping[str, Any], body: IO[bytes]) -> HttpResponseBase | None:
        """None while it starts, or if it has died."""
        try:
            return self._second.respond(scope, body, wait_for_its_start=False)
        except HelperDied:
            log.exception("the second process for recalls died")
            self._queued_in_a_row = 0
            return None
        finally:
            with self._freed:
                self._second_is_taken = False
                self._freed.notify_all()
