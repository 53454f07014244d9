"""How fast a token may call, how many threads it may hold, and how often an address may fail to sign in."""

import threading
import time
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings

from memory.errors import Throttled

_lock = threading.Lock()
_buckets: dict[int, tuple[float, float]] = {}
SIGN_IN_ATTEMPTS = 10
SIGN_IN_WINDOW = timedelta(minutes=5)


class Threads(NamedTuple):
    """Of one web process, for one kind of request."""

    in_all: int
    for_one_caller: int


THREADS_FOR_TURNS = Threads(6, 4)
THREADS_FOR_THE_REST = Threads(6, 4)
THREADS_FOR_LONG_BODIES = Threads(2, 1)
THREADS_FOR_FLUSHES = Threads(3, 2)
THREADS_FOR_DOWNLOADS = Threads(6, 2)
# For each caller. The others wait unread.
LONG_BODIES_HELD = 2
MCP_CALLS_AT_ONCE = 8


def extra_pause(waiting_flushes: int) -> float:
    """Seconds more between looks at what is owed. Each look costs, so a caller's many waits get fewer each."""
    return min(0.2 * (waiting_flushes - 1), 2)


def check_rate(token: str) -> None:
    """It stops a runaway loop. Each web process counts by itself."""
    per_minute = settings.HOLDFAST.rate_limit
    with _lock:
        now = time.monotonic()
        left, then = _buckets.get(hash(token), (per_minute, now))
        left = min(per_minute, left + (now - then) * per_minute / 60)
        if left < 1:
            raise Throttled(
                f"This token has made more than {per_minute:,} requests a minute (HOLDFAST_RATE_LIMIT)."
            )
        _buckets[hash(token)] = (left - 1, now)


def check_sign_in(recent_failures: int) -> None:
    """`recent_failures` are one address's, within SIGN_IN_WINDOW."""
    if recent_failures >= SIGN_IN_ATTEMPTS:
        raise Throttled("Too many failed sign-ins. Try again in five minutes.")
