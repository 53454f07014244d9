"""Idempotency-Key: a request that is sent again gets its first result, and changes nothing."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from memory.errors import Conflict
from memory.models.inbox import RequestKey
from memory.models.spaces import Space


def fingerprint(value: Any) -> str:
    return hashlib.blake2b(
        json.dumps(value, sort_keys=True, default=str).encode(), digest_size=16
    ).hexdigest()


def once(locked: Space, key: str | None, request: Any, write: Callable[[], Any]) -> Any:
    """Under the space's lock: the result of `write`, which must be JSON, from this time or the first."""
    if not key:
        return write()
    key, digest = fingerprint(key), fingerprint(request)
    if earlier := RequestKey.objects.filter(space=locked, key=key).first():
        if earlier.request_digest != digest:
            raise Conflict("Idempotency-Key: it was used before, for a different request.")
        return earlier.result
    return RequestKey.objects.create(space=locked, key=key, request_digest=digest, result=write()).result
