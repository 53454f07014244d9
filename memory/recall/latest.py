"""When notes outdate each other and nobody said so, the latest goes first."""

import numpy as np

from memory.predicates.relevance import Floor
from memory.recall.arrays import Floats, Ints
from memory.recall.matches import Matches
from memory.recall.query import Query

RIVALS_LOOKED_AT = 10
# As a cosine on a scale where unrelated texts score 0.
SAME_SUBJECT = 0.5
# A later note must match the query at least this well, against the best one.
NEARLY_AS_RELEVANT = 0.5
NEARLY_THE_SAME_WORDS = 0.75


def succession(query: Query, matches: Matches, order: Ints, plain: Floats, floor: Floor | None) -> Ints:
    """The best candidate and the later notes on its subject, latest first. Empty if it is not outdated."""
    nothing = order[:0]
    if not len(order) or not matches.statement[order[0]] or query.asks_past_state or query.periods:
        return nothing
    best, rivals = order[0], order[1:RIVALS_LOOKED_AT]
    rivals = rivals[matches.statement[rivals] & (matches.at[rivals] != matches.at[best])]
    if matches.identifier[best]:
        rivals = rivals[matches.identifier[rivals]]
    if floor is None:
        same = matches.word_share[rivals] >= NEARLY_THE_SAME_WORDS * matches.word_share[best]
    else:
        cosines = (matches.vectors[rivals] @ matches.vectors[best] - floor.unrelated) / (1 - floor.unrelated)
        same = (cosines >= SAME_SUBJECT) & (plain[rivals] >= NEARLY_AS_RELEVANT * plain[best])
    if not same.any():
        return nothing
    chain = np.append(rivals[same], best)
    return chain[np.argsort(-matches.at[chain], kind="stable")]
