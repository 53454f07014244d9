"""Scores cases through the seam that users get: search, then pack."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.quality.baseline import PlainHybrid, dated_lines
from benchmarks.quality.datasets import flat
from benchmarks.quality.store import FOLLOW_UPS, Case
from memory.recall import profiles
from memory.recall.packing.pack import pack
from memory.recall.profiles import Profile
from memory.recall.request import RecallRequest
from memory.recall.results import Packed, SearchResult
from memory.recall.search import search
from memory.receipts import context

# On a busy machine a timeout would be scored as a miss.
LIVE, ANSWER = (replace(profile, timeout=600) for profile in (profiles.LIVE, profiles.ANSWER))
BUDGETS = (2_000, 8_000)


class Block(NamedTuple):
    """The share of the evidence in a block, the share of its lines that hold evidence, and its length."""

    found: float
    precision: float
    characters: int


def live(case: Case) -> Block:
    return block_of(case, pack(LIVE, searched(LIVE, case)))


def filled(case: Case) -> list[Block]:
    """Under `answer`, at each of BUDGETS."""
    profiles = [ANSWER.with_budget(budget) for budget in BUDGETS]
    found = searched(ANSWER, case)
    return [block_of(case, pack(profile, found)) for profile in profiles]


def plain_hybrid(case: Case) -> list[Block]:
    ranked = _plain_hybrid_of(case.space).ranked(case.question.text)
    blocks = [dated_lines(ranked, budget) for budget in BUDGETS]
    return [
        _scored(case, [flat(line) for line in block.split("\n- ") if line], len(block)) for block in blocks
    ]


def first_place(cases: Sequence[Case]) -> tuple[float, float]:
    """How often evidence ranks first: for Holdfast, and for plain hybrid."""
    ours, plain = [], []
    for case in cases:
        items = pack(ANSWER, searched(ANSWER, case)).items
        ours.append(bool(items) and items[0].memory.text in case.question.evidence)
        plain.append(
            _plain_hybrid_of(case.space).ranked(case.question.text)[0].text in case.question.evidence
        )
    return fmean(ours), fmean(plain)


def searched(profile: Profile, case: Case) -> SearchResult:
    """The turns before a case are not stored unless its set does so: the other cases would find them."""
    question = case.question
    with patch.object(context, "last_said", lambda *names: question.before[::-1]):
        return search(profile, RecallRequest(case.space, question.text, conversation=question.conversation))


def block_of(case: Case, packed: Packed) -> Block:
    """A follow-up's evidence is a long note, of which an excerpt counts."""
    lines = [
        flat(
            each.memory.text
            if case.kind == FOLLOW_UPS
            else " ".join(each.memory.text[start:end] for start, end in each.spans)
        )
        for each in packed.candidates
        if each.packed
    ]
    return _scored(case, lines, len(packed.block))


def _scored(case: Case, lines: Sequence[str], characters: int) -> Block:
    evidence = case.question.evidence
    found = fmean(any(piece in line for line in lines) for piece in evidence) if evidence else 0.0
    precision = fmean(any(piece in line for piece in evidence) for line in lines) if lines else 0.0
    return Block(found, precision, characters)


_plain_hybrid_of = cache(PlainHybrid)
