"""When notes outdate each other and nobody said so, the latest goes first."""

import numpy as np

from memory.embedding.encoder import Embedder
from memory.index import traits
from memory.index.columns import Floats, Ints
from memory.recall.ranking.matches import Matches
from memory.recall.ranking.query import Query

RIVALS_LOOKED_AT = 10
# With no other sign, a rival must be this close to a note of the chain (a cosine, 0 for unrelated texts),
# and match the query this well against the best.
SAME_SUBJECT = 0.8
NEARLY_AS_RELEVANT = 0.8
# What each sign takes off those: both are one-liners, the rival tells of a change, the query says "now".
CLOSENESS_PER_SIGN = np.array([0.25, 0.15, 0.1])
RELEVANCE_PER_SIGN = np.array([0.2, 0.2, 0.05])
LONGEST_ONE_LINER = 100
NEARLY_THE_SAME_WORDS = 0.75
_CHANGE_WORDS = traits.NAMES.index("change_words")


def superseding_notes(
    query: Query, matches: Matches, order: Ints, plain: Floats, embedder: Embedder | None
) -> Ints:
    """The best candidate and the other notes on its subject, latest first. Empty if there are none."""
    nothing = order[:0]
    if not len(order) or not matches.statement[order[0]] or query.asks_past_state or query.periods:
        return nothing
    best, rivals = order[0], order[1:RIVALS_LOOKED_AT]
    rivals = rivals[matches.statement[rivals] & (matches.at[rivals] != matches.at[best])]
    # Asked about crate 7, a later note on crate 9 is about something else, however alike they read.
    rivals = rivals[matches.names_held[rivals] >= matches.names_held[best]]
    chain = [best]
    for rival in rivals[np.argsort(matches.at[rivals], kind="stable")]:
        one_liners = max(matches.chars[best], matches.chars[rival]) <= LONGEST_ONE_LINER
        signs = np.array([one_liners, matches.traits[rival, _CHANGE_WORDS], query.asks_present_state])
        if embedder is None:
            same = (
                signs.any() and matches.word_share[rival] >= NEARLY_THE_SAME_WORDS * matches.word_share[best]
            )
        else:
            cosine = (matches.vectors[chain] @ matches.vectors[rival]).max()
            same = embedder.closeness(cosine) >= SAME_SUBJECT - CLOSENESS_PER_SIGN @ signs
            same &= plain[rival] >= (NEARLY_AS_RELEVANT - RELEVANCE_PER_SIGN @ signs) * plain[best]
        if same:
            chain.append(rival)
    return np.array(sorted(chain, key=lambda index: -matches.at[index])) if len(chain) > 1 else nothing
