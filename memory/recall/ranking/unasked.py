"""What is given without a query: pinned memories, and a conversation's opening."""

from collections.abc import Sequence

import numpy as np

from memory.index.columns import Floats
from memory.index.rows import QUOTE
from memory.predicates.standing import FOLLOWED, STANDINGS
from memory.recall import reasons
from memory.recall.ranking.rank import LISTED_PER_FATE, Ranking
from memory.recall.results import Candidate, LoadedMemory
from memory.recall.scope import HELD_FATES, Scope
from memory.receipts.outcomes import Fate

# Of more pins than this, the latest and those that the search finds are considered.
MOST_PINS = 60
# An opening leaves the rest of its places to notes and facts.
MOST_OWN_WORDS = 10
_NOT_ASKED_FOR = (Fate.BELOW_FLOOR, Fate.CUT_BY_LIMIT)


def pins_to_give(scopes: Sequence[Scope]) -> list[int]:
    """The ids of those that the conversation does not hold yet, latest first."""
    found: list[tuple[float, int]] = []
    for scope in scopes:
        rows = scope.view.pinned_rows
        rows = rows[scope.allowed[rows] & (scope.held[rows] == 0)]
        found += zip(scope.at[rows].tolist(), scope.view.id[rows].tolist(), strict=True)
    return [memory_id for _, memory_id in sorted(found, reverse=True)[:MOST_PINS]]


def with_pins(candidates: Sequence[Candidate], pins: Sequence[int]) -> list[Candidate]:
    """A pin goes on to pack however little the query has to do with it."""
    by_id = {each.memory.id: each for each in candidates}
    for memory_id in pins:
        candidate = by_id.get(memory_id) or Candidate(LoadedMemory(memory_id), 0.0, fate=Fate.BELOW_FLOOR)
        if candidate.fate in _NOT_ASKED_FOR:
            by_id[memory_id] = candidate._replace(fate=None, grounds=(reasons.UNASKED,))
    return list(by_id.values())


def rank_opening(scopes: Sequence[Scope], limit: int) -> Ranking:
    """What is pinned, then the user's standing words, then recent notes and facts."""
    entries: list[tuple[int, float, int, int, int, int]] = []
    vectors: dict[int, Floats] = {}
    for scope in scopes:
        view = scope.view
        followed = np.flatnonzero(
            scope.allowed & np.isin(view.standing, [STANDINGS.index(each) for each in FOLLOWED])
        )
        order = view.pinned * np.int8(2)
        order[followed[np.argsort(scope.at[followed], kind="stable")[-MOST_OWN_WORDS:]]] |= 1
        rows = np.flatnonzero(scope.allowed & ((order > 0) | (view.kind != QUOTE)))
        rows = rows[np.lexsort((view.id[rows], scope.at[rows], order[rows]))[::-1]]
        rows = rows[: 2 * limit + int(np.count_nonzero(scope.held))]
        columns = (order, scope.at, view.id, view.digest, view.twin_of, scope.held)
        entries += zip(*(column[rows].tolist() for column in columns), strict=True)
        keys = view.keys(rows, only_main=True)
        vectors.update(zip(view.id[rows[keys.owner]].tolist(), keys.vectors, strict=True))
    ranked: list[Candidate] = []
    digests, twins = set(), set()
    counts = dict.fromkeys((None, *Fate), 0)
    for order_, _, memory_id, digest, twin_of, held in sorted(entries, reverse=True):
        repeats = (
            Fate.DUPLICATE
            if digest in digests
            else Fate.PARAPHRASE
            if (twin_of or memory_id) in twins
            else None
        )
        fate = HELD_FATES[held] or repeats or (Fate.CUT_BY_LIMIT if counts[None] >= limit else None)
        digests.add(digest)
        twins.add(twin_of or memory_id)
        counts[fate] += 1
        if fate is None or counts[fate] <= LISTED_PER_FATE:
            ground = "pinned" if order_ > 1 else reasons.APPLIES if order_ else "recent"
            ranked.append(
                Candidate(
                    LoadedMemory(memory_id), 1.0 if order_ > 1 else 1 / (2 + len(ranked)), (ground,), fate
                )
            )
    return Ranking(ranked, vectors)
