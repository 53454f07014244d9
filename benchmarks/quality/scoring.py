"""Scores cases through the seam that users get: search, then pack."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

from benchmarks.quality.baseline import PlainHybrid, dated_lines
from benchmarks.quality.datasets import flat
from benchmarks.quality.store import Case
from memory.recall import profiles
from memory.recall.packing.pack import pack
from memory.recall.request import RecallRequest
from memory.recall.search import search

# On a busy machine a timeout would be scored as a miss.
LIVE, ANSWER = (replace(profile, timeout=600) for profile in (profiles.LIVE, profiles.ANSWER))

# The share of the evidence in 2,000 characters, in 8,000, and in the ten best memories.
Scores = tuple[float, float, float]


def holdfast(case: Case) -> Scores:
    ask = RecallRequest(case.space, case.question.text)
    live, answer = (pack(profile, search(profile, ask)) for profile in (LIVE, ANSWER))
    return _scores(case, live.block, answer.block, [item.memory.text for item in answer.items])


def plain_hybrid(case: Case) -> Scores:
    ranked = _plain_hybrid_of(case.space).ranked(case.question.text)
    short, long = (dated_lines(ranked, profile.budget) for profile in (LIVE, ANSWER))
    return _scores(case, short, long, [memory.text for memory in ranked])


def silence(asked: Iterable[tuple[str, str]]) -> float:
    """The share of these prompts, each after its space, that get an empty block."""
    return fmean(not pack(LIVE, search(LIVE, RecallRequest(space, prompt))).block for space, prompt in asked)


def first_place(cases: Sequence[Case]) -> tuple[float, float]:
    """How often evidence ranks first: for Holdfast, and for plain hybrid."""
    ours, plain = [], []
    for case in cases:
        items = pack(LIVE, search(LIVE, RecallRequest(case.space, case.question.text))).items
        ours.append(bool(items) and items[0].memory.text in case.question.evidence)
        plain.append(
            _plain_hybrid_of(case.space).ranked(case.question.text)[0].text in case.question.evidence
        )
    return fmean(ours), fmean(plain)


_plain_hybrid_of = cache(PlainHybrid)


def _scores(case: Case, short_block: str, long_block: str, ranked: Sequence[str]) -> Scores:
    def share_in(text: str) -> float:
        flattened = flat(text)
        return fmean(piece in flattened for piece in case.question.evidence)

    return share_in(short_block), share_in(long_block), share_in(" | ".join(ranked[:10]))
