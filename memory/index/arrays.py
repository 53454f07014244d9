"""Array types and the one selection that several stages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def best_of(rows: Ints, scores: Floats, limit: int) -> Ints:
    """The `limit` rows with the highest scores, best first. Of equals, the later row wins."""
    if len(rows) > limit:
        reached = scores >= np.partition(scores, -limit)[-limit]
        rows, scores = rows[reached], scores[reached]
    return rows[np.lexsort((rows, scores))[::-1][:limit]]
