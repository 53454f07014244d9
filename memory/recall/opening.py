"""What a conversation starts with before any query: pinned memories, then recent notes and facts."""

from collections.abc import Sequence

import numpy as np

from memory.recall.matches import QUOTE
from memory.recall.ranking import LISTED_PER_FATE
from memory.recall.results import Fate, Ranked
from memory.recall.scope import HELD_FATES, Scope


def rank_opening(scopes: Sequence[Scope], limit: int) -> list[Ranked]:
    entries: list[tuple[bool, float, int, int, int]] = []
    for scope in scopes:
        view = scope.view
        rows = np.flatnonzero(scope.allowed & (view.pinned | (view.kind != QUOTE)))
        rows = rows[np.lexsort((view.id[rows], scope.at[rows], view.pinned[rows]))[::-1]]
        rows = rows[: 2 * limit + int(np.count_nonzero(scope.held))]
        columns = (view.pinned, scope.at, view.id, view.digest, scope.held)
        entries += zip(*(column[rows].tolist() for column in columns), strict=True)

    ranked: list[Ranked] = []
    seen: set[int] = set()
    counts = dict.fromkeys((None, *Fate), 0)
    for pinned, _, memory_id, digest, held in sorted(entries, reverse=True):
        fate = HELD_FATES[held] or (Fate.DUPLICATE if digest in seen else None)
        if fate is None and counts[None] >= limit:
            fate = Fate.CUT_BY_LIMIT
        seen.add(digest)
        counts[fate] += 1
        if fate is None or counts[fate] <= LISTED_PER_FATE:
            score = 1.0 if pinned else 1 / (2 + len(ranked))
            ranked.append(Ranked(memory_id, score, ("pinned" if pinned else "recent",), fate))
    return ranked
