"""What predicates and operations answer. Each area names its causes in a StrEnum of its own."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Allowed:
    pass


@dataclass(frozen=True)
class Done:
    pass


@dataclass(frozen=True)
class Deferred:
    """It clears by itself: keep the work and come back."""

    cause: str
    until: datetime | None = None


@dataclass(frozen=True)
class Refused:
    cause: str


@dataclass(frozen=True)
class Failed:
    cause: str
    detail: str = ""


Verdict = Allowed | Deferred | Refused
Outcome = Done | Deferred | Refused | Failed
