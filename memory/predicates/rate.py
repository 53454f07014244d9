"""The one limit on how fast a token may call. It stops a runaway loop; each web process counts by itself."""

import threading
import time

from django.conf import settings

from memory.errors import Throttled

_lock = threading.Lock()
_buckets: dict[int, tuple[float, float]] = {}


def check_rate(token: str) -> None:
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
