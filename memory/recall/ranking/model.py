"""A linear ranker. `python -m benchmarks.quality fit` writes its weights."""

import json
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np

from memory.index.columns import Flags, Floats, Ints
from memory.recall.ranking.features import Features

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# In log odds: the least that is worth naming as a reason.
NOTABLE = 0.5
MOST_GROUNDS = 3

Weights = dict[str, float]


class SearchMode(StrEnum):
    """How far the embedder can be trusted with this query."""

    SEMANTIC = "semantic"
    FOREIGN = "foreign"
    KEYWORDS = "keywords"


@dataclass(frozen=True)
class Scored:
    logits: Floats
    # [ground, candidate], against the average candidate.
    contributions: Floats
    ground_names: tuple[str, ...]

    def grounds(self, candidates: Ints) -> list[tuple[str, ...]]:
        """For each, what raised it most, and the one thing that lowered it most."""
        found = []
        for column in self.contributions[:, candidates].T.tolist():
            ranked = sorted(zip(column, self.ground_names, strict=True), reverse=True)
            raised = [name for amount, name in ranked[:MOST_GROUNDS] if amount >= NOTABLE]
            amount, name = ranked[-1]
            found.append((*raised, f"-{name}") if amount <= -NOTABLE else tuple(raised))
        return found


@cache
def shipped() -> dict[str, dict[str, Weights]]:
    """By search mode: the weights that `rank`, and those of the chances for the `turn` and for each `memory`."""
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def weights_for(mode: SearchMode, stage: str = "rank") -> Weights:
    """An English embedder half understands another language: it has half a say in ranking, and none in the chances."""
    if mode is not SearchMode.FOREIGN:
        return shipped()[mode][stage]
    semantic, keywords = shipped()[SearchMode.SEMANTIC][stage], shipped()[SearchMode.KEYWORDS][stage]
    if stage != "rank":
        return keywords
    return {name: (semantic.get(name, 0.0) + keywords.get(name, 0.0)) / 2 for name in semantic | keywords}


def score(features: Features, weights: Weights) -> Scored:
    values = np.array([features[name] for name in weights], np.float32)
    by_ground, ground_names = _by_ground(tuple(weights.items()))
    contributions = by_ground @ values
    against_average = contributions - contributions.mean(axis=1, keepdims=True)
    return Scored(contributions.sum(axis=0), against_average, ground_names)


def shares(logits: Floats, competing: Flags) -> Floats:
    """Each candidate's chance of being the one that is wanted, if any is. Those of `competing` sum to 1."""
    among = logits[competing] if competing.any() else logits
    odds = np.exp(np.minimum(logits.astype(np.float64) - among.max(), 50))
    return np.asarray(np.minimum(odds / np.exp(among - among.max()).sum(), 1))


@cache
def _by_ground(weights: tuple[tuple[str, float], ...]) -> tuple[Floats, tuple[str, ...]]:
    names = tuple(dict.fromkeys(name.split(".")[0] for name, _ in weights))
    matrix = [[weight * name.startswith(f"{ground}.") for name, weight in weights] for ground in names]
    return np.array(matrix, np.float32), names
