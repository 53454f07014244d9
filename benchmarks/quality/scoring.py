"""Scores cases through the seam that users get: search, then pack."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from statistics import mean

from benchmarks.quality.baseline import PlainHybrid, dated_lines
from benchmarks.quality.datasets import Corpus, flat
from benchmarks.quality.store import Case, load
from memory.recall import profiles
from memory.recall.ask import Ask
from memory.recall.pack import pack
from memory.recall.search import search

# On a busy machine a timeout would be scored as a miss.
LIVE, ANSWER = (replace(profile, timeout=600) for profile in (profiles.LIVE, profiles.ANSWER))
COLUMNS = ("in 2,000", "in 8,000", "recall at 10")

Scores = tuple[float, float, float]


def holdfast(case: Case) -> Scores:
    ask = Ask(case.space, case.question.text)
    live, answer = (pack(profile, search(profile, ask)) for profile in (LIVE, ANSWER))
    return _scores(case, live.block, answer.block, [item.memory.text for item in answer.items])


def plain_hybrid(case: Case) -> Scores:
    ranked = _plain_hybrid_of(case.space).ranked(case.question.text)
    short, long = (dated_lines(ranked, profile.budget) for profile in (LIVE, ANSWER))
    return _scores(case, short, long, [memory.text for memory in ranked])


def by_kind(cases: Iterable[Case], scorer: Callable[[Case], Scores]) -> dict[str, list[Scores]]:
    scores = defaultdict(list)
    for case in cases:
        scores[case.kind].append(scorer(case))
    return scores


def table(title: str, scores: dict[str, list[Scores]]) -> str:
    lines = [f"| {title} | questions | {' | '.join(COLUMNS)} |", "|---" * (len(COLUMNS) + 2) + "|"]
    for kind, rows in scores.items():
        means = " | ".join(f"{mean(column):.3f}" for column in zip(*rows, strict=True))
        lines.append(f"| {kind} | {len(rows)} | {means} |")
    return "\n".join(lines) + "\n"


def silence(spaces: Iterable[str], prompts: Sequence[str]) -> float:
    """The share of these prompts that get an empty block."""
    return mean(not pack(LIVE, search(LIVE, Ask(space, prompt))).block for space in spaces for prompt in prompts)


def latest_first(successions: Sequence[Corpus]) -> tuple[float, float]:
    """How often the note that holds now ranks first: for Holdfast, and for plain hybrid."""
    ours, plain = [], []
    for corpus in successions:
        space, (question,) = load(corpus), corpus.questions
        items = pack(LIVE, search(LIVE, Ask(space, question.text))).items
        ours.append(bool(items) and items[0].memory.text in question.evidence)
        plain.append(PlainHybrid(space).ranked(question.text)[0].text in question.evidence)
    return mean(ours), mean(plain)


_plain_hybrid_of = cache(PlainHybrid)


def _scores(case: Case, short_block: str, long_block: str, ranked: Sequence[str]) -> Scores:
    def share_in(text: str) -> float:
        flattened = flat(text)
        return mean(piece in flattened for piece in case.question.evidence)

    return share_in(short_block), share_in(long_block), share_in(" | ".join(ranked[:10]))
