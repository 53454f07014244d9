"""What search and pack hand back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from memory.recall import reasons
from memory.recall.ask import Ask

Span = tuple[int, int]


class Outcome(StrEnum):
    """`PACKED`, or the cause of an empty block."""

    PACKED = "packed"
    UNKNOWN_SPACE = "unknown_space"
    SPACE_EMPTY = "space_empty"
    FILTERED_OUT = "filtered_out"
    BELOW_FLOOR = "below_floor"
    ALREADY_GIVEN = "already_given"
    CUT_BY_BUDGET = "cut_by_budget"
    TIMEOUT = "timeout"
    ERROR = "error"
    UNREACHABLE = "unreachable"

    @property
    def words(self) -> str:
        return _OUTCOME_WORDS[self]


_OUTCOME_WORDS = {
    Outcome.PACKED: "memory given",
    Outcome.UNKNOWN_SPACE: "unknown space",
    Outcome.SPACE_EMPTY: "space empty",
    Outcome.FILTERED_OUT: "nothing passed the filter",
    Outcome.BELOW_FLOOR: "below the relevance floor",
    Outcome.ALREADY_GIVEN: "already given",
    Outcome.CUT_BY_BUDGET: "cut by budget",
    Outcome.TIMEOUT: "timeout",
    Outcome.ERROR: "error",
    Outcome.UNREACHABLE: "server unreachable",
}


class Fate(StrEnum):
    PACKED = "packed"
    CUT_BY_BUDGET = "cut_by_budget"
    CUT_BY_LIMIT = "cut_by_limit"
    BELOW_FLOOR = "below_floor"
    ALREADY_GIVEN = "already_given"
    JUST_SAID = "just_said"
    DUPLICATE = "duplicate"

    @property
    def words(self) -> str:
        return _FATE_WORDS[self]


_FATE_WORDS = {
    Fate.PACKED: "packed",
    Fate.CUT_BY_BUDGET: "cut by budget",
    Fate.CUT_BY_LIMIT: "beyond the profile's limit",
    Fate.BELOW_FLOOR: "below the relevance floor",
    Fate.ALREADY_GIVEN: "already given in this conversation",
    Fate.JUST_SAID: "just said in this conversation",
    Fate.DUPLICATE: "the same text as another memory",
}


class Recollection(NamedTuple):
    """A memory as recall reads it."""

    id: int
    space_id: int
    space: str
    kind: str
    text: str
    category: str
    role: str
    speaker: str
    conversation: str
    metadata: Mapping[str, Any]
    at: datetime
    recorded_at: datetime
    pinned: bool
    slot: str
    # Order within one moment: conversation id, message position, part.
    place: tuple[int, int, int] = (0, 0, 0)


class Ranked(NamedTuple):
    """A candidate before its memory is loaded."""

    memory_id: int
    score: float
    grounds: tuple[str, ...]
    fate: Fate | None
    answers: int = 0


class Candidate(NamedTuple):
    """`fate` is None from search for those that go on to pack. `spans` are offsets in the memory's text."""

    memory: Recollection
    score: float
    grounds: tuple[str, ...] = ()
    fate: Fate | None = None
    spans: tuple[Span, ...] = ()
    # For a bare answer such as "Yes": the id of the question, without which it must not stand.
    answers: int = 0

    @property
    def packed(self) -> bool:
        return self.fate is Fate.PACKED

    @property
    def whole(self) -> bool:
        return self.spans == ((0, len(self.memory.text)),)

    @property
    def reason(self) -> str:
        return reasons.sentence(self.grounds)


class Digest(NamedTuple):
    """Text derived from memories, which it cites: an entity's dossier, or a model's synthesis."""

    title: str
    text: str
    day: str
    sources: tuple[int, ...] = ()


class Line(NamedTuple):
    """How one memory stands in a block. With the memory's text, this is enough to write it again."""

    memory_id: int
    day: str
    spans: tuple[Span, ...]
    mark: str = ""


@dataclass(frozen=True)
class Found:
    ask: Ask
    candidates: tuple[Candidate, ...] = ()
    outcome: Outcome | None = None
    dossiers: tuple[Digest, ...] = ()
    synthesis: Digest | None = None
    embedder: str | None = None
    reranker: str | None = None
    notices: tuple[str, ...] = ()
    timings: Mapping[str, float] = field(default_factory=dict)

    @property
    def semantic(self) -> bool:
        return self.embedder is not None


@dataclass(frozen=True)
class Packed:
    block: str
    outcome: Outcome
    candidates: tuple[Candidate, ...] = ()
    lines: tuple[Line, ...] = ()
    digests: tuple[Digest, ...] = ()

    @property
    def items(self) -> list[Candidate]:
        """The relevant memories, best first, whether or not they fitted."""
        return [each for each in self.candidates if each.fate in (Fate.PACKED, Fate.CUT_BY_BUDGET)]

    @property
    def packed_ids(self) -> list[int]:
        return [each.memory.id for each in self.candidates if each.packed]


@dataclass(frozen=True)
class Recalled:
    found: Found
    packed: Packed
    receipt_id: int
    generated_at: datetime
    pending: int

    @property
    def block(self) -> str:
        return self.packed.block

    @property
    def outcome(self) -> Outcome:
        return self.packed.outcome
