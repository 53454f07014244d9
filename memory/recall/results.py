"""What search and pack hand back, with the time that each stage took."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from memory.predicates.limits import EARLIEST
from memory.predicates.passages import Span
from memory.predicates.standing import Standing
from memory.recall import reasons
from memory.recall.request import RecallRequest
from memory.receipts.outcomes import Fate, Outcome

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


class LoadedMemory(NamedTuple):
    """A memory as recall reads it. Before it is loaded, and once it is erased, only its id is known."""

    id: int
    space_id: int = 0
    space: str = ""
    kind: str = ""
    text: str = ""
    category: str = ""
    role: str = ""
    speaker: str = ""
    conversation: str = ""
    metadata: Mapping[str, Any] = MappingProxyType({})
    at: datetime = EARLIEST
    recorded_at: datetime = EARLIEST
    pinned: bool = False
    slot: str = ""
    standing: str = Standing.UNJUDGED
    standing_spans: tuple[Span, ...] = ()
    # Order within one moment: conversation id, message position, part.
    place: tuple[int, int, int] = (0, 0, 0)


class Candidate(NamedTuple):
    """A memory that a search found, from ranking to its receipt.

    `score` is the chance that the turn needs it. `fate` is None for those that go on to pack. `spans` are the
    offsets of what the block shows of its text.
    """

    memory: LoadedMemory
    score: float
    grounds: tuple[str, ...] = ()
    fate: Fate | None = None
    spans: tuple[Span, ...] = ()
    # For a bare answer such as "Yes": the id of the question, without which it must not stand.
    answers: int = 0
    # Which of its `part_keys` is nearest to the query, or -1.
    focus: int = -1
    shared_words: tuple[str, ...] = ()
    # For an episode: the lines that were chosen of it.
    offered: tuple[Span, ...] = ()

    @property
    def relevant(self) -> bool:
        """Before packing: it goes on because of the query, and not only as a pin."""
        return self.fate is None and reasons.UNASKED not in self.grounds

    @property
    def packed(self) -> bool:
        return self.fate is Fate.PACKED

    @property
    def whole(self) -> bool:
        return self.spans == ((0, len(self.memory.text)),)

    @property
    def reason(self) -> str:
        return reasons.sentence(self.grounds, self.shared_words)


class DerivedText(NamedTuple):
    """Text derived from memories, which it cites: an entity's dossier, or a model's synthesis."""

    title: str
    text: str
    day: str
    sources: tuple[int, ...] = ()


class BlockLine(NamedTuple):
    """How one memory stands in a block. With the memory's text, this is enough to write it again."""

    memory_id: int
    day: str
    spans: tuple[Span, ...]
    mark: str = ""
    # Whether it stands among the user's standing words, and not the past records.
    standing: bool = False


@dataclass(frozen=True)
class SearchResult:
    request: RecallRequest
    candidates: tuple[Candidate, ...] = ()
    # Why nothing is relevant. There may be pinned candidates all the same.
    outcome: Outcome | None = None
    # What was searched for, and the chance that the turn needs any memory.
    searched: str = ""
    need: float | None = None
    dossiers: tuple[DerivedText, ...] = ()
    synthesis: DerivedText | None = None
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
    lines: tuple[BlockLine, ...] = ()
    derived: tuple[DerivedText, ...] = ()
    # What the pinned memories take that the turn did not ask for, and why there is nothing else, if so.
    pinned_chars: int = 0
    only_pins: Outcome | None = None

    @property
    def items(self) -> list[Candidate]:
        """The relevant memories, best first, whether or not they fitted."""
        return [
            each
            for each in self.candidates
            if each.fate in (Fate.PACKED, Fate.CUT_BY_BUDGET, Fate.NOT_WORTH_IT)
        ]

    @property
    def packed_ids(self) -> list[int]:
        return [each.memory.id for each in self.candidates if each.packed]


@dataclass(frozen=True)
class Recalled:
    found: SearchResult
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


class OutOfTime(Exception):
    pass


class StageTimer:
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
