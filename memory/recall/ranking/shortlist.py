"""The few hundred rows of a space that are worth ranking."""

import numpy as np

from memory.index.columns import Flags, Floats, Ints, best_of
from memory.index.exchanges import ASSISTANT
from memory.recall.ranking.keywords import Keywords
from memory.recall.ranking.meaning import Meaning, calls_for_standing
from memory.recall.ranking.query import Query
from memory.recall.scope import Scope

LEAST_DEPTH = 100
STANDING_DEPTH = 40
LEAST_TASK = 0.2
STEPS_TO_PROMPT = 8
ROUNDS_AGAINST_COPIES = 3
DAY = 86_400.0


def shortlist(scope: Scope, query: Query, keywords: Keywords, meaning: Meaning | None, limit: int) -> Ints:
    """Ascending rows: the best by words, by meaning and by date, and the turns around the best of those."""
    view, vector = scope.view, meaning.query.vector - meaning.centre if meaning else None
    # Rows that will be held back take no place from the others.
    depth = max(LEAST_DEPTH, limit * 5 // 4) + int(np.count_nonzero(scope.held))
    allowed = scope.allowed & ~view.exchanges.narration
    for _ in range(ROUNDS_AGAINST_COPIES):
        lists = _best_lists(scope, allowed, keywords, vector, depth)
        rows = np.unique(np.concatenate(lists))
        digests, copies = np.unique(view.digest[rows], return_counts=True)
        if len(rows) < depth or len(digests) > len(rows) * 0.7:
            break
        allowed = _without_copies(scope, allowed, digests[copies > 1])
    if query.periods:
        dated = np.flatnonzero(allowed & (date_fit(query, scope.at) > 0.3))
        lists.append(best_of(dated, keywords.bm25[dated], depth * 2 // 3))
    leaders = np.concatenate([each[: depth // 4] for each in lists])
    rows = np.unique(np.concatenate([*lists, *_around(scope, leaders), *_standing(scope, allowed, meaning)]))
    rows = np.union1d(rows, view.exchanges.ending[rows[rows >= 0]])
    rows = rows[rows >= 0]
    return np.compress(allowed[rows], rows)


def date_fit(query: Query, at: Floats) -> Floats:
    """1 within a period that the query names. People tell of things afterwards, so it fades slowly after."""
    gap = np.full(len(at), np.inf)
    for period in query.periods:
        gap = np.minimum(gap, np.maximum(np.maximum((period.start - at) * 4, at - period.end + 1), 0))
    return np.asarray(1 / (1 + (gap / (5 * DAY)) ** 2))


def _best_lists(
    scope: Scope, allowed: Flags, keywords: Keywords, vector: Floats | None, depth: int
) -> list[Ints]:
    def best(mask: Flags, count: int) -> list[Ints]:
        matching = np.flatnonzero(mask & (keywords.bm25 > 0))
        by_words = best_of(matching, keywords.bm25[matching], count)
        return [by_words] if vector is None else [by_words, scope.view.nearest(vector, mask, count)[0]]

    lists = best(allowed, depth)
    roles = scope.view.role[np.concatenate(lists)]
    # Long replies outnumber what they answer, and would leave it no place.
    if len(roles) >= depth and np.count_nonzero(roles == ASSISTANT) > 0.6 * len(roles):
        lists += best(allowed & (scope.view.role != ASSISTANT), depth // 2)
    return lists


def _standing(scope: Scope, allowed: Flags, meaning: Meaning | None) -> list[Ints]:
    """Those that a task calls for, which share neither words nor subject with it."""
    if meaning is None or calls_for_standing(meaning) < LEAST_TASK:
        return []
    lasting = allowed & scope.view.lasting
    if np.count_nonzero(lasting) <= STANDING_DEPTH:
        return [np.flatnonzero(lasting)]
    direction = meaning.embedder.probes.direction_of(meaning.themes) + meaning.query.vector - meaning.centre
    return [scope.view.nearest(np.asarray(direction, np.float32), lasting, STANDING_DEPTH)[0]]


def _without_copies(scope: Scope, allowed: Flags, digests: Ints) -> Flags:
    """Of each of these texts only the last copy stays allowed, and any that the conversation holds."""
    view = scope.view
    copies = np.flatnonzero(allowed & np.isin(view.digest, digests) & (scope.held == 0))
    latest_first = copies[np.argsort(view.at[copies], kind="stable")[::-1]]
    kept = allowed.copy()
    kept[copies] = False
    kept[latest_first[np.unique(view.digest[latest_first], return_index=True)[1]]] = True
    return kept


def _around(scope: Scope, leaders: Ints) -> list[Ints]:
    view = scope.view
    before, after = view.previous[leaders], view.next[leaders]
    around: list[Ints] = [before, after, view.previous[before[before >= 0]], view.next[after[after >= 0]]]
    # A passage deep in a reply leads back to the turn that prompted it.
    for _ in range(STEPS_TO_PROMPT):
        before = before[before >= 0]
        before = view.previous[before[view.role[before] == ASSISTANT]]
        if not len(before):
            break
        around.append(before[view.role[before] != ASSISTANT])
    return around
