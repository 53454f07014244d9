"""When a memory is worth giving. Each rule compares a fitted chance with a number from the consumer's profile."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Under this a memory is not relevant at all, even to a consumer that fills its budget.
LEAST_CHANCE = 0.0002
# Words alone seldom make a need certain, so the same bar would leave half of the real questions unanswered.
BY_WORDS_ALONE = 0.6
# About what a speaker's name and a share of a heading add to a text.
LINE_CHARS = 40
# A line that does not help also distracts, however short it is. That counts as so many characters.
DISTRACTION_CHARS = 80
# A preference that is overlooked spoils a reply, where a missing record mostly leaves a gap that the user notices.
PRICE_OF_WHAT_APPLIES = 0.8


def is_relevant(
    chances: NDArray[np.floating[Any]], need: float, least_need: float, by_meaning: bool
) -> NDArray[np.bool_]:
    """`need` is the chance that the turn needs any memory. Below the profile's least, it gets none."""
    return (chances >= LEAST_CHANCE) & (need >= least_need * (1 if by_meaning else BY_WORDS_ALONE))


def earns_its_characters(chance: float, characters: int, price: float) -> bool:
    """`price` is the chance of being needed that a thousand characters must bring."""
    return 1000 * chance >= price * (characters + LINE_CHARS + DISTRACTION_CHARS)
