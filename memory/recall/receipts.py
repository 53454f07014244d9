"""A recall as its receipt holds it, in ids and spans, and the block built again from those."""

import zlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memory import tracing
from memory.access import Grant
from memory.errors import NotFound
from memory.index.terms import QueryWord, query_words, terms
from memory.models import TrialReceipt, TurnReceipt
from memory.predicates.limits import LARGEST_ID
from memory.predicates.scope import covers
from memory.recall.loading import load_memories
from memory.recall.packing import block
from memory.recall.profiles import Profile
from memory.recall.request import Filter, RecallRequest, read_time, write_time
from memory.recall.results import (
    STAGES,
    BlockLine,
    Candidate,
    DerivedText,
    LoadedMemory,
    Packed,
    SearchResult,
)
from memory.receipts import store
from memory.receipts.outcomes import Fate, Outcome
from memory.receipts.store import listed


@dataclass(frozen=True)
class ReceiptView:
    id: int
    trial: bool
    space: str
    lane: str
    conversation: str
    profile: str
    outcome: Outcome
    memory_chars: int
    memory_count: int
    pinned_chars: int
    duration_ms: float
    semantic: bool
    created_at: datetime
    query: str
    request: RecallRequest
    detailed: bool = False
    numbers: dict[str, Any] = field(default_factory=dict)
    embedder: str | None = None
    reranker: str | None = None
    notices: tuple[str, ...] = ()
    timings: dict[str, float] = field(default_factory=dict)
    error: str = ""
    trace_id: str | None = None
    # The chance that the turn needed any memory.
    need: float | None = None
    candidates: tuple[Candidate, ...] = ()
    block: str = ""
    # False once something in the block was erased or edited, or the receipt has lost its detail.
    block_exact: bool = False

    @property
    def spaces(self) -> tuple[str, ...]:
        return self.request.spaces

    @property
    def pins_only(self) -> bool:
        return self.pinned_chars > 0 and not self.memory_chars

    def as_json(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name not in ("request", "candidates")}
        return plain | {
            "conversation": self.conversation or None,
            "also": list(self.request.also),
            "filter": self.request.filter.as_json(),
            "as_of": write_time(self.request.as_of),
            "candidates": [
                {"id": c.memory.id, "score": c.score, "fate": c.fate, "reason": c.reason, "spans": c.spans}
                for c in self.candidates
            ],
        }


def write(
    profile: Profile,
    found: SearchResult,
    packed: Packed,
    *,
    lane: str,
    at: datetime,
    trial: bool,
    key: str,
    error: str = "",
) -> int:
    request = found.request
    columns: dict[str, Any] = {
        "space": request.space,
        "lane": lane,
        "conversation": request.conversation,
        "profile": profile.name,
        "outcome": (packed.only_pins or packed.outcome).value,
        # A turn that got nothing but pins counts as empty, or they would hide a starved lane.
        "memory_chars": 0 if packed.only_pins else len(packed.block),
        "memory_count": 0 if packed.only_pins else len(packed.lines),
        "pinned_chars": len(packed.block) if packed.only_pins else packed.pinned_chars,
        "duration_ms": round(sum(found.timings.values()), 2),
        "semantic": found.semantic,
        "created_at": at,
        "query": request.query,
        "derived": [list(addition) for addition in packed.derived] or None,
        "also": "".join(listed(name) for name in request.spaces[1:]),
        "detail": _detail(profile, found, packed, error),
    }
    given = [(each.memory.space_id, each.memory.id) for each in packed.candidates if each.packed]
    if trial:
        return store.save_trial(columns)
    awaits_reply = request.conversation and request.query
    return store.save_turn(columns | {"messages_seen": 0 if awaits_reply else None}, key, given)


def find_receipt(grant: Grant, receipt_id: int, *, trial: bool = False) -> ReceiptView:
    """Its block may hold memories of every space that was asked, so the grant must cover them all."""
    view = read(receipt_id, trial=trial)
    if view is None or not all(covers(grant.prefix, name) for name in view.spaces):
        raise NotFound(f"There is no receipt {receipt_id}.")
    return view


