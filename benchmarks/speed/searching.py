"""Search in-process, beside Chroma, and what the sign-bit pass costs in quality."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from more_itertools import sliced
from threadpoolctl import threadpool_limits

from benchmarks.speed import peers
from benchmarks.speed.corpus import Question
from benchmarks.speed.figures import RUNS, Figure, median, milliseconds
from benchmarks.speed.store import KEYS, REAL_SPACE, SPACE
from memory.index import key_table
from memory.recall.packing.pack import pack
from memory.recall.profiles import LIVE
from memory.recall.request import Filter, RecallRequest
from memory.recall.search import search

PROJECT = "p3"
PER_ROUND = 60
SLOW_PER_ROUND = 4
SHORTCUT_QUESTIONS = 500


def time_searches(queries: Sequence[str], project: str | None = None, space: str = SPACE) -> list[float]:
    only = Filter(metadata={"project": project}) if project else Filter()
    return [milliseconds(_search, RecallRequest(space, query, filter=only)) for query in queries]


def _search(ask: RecallRequest) -> None:
    found = search(LIVE, ask)
    if found.notices or not found.semantic:
        raise SystemExit(f"The search was not a whole one: {found.notices}")


def beside_chroma(queries: Sequence[str], python: Path | None, work: Path) -> Iterator[Figure]:
    """In alternating rounds, so that a busy moment of the machine weighs on both."""
    times: dict[str, list[float]] = {"ours": [], "ours filtered": [], "chroma": [], "chroma filtered": []}
    # BLAS gets one thread, as in a web process.
    with (
        threadpool_limits(1, user_api="blas"),
        peers.running(python, work) if python else nullcontext() as chroma,
    ):
        time_searches(queries[-PER_ROUND:])
        if chroma:
            chroma.time(queries[-PER_ROUND:])
        for start in range(0, RUNS * PER_ROUND, PER_ROUND):
            asked = queries[start : start + PER_ROUND]
            times["ours"] += time_searches(asked)
            times["ours filtered"] += time_searches(asked, PROJECT)
            if chroma:
                times["chroma"] += chroma.time(asked)
                times["chroma filtered"] += chroma.time(asked[:SLOW_PER_ROUND], PROJECT)
    ours, filtered = median(times["ours"]), median(times["ours filtered"])
    beside, beside_filtered, met = "no peer was run", "", None
    if chroma:
        theirs = median(times["chroma"])
        rounds = zip(sliced(times["ours"], PER_ROUND), sliced(times["chroma"], PER_ROUND), strict=True)
        ratio = median([median(own) / median(other) for own, other in rounds])
        beside = f"Chroma {chroma.version}, vectors only: {theirs:.1f} ms (ratio {ratio:.2f})"
        beside_filtered, met = f"Chroma: {median(times['chroma filtered']):.0f} ms", ratio <= 0.9
    yield Figure(
        "`live` search in-process, embedding included", f"{ours:.1f} ms", beside, "≤ 0.9 x Chroma", met
    )
    yield Figure(
        "the same, filtered to a tenth", f"{filtered:.1f} ms", beside_filtered, "no slower", filtered <= ours
    )


def float32_scan() -> float:
    """The baseline for HTTP: one query against as many float32 vectors as the store has keys."""
    matrix = np.random.default_rng(0).standard_normal((KEYS, 384), np.float32)
    return median([milliseconds(np.matmul, matrix, matrix[row]) for row in range(40)])


def shortcut(questions: Sequence[Question]) -> Iterator[Figure]:
    asked = questions[:SHORTCUT_QUESTIONS]
    for space, name in ((REAL_SPACE, "the real turns alone"), (SPACE, "all 57,000")):
        short = _evidence_in_block(space, asked)
        with patch.object(key_table, "KEPT_SHARE", 1.0):
            exact = _evidence_in_block(space, asked)
        what = f"evidence in the block with the sign-bit pass, {name}"
        yield Figure(what, f"{short:.3f}", f"exact scan: {exact:.3f}", "within 0.01", exact - short <= 0.01)


def _evidence_in_block(space: str, questions: Sequence[Question]) -> float:
    shares = []
    for question in questions:
        block = pack(LIVE, search(LIVE, RecallRequest(space, question.text))).block
        shares.append(np.mean([text in block for text in question.evidence]))
    return float(np.mean(shares))
