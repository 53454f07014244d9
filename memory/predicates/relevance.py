"""When a memory has enough to do with a query to be given at all."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# The best of a few memories scores lower by chance than the best of hundreds, so it needs less.
SMALL_SPACE_DISCOUNT = 0.25
FULL_FLOOR_SIZE = 400
# Holding this share of a query's words, by their rarity, is enough by itself.
ENOUGH_WORDS = 0.6
ENOUGH_WORDS_WITHOUT_VECTORS = 0.2
# Once a space has something relevant, others may join it at this fraction of the floor.
JOINING_FRACTION = 0.5


@dataclass(frozen=True)
class Floor:
    """On the scale of one embedder: what unrelated texts score, and what related ones reach."""

    unrelated: float
    related: float


def relevance(
    cosines: NDArray[np.float32],
    word_shares: NDArray[np.float32],
    exact: NDArray[np.bool_],
    floor: Floor | None,
    space_size: int,
) -> NDArray[np.float32]:
    """1 or more clears the floor. A cosine is NaN where a memory has no vector.

    `exact` marks an identifier or a day that the query names: those pass whatever the cosine.
    """
    by_words = word_shares / np.where(np.isnan(cosines), ENOUGH_WORDS_WITHOUT_VECTORS, ENOUGH_WORDS)
    strength = np.maximum(by_words, exact)
    if floor is not None:
        grown = min(math.log(max(space_size, 1)) / math.log(FULL_FLOOR_SIZE), 1.0)
        needed = (floor.related - floor.unrelated) * (1 - SMALL_SPACE_DISCOUNT * (1 - grown))
        strength = np.fmax(strength, (cosines - floor.unrelated) / needed)
    return np.asarray(strength, np.float32)


def clears_floor(
    strength: NDArray[np.float32], beside: NDArray[np.float32], usable: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Nothing passes unless a usable memory is relevant. Then weaker ones may join it, and so may the
    turns next to a relevant one (`beside` is their neighbours' strength): "Yes, in June" matches nothing.
    """
    if not (strength[usable] >= 1).any():
        return ~usable & (strength >= 1)
    return (strength >= JOINING_FRACTION) | (beside >= 1)
