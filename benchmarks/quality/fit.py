"""Fits the ranker, a softmax over each question's shortlist, and then the two logistic models of the chances."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from django.utils import timezone
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import softmax

from benchmarks.quality.datasets import flat
from benchmarks.quality.store import CHATS, NOTES, Case
from memory.index.columns import Floats
from memory.recall import profiles
from memory.recall.loading import load_memories
from memory.recall.ranking import chance, model
from memory.recall.ranking.examine import Examined, examine
from memory.recall.ranking.features import Features
from memory.recall.ranking.model import SearchMode, Weights
from memory.recall.ranking.rank import shares_of
from memory.recall.request import RecallRequest
from memory.recall.results import StageTimer
from memory.recall.scope import scopes_of

# Pulls each weight towards zero: most kinds of data have under 200 questions.
PENALTY = 0.0006
CHANCE_PENALTY = 0.0001
# These two are small, but their labels are not this project's own.
COUNTED_TWICE = (NOTES, CHATS)
CLOSE_ENOUGH = 1e-7

Stages = dict[str, Weights]


@dataclass(frozen=True)
class Example:
    kind: str
    fold: int | None
    examined: Examined
    needs_memory: bool
    # The share of the question's evidence that each candidate holds.
    wanted: Floats


def examples(cases: Iterable[Case]) -> list[Example]:
    """Of the cases that may be fitted on. Searches in another language are left to the weights for keywords."""
    found = (_example(case) for case in cases if case.fold is not None)
    return [each for each in found if each and each.examined.mode is not SearchMode.FOREIGN]


def fit(given: Sequence[Example]) -> Stages:
    answerable = [each for each in given if each.wanted[each.examined.matches.news].any()]
    weights = fit_ranker(answerable)
    with patch.object(model, "weights_for", lambda mode: weights):
        shares = {id(each): shares_of(each.examined) for each in given}
    turns = [
        chance.of_turn(it.query, it.matches, it.meaning, shares[id(each)][2], it.size)
        for each in given
        for it in [each.examined]
    ]
    # Each kind of data counts as if half of its turns needed nothing.
    groups = [(each.kind, each.needs_memory) for each in given]
    sizes, kinds = Counter(groups), Counter(each.kind for each in given)
    memories = [
        chance.of_memories(each.examined.matches, each.examined.meaning, shares[id(each)][1])
        for each in answerable
    ]
    counts = [
        np.full(len(each.wanted), share) * each.examined.matches.news
        for each, share in zip(answerable, _importance(answerable), strict=True)
    ]
    return {
        "rank": weights,
        "turn": _fit_logistic(
            turns,
            [[each.needs_memory] for each in given],
            [[kinds[group[0]] ** 0.25 / sizes[group]] for group in groups],
        ),
        "memory": _fit_logistic(
            memories, [each.wanted > 0 for each in answerable], counts, CHANCE_PENALTY / 100
        ),
    }


def _importance(given: Sequence[Example]) -> Floats:
    """A kind of data counts by the root of its size, so that the largest does not decide alone."""
    sizes = Counter(each.kind for each in given)
    importance = np.array([sizes[each.kind] ** -0.5 * (1 + (each.kind in COUNTED_TWICE)) for each in given])
    return np.asarray(importance / importance.sum())


def _fit_logistic(
    features: Sequence[Features],
    labels: Sequence[ArrayLike],
    counts: Sequence[ArrayLike],
    penalty: float = CHANCE_PENALTY,
) -> Weights:
    values, weight = np.vstack([_values(each) for each in features]), np.concatenate(counts)
    fitted = LogisticRegression(C=1 / penalty, fit_intercept=False, solver="newton-cholesky")
    fitted.fit(values, np.concatenate(labels), weight / weight.sum())
    return _named(features[0], fitted.coef_[0])


def fit_ranker(given: Sequence[Example]) -> Weights:
    """Newton's method."""
    lists = [
        (_values(each.examined.features)[news], each.wanted[news])
        for each in given
        for news in [each.examined.matches.news]
    ]
    weights: Floats = np.zeros(lists[0][0].shape[1])
    best_loss, step, importance = np.inf, weights, _importance(given)
    while True:
        loss, slope, curvature = _objective(lists, importance, weights - step)
        if loss > best_loss:
            step = step / 2
            continue
        weights, best_loss, step = weights - step, loss, np.linalg.solve(curvature, slope)
        if step @ slope < CLOSE_ENOUGH:
            return _named(given[0].examined.features, weights)


def _objective(
    lists: Sequence[tuple[Floats, Floats]], importance: Floats, weights: Floats
) -> tuple[float, Floats, Floats]:
    loss, slope = PENALTY * float(weights @ weights), 2 * PENALTY * weights
    curvature = 2 * PENALTY * np.eye(len(weights))
    for (values, wanted), share in zip(lists, importance, strict=True):
        chances = softmax((values @ weights)[None])[0]
        spread = values - chances @ values
        loss -= share * wanted @ np.log(chances + 1e-300)
        slope -= share * wanted @ spread
        curvature += share * wanted.sum() * (spread.T * chances) @ spread
    return loss, slope, curvature


def _values(features: Features) -> Floats:
    return np.array(list(features.values()), np.float64).T


def _named(names: Iterable[str], weights: Floats) -> Weights:
    return {name: weight for name, weight in zip(names, weights.round(2).tolist(), strict=True) if weight}


def _example(case: Case) -> Example | None:
    now, question = timezone.now(), case.question
    scopes = scopes_of(profiles.ANSWER, RecallRequest(case.space), now)
    parts = examine(
        question.text, now, scopes, profiles.ANSWER.limit, StageTimer(600), lambda: question.before[::-1]
    )
    if not parts:
        return None
    memory_ids = parts[0].matches.id.tolist()
    memories = load_memories(memory_ids)
    texts = [flat(memories[memory_id].text) for memory_id in memory_ids]
    held = [[piece in text for text in texts] for piece in question.evidence]
    return Example(
        case.kind, case.fold, parts[0], bool(held), np.mean(held, axis=0) if held else np.zeros(len(texts))
    )
