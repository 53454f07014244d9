"""What a caller asks of memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Filter:
    """Each tuple lists the allowed values; an empty one allows all."""

    kind: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    role: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.as_json())

    def as_json(self) -> dict[str, Any]:
        given = {
            "kind": list(self.kind),
            "category": list(self.category),
            "role": list(self.role),
            "since": write_time(self.since),
            "until": write_time(self.until),
            "metadata": dict(self.metadata),
        }
        return {name: value for name, value in given.items() if value}

    @classmethod
    def from_json(cls, given: Mapping[str, Any]) -> "Filter":
        return cls(
            kind=tuple(given.get("kind", ())),
            category=tuple(given.get("category", ())),
            role=tuple(given.get("role", ())),
            since=read_time(given.get("since")),
            until=read_time(given.get("until")),
            metadata=given.get("metadata", {}),
        )


@dataclass(frozen=True)
class RecallRequest:
    """Spaces are given by name: whoever builds a request has checked that the caller may read them.

    `now` is this recall's clock. It decides what has expired, what "yesterday" means and the receipt's time.
    """

    space: str
    query: str = ""
    also: tuple[str, ...] = ()
    conversation: str = ""
    filter: Filter = field(default_factory=Filter)
    as_of: datetime | None = None
    now: datetime | None = None
    # For the console's own filters: the ids to search, in whatever state, in place of those that `filter` passes.
    among: tuple[int, ...] | None = None

    @property
    def spaces(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.space, *self.also)))


def write_time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def read_time(written: str | None) -> datetime | None:
    return datetime.fromisoformat(written) if written else None
