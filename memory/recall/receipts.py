"""Reads a receipt, and builds its block again from ids and spans."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memory.access import Grant
from memory.errors import NotFound
from memory.index.terms import QueryWord, query_words, terms
from memory.models.receipts import TrialReceipt, TurnReceipt
from memory.predicates.scope import covers
from memory.recall import block, reasons
from memory.recall.ask import Ask, Filter, read_time, write_time
from memory.recall.clock import STAGES
from memory.recall.recollect import recollect
from memory.recall.record import checksum, report_unreachable
from memory.recall.results import Digest, Fate, Line, Outcome, Recollection, Span

__all__ = ["ReceiptCandidate", "ReceiptView", "find_receipt", "read", "report_unreachable"]

LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class ReceiptCandidate:
    memory_id: int
    score: float
    fate: Fate
    reason: str
    spans: tuple[Span, ...]
    memory: Recollection | None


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
    duration_ms: float
    semantic: bool
    created_at: datetime
    query: str
    ask: Ask
    detailed: bool = False
    numbers: dict[str, Any] = field(default_factory=dict)
    embedder: str | None = None
    reranker: str | None = None
    notices: tuple[str, ...] = ()
    timings: dict[str, float] = field(default_factory=dict)
    error: str = ""
    candidates: tuple[ReceiptCandidate, ...] = ()
    block: str = ""
    # False once something in the block was erased or edited, or the receipt has lost its detail.
    block_exact: bool = False

    @property
    def spaces(self) -> tuple[str, ...]:
        return self.ask.spaces

    def as_json(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name not in ("ask", "candidates")}
        return plain | {
            "conversation": self.conversation or None,
            "also": list(self.ask.also),
            "filter": self.ask.filter.as_json(),
            "as_of": write_time(self.ask.as_of),
            "candidates": [
                {"id": c.memory_id, "score": c.score, "fate": c.fate, "reason": c.reason, "spans": c.spans}
                for c in self.candidates
            ],
        }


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
        duration_ms=row.duration_ms,
        semantic=row.semantic,
        created_at=row.created_at,
        query=row.query,
        ask=Ask(row.space, row.query, also, row.conversation, wanted, read_time(detail.get("as_of"))),
        **(_from_detail(detail, row.digests or [], row.query, {row.space, *also}) if detail else {}),
    )


def _from_detail(
    detail: dict[str, Any], digests: list[list[Any]], query: str, spaces: set[str]
) -> dict[str, Any]:
    recollected = recollect([memory_id for memory_id, *_ in detail["candidates"]])
    # After a restore from an older backup, an id may have gone to a memory of another space.
    memories = {key: memory for key, memory in recollected.items() if memory.space in spaces}
    lines = [Line(key, day, tuple(map(tuple, spans)), mark) for key, day, spans, mark in detail["lines"]]
    spans = {line.memory_id: line.spans for line in lines}
    words = query_words(query)
    rebuilt = block.write(lines, memories, [Digest(*digest) for digest in digests])
    candidates = tuple(
        ReceiptCandidate(
            memory_id=key,
            score=score,
            fate=Fate(fate),
            reason=reasons.sentence(grounds.split(), _shared_words(words, memories.get(key))),
            spans=spans.get(key, ()),
            memory=memories.get(key),
        )
        for key, score, fate, grounds in detail["candidates"]
    )
    return {name: detail[name] for name in ("numbers", "embedder", "reranker", "error")} | {
        "detailed": True,
        # PostgreSQL does not keep the order of a JSON object's keys.
        "timings": dict(sorted(detail["timings"].items(), key=lambda stage: STAGES.index(stage[0]))),
        "notices": tuple(detail["notices"]),
        "candidates": candidates,
        "block": rebuilt,
        "block_exact": checksum(rebuilt) == detail["checksum"],
    }


def _shared_words(words: list[QueryWord], memory: Recollection | None) -> list[str]:
    present = set(terms(memory.text)) if memory else set()
    return [word.text for word in words if present.intersection(word.spellings)]
