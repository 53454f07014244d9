"""Stage timings, and the profile's timeout."""

import time

STAGES = (
    "search",
    "index",
    "embed",
    "keywords",
    "shortlist",
    "rank",
    "graph",
    "load",
    "rerank",
    "synthesis",
    "pack",
)


class OutOfTime(Exception):
    pass


class Clock:
    def __init__(self, timeout: float) -> None:
        self._last = time.monotonic()
        self.deadline = self._last + timeout
        self.timings: dict[str, float] = {}

    def note(self, stage: str) -> None:
        """Add the milliseconds since the last stage ended to this one."""
        now = time.monotonic()
        self.timings[stage] = self.timings.get(stage, 0.0) + 1000 * (now - self._last)
        self._last = now

    def lap(self, stage: str) -> None:
        """Like `note`, for a stage after which the search is given up if it has run out of time."""
        self.note(stage)
        if self._last > self.deadline:
            raise OutOfTime(stage)

    def allow_at_least(self, seconds: float) -> None:
        self.deadline = max(self.deadline, time.monotonic() + seconds)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()