def read(receipt_id: int, trial: bool = False) -> ReceiptView | None:
    table: type[TrialReceipt | TurnReceipt] = TrialReceipt if trial else TurnReceipt
    row = table.objects.filter(id=receipt_id).first() if 0 < receipt_id <= LARGEST_ID else None
    if row is None:
        return None
    detail = row.detail or {}
    also = tuple(filter(None, row.also.split("\n")))
    wanted = Filter.from_json(detail.get("filter", {}))
    return ReceiptView(
        id=row.id,
        trial=trial,
        space=row.space,
        lane=row.lane,
        conversation=row.conversation,
        profile=row.profile,
        outcome=Outcome(row.outcome),
        memory_chars=row.memory_chars,
        memory_count=row.memory_count,
        pinned_chars=row.pinned_chars,
        duration_ms=row.duration_ms,
        semantic=row.semantic,
        created_at=row.created_at,
        query=row.query,
        request=RecallRequest(
            row.space, row.query, also, row.conversation, wanted, read_time(detail.get("as_of"))
        ),
        **(_from_detail(detail, row.derived or [], row.query, {row.space, *also}) if detail else {}),
    )


def _from_detail(
    detail: dict[str, Any], derived: list[list[Any]], query: str, spaces: set[str]
) -> dict[str, Any]:
    recollected = load_memories([memory_id for memory_id, *_ in detail["candidates"]])
    # After a restore from an older backup, an id may have gone to a memory of another space.
    memories = {key: memory for key, memory in recollected.items() if memory.space in spaces}
    lines = [
        BlockLine(key, day, tuple(map(tuple, spans)), *rest) for key, day, spans, *rest in detail["lines"]
    ]
    spans = {line.memory_id: line.spans for line in lines}
    words = query_words(query)
    rebuilt = block.write(lines, memories, [DerivedText(*addition) for addition in derived])
    candidates = tuple(
        Candidate(
            memories.get(key) or LoadedMemory(key),
            score,
            tuple(grounds.split()),
            Fate(fate),
            spans.get(key, ()),
            shared_words=_shared_words(words, memories.get(key)),
        )
        for key, score, fate, grounds in detail["candidates"]
    )
    return {name: detail[name] for name in ("numbers", "embedder", "reranker", "error")} | {
        "detailed": True,
        "need": detail.get("need"),
        "trace_id": detail.get("trace_id"),
        # PostgreSQL does not keep the order of a JSON object's keys.
        "timings": dict(sorted(detail["timings"].items(), key=lambda stage: STAGES.index(stage[0]))),
        "notices": tuple(detail["notices"]),
        "candidates": candidates,
        "block": rebuilt,
        "block_exact": checksum(rebuilt) == detail["checksum"],
    }


def _shared_words(words: list[QueryWord], memory: LoadedMemory | None) -> tuple[str, ...]:
    present = set(terms(memory.text)) if memory else set()
    return tuple(word.text for word in words if present.intersection(word.spellings))


def checksum(block: str) -> int:
    return zlib.crc32(block.encode())


def _detail(profile: Profile, found: SearchResult, packed: Packed, error: str) -> dict[str, Any]:
    return {
        "numbers": profile.numbers(),
        "filter": found.request.filter.as_json(),
        "as_of": write_time(found.request.as_of),
        "embedder": found.embedder,
        "reranker": found.reranker,
        "notices": found.notices,
        "timings": {stage: round(ms, 2) for stage, ms in found.timings.items()},
        "error": error,
        "trace_id": tracing.current_trace_id(),
        "need": None if found.need is None else round(found.need, 3),
        "candidates": [
            [c.memory.id, round(c.score, 5), c.fate, " ".join(c.grounds)] for c in packed.candidates
        ],
        "lines": packed.lines,
        "checksum": checksum(packed.block),
    }
