"""A map of bounded size that drops what was used longest ago."""

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

ENTRY_BYTES = 600

V = TypeVar("V")


class Recent(Generic[V]):
    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._bytes = 0
        self._entries: OrderedDict[str, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> V | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: str, value: V, size: int = 0) -> None:
        with self._lock:
            if key in self._entries:
                self._bytes -= self._entries.pop(key)[1]
            self._entries[key] = (value, size + ENTRY_BYTES)
            self._bytes += size + ENTRY_BYTES
            while self._bytes > self.most_bytes:
                self._bytes -= self._entries.popitem(last=False)[1][1]
