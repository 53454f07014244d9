"""What both transports decide alike: what a failure is called, and whether the call is tried again."""

from __future__ import annotations

import json
import time
from typing import Any

from holdfast_client.calls import Call
from holdfast_client.errors import ApiError, HoldfastError, Unreachable
from holdfast_client.location import Location

FIRST_PAUSE = 0.1
CLEARS_SOON = (408, 429, 502, 503, 504)


class NeverSent(Unreachable):
    """The connection was not made, so the server cannot have acted on the request."""


class Attempts:
    """One deadline for a whole call, and retries only where they cannot double anything."""

    def __init__(self, server: Location, call: Call[Any], timeout: float, retries: int) -> None:
        self._server, self._call, self._retries = server, call, retries
        self.timeout = timeout + call.extra_seconds
        self._deadline = time.monotonic() + self.timeout
        self._failed = 0

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    def pause_after(self, error: HoldfastError | TimeoutError) -> float:
        """The seconds until the next attempt. Raises if there is to be none."""
        if isinstance(error, TimeoutError):
            raise timed_out(self._server, self.timeout) from None
        pause: float = FIRST_PAUSE * 2**self._failed
        if self._failed >= self._retries or not self._may_retry(error) or pause >= self.seconds_left:
            raise error
        self._failed += 1
        return pause

    def _may_retry(self, error: HoldfastError) -> bool:
        if isinstance(error, NeverSent):
            return True
        return self._call.repeatable and (not isinstance(error, ApiError) or error.status in CLEARS_SOON)


def may_resend(call: Call[Any]) -> bool:
    """After a kept connection was closed with no reply. Servers close idle ones, so this is no retry.

    A recall with a key is safe here: the server lets it take the place of the first.
    """
    return call.repeatable or bool(call.key)


def api_error(server: Location, status: int, reason: str, location: str | None, content: bytes) -> ApiError:
    try:
        error = json.loads(content)["error"]
        return ApiError(status, str(error["code"]), str(error["message"]))
    except (ValueError, KeyError, TypeError):
        message = f"The server at {server.url} answered {status} {reason}."
        if location:
            message += f" It points to {location}: use that address."
        return ApiError(status, "http_error", message)


def never_sent(server: Location, error: Exception) -> NeverSent:
    return NeverSent(f"Cannot reach the server at {server.url}: {_reason(error)}.")


def broken(server: Location, error: Exception) -> Unreachable:
    return Unreachable(f"The connection to {server.url} broke: {_reason(error)}.")


def timed_out(server: Location, seconds: float) -> Unreachable:
    return Unreachable(f"The server at {server.url} did not answer within {seconds:g} s.")


def _reason(error: Exception) -> str:
    if isinstance(error, ConnectionRefusedError):
        return "Connection refused"  # asyncio words it as "Connect call failed".
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
