"""Connections that wait for the next call."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    import ssl

MOST_IDLE = 16
# Routers forget a quiet connection and tell neither end.
IDLE_SECONDS = 30.0

Connection = TypeVar("Connection")


class Pool(Generic[Connection]):
    """It takes no lock, which a fork could inherit while held: each step is one atomic call on a deque."""

    def __init__(self, is_open: Callable[[Connection], bool], close: Callable[[Connection], object]) -> None:
        self._is_open, self._close = is_open, close
        self._idle: dict[object, deque[tuple[Connection, float]]] = {}

    def take(self, address: object) -> Connection | None:
        while True:
            try:
                connection, since = self._idle[address].pop()
            except LookupError:
                return None
            if time.monotonic() - since < IDLE_SECONDS and self._is_open(connection):
                return connection
            self._close(connection)

    def put(self, address: object, connection: Connection) -> None:
        idle = self._idle.setdefault(address, deque())
        if len(idle) < MOST_IDLE:
            idle.append((connection, time.monotonic()))
        else:
            self._close(connection)

    def close(self) -> None:
        idle, self._idle = self._idle, {}
        for waiting in list(idle.values()):
            while waiting:
                self._close(waiting.pop()[0])


@cache
def tls() -> ssl.SSLContext:
    import ssl

    return ssl.create_default_context()
