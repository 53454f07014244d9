"""When a memory has enough to do with a query to be given at all."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

# Meaning and words add up to 1 at the floor. With no shared word, it takes a little more than the
# embedder's own floor; holding this share of the query's words, by their rarity, is enough by itself.
MEANING_ALONE = 1.12
WORDS_ALONE = 0.6
WORDS_WITHOUT_VECTORS = 0.25
# The best of a few memories scores lower by chance than the best of hundreds, so it needs less.
SMALL_SPACE_DISCOUNT = 0.35
FULL_FLOOR_SIZE = 400
# Once a space has something relevant, others may join it at this fraction of the floor.
JOINING_FRACTION = 0.55


@dataclass(frozen=True)
class Floor:
    """On the scale of one embedder: what unrelated texts score, and what related ones reach."""

    unrelated: float
    related: float


def relevance(cosines: Floats, word_shares: Floats, exact: Flags, floor: Floor | None) -> Floats:
    """1 or more clears the floor. A cosine is NaN where a memory has no vector.

    `exact` marks an identifier or a day that the query names: those pass whatever the cosine.
    """
    strength = word_shares / np.where(np.isnan(cosines), WORDS_WITHOUT_VECTORS, WORDS_ALONE)
    if floor is not None:
        by_meaning = (cosines - floor.unrelated) / (floor.related - floor.unrelated) / MEANING_ALONE
        strength = np.fmax(strength, by_meaning + word_shares)
    return np.maximum(strength, exact)


def clears_floor(strength: Floats, beside: Floats, usable: Flags, part: float, space_size: int) -> Flags:
    """Nothing passes unless a usable memory is relevant. Then weaker ones may join it, and so may the
    turns next to a relevant one (`beside` is their neighbours' strength): "Yes, in June" matches nothing.
    """
    grown = min(math.log(max(space_size, 1)) / math.log(FULL_FLOOR_SIZE), 1.0)
    needed = part * (1 - SMALL_SPACE_DISCOUNT * (1 - grown))
    if not (strength[usable] >= needed).any():
        return ~usable & (strength >= needed)
    return (strength >= part * JOINING_FRACTION) | (beside >= needed)
