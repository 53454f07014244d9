"""Fits the ranker: a softmax over each question's shortlist, with the product's own signals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils import timezone
from scipy.optimize import minimize

from benchmarks.quality.datasets import Question, flat
from memory.recall import profiles
from memory.recall.arrays import Floats
from memory.recall.ask import Ask
from memory.recall.clock import Clock
from memory.recall.query import read_query
from memory.recall.ranker import Weights
from memory.recall.ranking import examine
from memory.recall.recollect import recollect
from memory.recall.scope import scopes_of
from memory.recall.signals import Signals

# Pulls each weight towards zero: three of the four kinds of data have under 200 questions.
PENALTY = 0.001


@dataclass(frozen=True)
class Example:
    kind: str
    fold: int
    signals: Signals
    # Sums to 1 over the candidates that hold evidence.
    wanted: Floats


def example(kind: str, fold: int, space: str, question: Question) -> Example | None:
    """None if no evidence made the shortlist: no weights could then help."""
    now = timezone.now()
    scopes = scopes_of(profiles.ANSWER, Ask(space), now)
    examined = examine(read_query(question.text, now), scopes, profiles.ANSWER, Clock(timeout=60))
    if examined is None:
        return None
    memory_ids = examined.matches.id.tolist()
    memories = recollect(memory_ids)
    texts = [flat(memories[memory_id].text) for memory_id in memory_ids]
    wanted = np.array([any(piece in text for piece in question.evidence) for text in texts], np.float32)
    return Example(kind, fold, examined.signals, wanted / wanted.sum()) if wanted.any() else None


def fit(examples: Sequence[Example], penalty: float = PENALTY) -> Weights:
    """A kind of data counts by the square root of its size, so that the largest does not decide alone."""
    names = list(examples[0].signals)
    values = np.concatenate([np.array([each.signals[name] for name in names], np.float32).T for each in examples])
    lengths = [len(each.wanted) for each in examples]
    starts = np.cumsum([0, *lengths[:-1]])
    sizes = Counter(each.kind for each in examples)
    importance = np.array([sizes[each.kind] ** -0.5 for each in examples])
    importance /= importance.sum()
    row_importance = np.repeat(importance, lengths)
    wanted_values = (np.concatenate([each.wanted for each in examples]) * row_importance) @ values

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        logits = (values @ weights.astype(np.float32)).astype(np.float64)
        odds = np.exp(logits)
        totals = np.add.reduceat(odds, starts)
        loss = importance @ np.log(totals) - wanted_values @ weights + penalty * weights @ weights
        expected = (odds * np.repeat(importance / totals, lengths)).astype(np.float32) @ values
        return float(loss), expected - wanted_values + 2 * penalty * weights

    best = minimize(loss_and_slope, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return {name: round(float(weight), 3) for name, weight in zip(names, best.x, strict=True) if abs(weight) >= 0.001}
