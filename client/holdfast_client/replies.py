"""What the calls take and give. Each reply keeps its whole JSON in `raw`, so newer fields are not lost."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, NotRequired, Self, TypedDict

Json = dict[str, Any]
Metadata = Mapping[str, str | int | float | bool]
Time = datetime | str


class Message(TypedDict):
    role: str
    content: str | Sequence[Any]
    id: NotRequired[str]
    name: NotRequired[str]
    at: NotRequired[Time]


class Filter(TypedDict, total=False):
    kind: str
    category: str
    role: str
    since: Time
    until: Time
    metadata: Metadata


class Memory(NamedTuple):
    id: int
    space: str
    kind: str
    text: str
    category: str | None
    role: str | None
    speaker: str | None
    conversation: str | None
    metadata: Json
    at: datetime
    recorded_at: datetime
    score: float | None
    """Set only on the items of a recall."""
    packed: bool
    """Whether a recall put it in the block."""
    raw: Json

    @classmethod
    def read(cls, raw: Json) -> Self:
        return cls(
            id=raw["id"],
            space=raw["space"],
            kind=raw["kind"],
            text=raw["text"],
            category=raw.get("category"),
            role=raw.get("role"),
            speaker=raw.get("speaker"),
            conversation=raw.get("conversation"),
            metadata=raw.get("metadata") or {},
            at=datetime.fromisoformat(raw["at"]),
            recorded_at=datetime.fromisoformat(raw["recorded_at"]),
            score=raw.get("score"),
            packed=raw.get("packed", False),
            raw=raw,
        )


class Captured(NamedTuple):
    accepted: int
    repeated: int
    raw: Json

    @property
    def unread(self) -> list[Json]:
        """What was sent that no memory can come from, each with its `field` and `cause`."""
        return list(self.raw.get("unread", ()))

    @classmethod
    def read(cls, raw: Json) -> Self:
        return cls(raw["accepted"], raw["repeated"], raw)


class Remembered(NamedTuple):
    outcome: str
    """`stored`, `duplicate`, `revised`, `deferred` or `refused`."""
    id: int | None
    cause: str | None
    raw: Json

    @classmethod
    def read(cls, raw: Json) -> Self:
        return cls(raw["outcome"], raw.get("id"), raw.get("cause"), raw)


class Flushed(NamedTuple):
    pending: int
    deferred: int
    raw: Json

    @classmethod
    def read(cls, raw: Json) -> Self:
        return cls(raw["pending"], raw["deferred"], raw)


class Recalled(NamedTuple):
    block: str
    outcome: str
    receipt: int | str | None
    generated_at: datetime
    pending: int
    items: list[Memory]
    raw: Json

    @property
    def failed(self) -> bool:
        """True when the server could not look, which is not the same as finding nothing."""
        return not self.block and self.outcome in ("timeout", "error")

    @property
    def pins_only(self) -> bool:
        """True when nothing was found for the query, and the block holds only what is pinned."""
        return bool(self.raw.get("pins_only"))

    @classmethod
    def read(cls, raw: Json) -> Self:
        return cls(
            block=raw["block"],
            outcome=raw["outcome"],
            receipt=raw["receipt"],
            generated_at=datetime.fromisoformat(raw["generated_at"]),
            pending=raw["pending"],
            items=[Memory.read(item) for item in raw["items"]],
            raw=raw,
        )
