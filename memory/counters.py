"""Counters and histograms, kept in the database so that all processes add to one figure and a restart keeps it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F

from memory.db import receipts_alias, writing
from memory.models import RunningTotal

Labels = tuple[str, ...]
Totals = dict[str, dict[Labels, float]]
Increment = tuple[str, Labels, float]

# Stand where a histogram's series has its upper bound.
SUM = "sum"
UNBOUNDED = "+Inf"


@dataclass(frozen=True)
class Counter:
    name: str
    meaning: str
    labels: Labels

    def by(self, amount: float, *labels: str) -> list[Increment]:
        return [(self.name, labels, amount)]


@dataclass(frozen=True)
class Histogram:
    name: str
    meaning: str
    labels: Labels
    bounds: tuple[float, ...]

    def observing(self, value: float, *labels: str) -> list[Increment]:
        """Only the value's own bucket is counted. Whoever reads them adds them up."""
        bucket = next((str(float(bound)) for bound in self.bounds if value <= bound), UNBOUNDED)
        return [(self.name, (*labels, bucket), 1), (self.name, (*labels, SUM), value)]


TURNS = Counter("turns", "Turns by lane and outcome.", ("lane", "outcome"))
RECALL_DURATION = Histogram(
    "recall_duration_seconds",
    "Time to search and pack.",
    ("profile",),
    (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)
BLOCK_SIZE = Histogram(
    "block_characters",
    "Size of the blocks that held memory.",
    ("profile",),
    (250, 500, 1e3, 2e3, 4e3, 8e3, 16e3),
)
MODEL_CALLS = Counter(
    "model_calls", "Calls to the language model, by how they ended.", ("purpose", "outcome")
)
MODEL_TOKENS = Counter("model_spent_tokens", "Tokens spent on the language model.", ("purpose", "direction"))
MODEL_DURATION = Histogram(
    "model_call_duration_seconds",
    "Time of a model call.",
    ("purpose",),
    (0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320),
)
COUNTERS = (TURNS, MODEL_CALLS, MODEL_TOKENS)
HISTOGRAMS = (RECALL_DURATION, BLOCK_SIZE, MODEL_DURATION)


def add(increments: Iterable[Increment]) -> None:
    amounts: dict[tuple[str, str], float] = defaultdict(float)
    for name, values, amount in increments:
        amounts[name, json.dumps(values)] += amount
    series = sorted(amounts)  # Writers that lock rows in one order cannot deadlock.
    with writing(receipts_alias()):
        RunningTotal.objects.bulk_create(
            [RunningTotal(name=name, labels=labels) for name, labels in series], ignore_conflicts=True
        )
        for name, labels in series:
            RunningTotal.objects.filter(name=name, labels=labels).update(
                value=F("value") + amounts[name, labels]
            )


def totals(*names: str) -> Totals:
    """Of the named metrics, or of all."""
    rows = RunningTotal.objects.filter(name__in=names) if names else RunningTotal.objects.all()
    found: Totals = defaultdict(dict)
    for name, labels, value in rows.order_by("name", "labels").values_list("name", "labels", "value"):
        found[name][tuple(json.loads(labels))] = value
    return found
