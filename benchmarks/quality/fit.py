"""Fits the ranker: a softmax over each question's shortlist, with the product's own signals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils import timezone
from sklearn.utils.extmath import softmax

from benchmarks.quality.datasets import flat
from benchmarks.quality.store import Case
from memory.index.columns import Floats
from memory.recall import profiles
from memory.recall.loading import load_memories
from memory.recall.ranking.model import Weights
from memory.recall.ranking.query import read_query
from memory.recall.ranking.rank import examine
from memory.recall.request import RecallRequest
from memory.recall.results import StageTimer
from memory.recall.scope import scopes_of

# Pulls each weight towards zero: three of the four kinds of data have under 200 questions.
PENALTY = 0.001
CLOSE_ENOUGH = 1e-7


@dataclass(frozen=True)
class Example:
    kind: str
    fold: int | None
    names: tuple[str, ...]
    # [candidate, signal]
    values: Floats
    # The share of the question's evidence that each candidate holds.
    wanted: Floats


def examples(cases: Iterable[Case]) -> list[Example]:
    """Of the cases that may be fitted on, those with evidence on the shortlist."""
    found = (_example(case) for case in cases if case.fold is not None)
    return [each for each in found if each and each.wanted.any()]


def fit(given: Sequence[Example]) -> Weights:
    """Newton's method. A kind of data counts by the root of its size, so the largest does not decide alone."""
    sizes = Counter(each.kind for each in given)
    importance = np.array([sizes[each.kind] ** -0.5 for each in given])
    importance /= importance.sum()
    weights: Floats = np.zeros(len(given[0].names))
    best_loss, step = np.inf, weights
    while True:
        loss, slope, curvature = _objective(given, importance, weights - step)
        if loss > best_loss:
            step = step / 2
            continue
        weights, best_loss, step = weights - step, loss, np.linalg.solve(curvature, slope)
        if step @ slope < CLOSE_ENOUGH:
            rounded = zip(given[0].names, weights.round(2).tolist(), strict=True)
            return {name: weight for name, weight in rounded if weight}


def _objective(given: Sequence[Example], importance: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
    loss, slope = PENALTY * float(weights @ weights), 2 * PENALTY * weights
    curvature = 2 * PENALTY * np.eye(len(weights))
    for each, share in zip(given, importance, strict=True):
        values, mass = each.values.astype(np.float64), each.wanted.sum()
        chances = softmax((values @ weights)[None])[0]
        spread = values - chances @ values
        loss -= share * each.wanted @ np.log(chances + 1e-300)
        slope -= share * each.wanted @ spread
        curvature += share * mass * (spread.T * chances) @ spread
    return loss, slope, curvature


def _example(case: Case) -> Example | None:
    now = timezone.now()
    scopes = scopes_of(profiles.ANSWER, RecallRequest(case.space), now)
    examined = examine(read_query(case.question.text, now), scopes, profiles.ANSWER, StageTimer(timeout=600))
    if examined is None:
        return None
    memory_ids = examined.matches.id.tolist()
    memories = load_memories(memory_ids)
    texts = [flat(memories[memory_id].text) for memory_id in memory_ids]
    wanted = np.mean([[piece in text for text in texts] for piece in case.question.evidence], axis=0)
    values = np.array(list(examined.features.values()), np.float32).T
    return Example(case.kind, case.fold, tuple(examined.features), values, wanted)
