"""Puts questions through search and pack. It writes nothing, so lane figures never see it."""

from dataclasses import replace
from datetime import datetime

from memory.embedding import embedder, reranker
from memory.index.open_views import view_of
from memory.models import Question, Space
from memory.recall.packing.pack import pack
from memory.recall.profiles import Profile
from memory.recall.request import Filter, RecallRequest
from memory.recall.results import Packed, SearchResult
from memory.recall.search import search
from memory.receipts.outcomes import Fate
from memory.watch.results import Expected, Mark, QuestionResult, expected_by, holds

PATIENCE_SECONDS = 120.0


def repeatable(profile: Profile) -> Profile:
    """The profile without what differs between runs: the machine's load, and a language model's words."""
    return replace(profile, timeout=PATIENCE_SECONDS, synthesis=False)


def search_for(profile: Profile, space: Space, question: Question, now: datetime) -> SearchResult:
    ask = RecallRequest(space.name, question.ask, filter=Filter.from_json(question.filter), now=now)
    return search(repeatable(profile), ask)


def try_question(profile: Profile, space: Space, question: Question, now: datetime) -> QuestionResult:
    expected = expected_by(question, now)
    if expected is None:
        return QuestionResult(question.id, Mark.RETIRED)
    found = search_for(profile, space, question, now)
    packed = pack(profile, found)
    mark = mark_for(expected, found, packed, bool(profile.price))
    embedded = _has_vector(space, expected)
    return QuestionResult(
        question.id,
        mark,
        memory=expected.memory.id,
        rank=_rank(expected, found),
        semantic=found.semantic and embedded,
        embedded=embedded,
        block_chars=len(packed.block),
        cause=packed.outcome if mark is Mark.SEARCH_EMPTY else "",
    )


def mark_for(expected: Expected, found: SearchResult, packed: Packed, stops_early: bool) -> Mark:
    if _stands_in_block(expected.words, packed):
        return Mark.FOUND
    if _rank(expected, found):
        holders = (each.fate for each in packed.candidates if holds(each.memory.text, expected.words))
        return (
            Mark.LEFT_OUT
            if {Fate.NOT_WORTH_IT, Fate.PACKED}.intersection(holders) and stops_early
            else Mark.CUT_BY_BUDGET
        )
    return Mark.NOT_RETURNED if packed.items else Mark.SEARCH_EMPTY


def model_fault(profile: Profile) -> str:
    """A sentence if a model that this profile should run on is missing or has a stand-in."""
    statuses = [embedder.status(), *([reranker.status()] if profile.rerank else [])]
    return " ".join(status.message for status in statuses if status.cause not in ("", "off"))


def _stands_in_block(words: str, packed: Packed) -> bool:
    # The block's own headings and wrapper are no evidence, so the words must also be in what it quotes.
    quoted = [each.memory.text[start:end] for each in packed.candidates for start, end in each.spans]
    quoted += [each.text for each in packed.derived]
    return holds(packed.block, words) and any(holds(text, words) for text in quoted)


def _rank(expected: Expected, found: SearchResult) -> int | None:
    returned = (each.memory.text for each in found.candidates if each.fate is None)
    return next((rank for rank, text in enumerate(returned, 1) if holds(text, expected.words)), None)


def _has_vector(space: Space, expected: Expected) -> bool:
    view = view_of(space)
    return bool(view.has_vector[view.rows_of([expected.memory.id])].any())
