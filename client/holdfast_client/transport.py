"""Blocking HTTP, over connections that all clients of the process share."""

from __future__ import annotations

import atexit
import os
import selectors
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any, TypeVar

from holdfast_client.attempts import Attempts, api_error, broken, may_resend, never_sent
from holdfast_client.calls import Call
from holdfast_client.errors import HoldfastError, Unreachable
from holdfast_client.location import Location
from holdfast_client.pool import Pool, tls

CHUNK_BYTES = 64 * 1024

T = TypeVar("T")


def _is_open(connection: HTTPConnection) -> bool:
    """An idle connection has something to read only if the server has closed it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return not selector.select(0)


_pool = Pool(_is_open, HTTPConnection.close)
atexit.register(_pool.close)
if hasattr(os, "register_at_fork"):
    # Two processes on one connection would read each other's replies.
    os.register_at_fork(after_in_child=_pool.close)


def send(server: Location, call: Call[T], timeout: float, retries: int) -> T:
    """Make a call within `timeout` seconds over all attempts."""
    attempts = Attempts(server, call, timeout, retries)
    while True:
        try:
            return _within(attempts.seconds_left, lambda: _attempt(server, call, attempts))
        except (HoldfastError, TimeoutError) as error:
            time.sleep(attempts.pause_after(error))


def stream(server: Location, call: Call[Any], timeout: float) -> Iterator[bytes]:
    """Yield a reply as it arrives. Here `timeout` bounds each silence, since a download may be long."""
    with closing(_connect(server, timeout)) as connection:
        try:
            response = _ask(connection, server, call)
            if response.status >= 300:
                raise _refusal(server, response, response.read())
            while chunk := response.read1(CHUNK_BYTES):
                yield chunk
        except (OSError, HTTPException) as error:
            raise broken(server, error) from error
        if response.length:
            raise Unreachable(f"The download from {server.url} ended {response.length} bytes early.")


def _within(seconds: float, work: Callable[[], T]) -> T:
    # A socket's timeout bounds neither a name lookup nor a reply that trickles in, so a thread waits.
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            errors.append(error)

    thread = threading.Thread(target=run, name="holdfast-call", daemon=True)
    thread.start()
    thread.join(seconds)
    if errors:
        raise errors[0]
    if not results:
        raise TimeoutError
    return results[0]


def _attempt(server: Location, call: Call[T], attempts: Attempts) -> T:
    try:
        if kept := _pool.take(server.address):
            kept.sock.settimeout(attempts.timeout)
            try:
                return _exchange(kept, server, call)
            except ConnectionError:
                if not (may_resend(call) and attempts.seconds_left):
                    raise
        return _exchange(_connect(server, attempts.timeout), server, call)
    except TimeoutError:
        raise
    except (OSError, HTTPException) as error:
        raise broken(server, error) from error


def _exchange(connection: HTTPConnection, server: Location, call: Call[T]) -> T:
    try:
        response = _ask(connection, server, call)
        content = response.read()
    except BaseException:
        connection.close()
        raise
    if response.status >= 300:
        connection.close()  # The server may not have read the whole request.
        raise _refusal(server, response, content)
    if not response.will_close:
        _pool.put(server.address, connection)
    return call.result(server, content)


def _connect(server: Location, timeout: float) -> HTTPConnection:
    connection = (
        HTTPSConnection(server.host, server.port, timeout=timeout, context=tls())
        if server.secure
        else HTTPConnection(server.host, server.port, timeout=timeout)
    )
    try:
        connection.connect()
    except (OSError, UnicodeError) as error:
        connection.close()
        raise never_sent(server, error) from error
    return connection


def _ask(connection: HTTPConnection, server: Location, call: Call[Any]) -> HTTPResponse:
    # A server that refuses a large body stops reading it, and its reply says why.
    with suppress(BrokenPipeError, ConnectionResetError):
        connection.request(call.method, call.target(server), call.content(), call.headers(server))
    return connection.getresponse()


def _refusal(server: Location, response: HTTPResponse, content: bytes) -> HoldfastError:
    return api_error(server, response.status, response.reason, response.getheader("Location"), content)
