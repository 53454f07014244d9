"""From a query and its scopes to scored memory ids. No SQL runs here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.index.columns import Floats, Ints
from memory.predicates.relevance import Floor
from memory.recall import reasons
from memory.recall.profiles import Profile
from memory.recall.ranking import model, superseding
from memory.recall.ranking.features import Features, features, plain_match
from memory.recall.ranking.keywords import match_keywords
from memory.recall.ranking.matches import QUOTE, Matches, joined, measure
from memory.recall.ranking.meaning import Meaning
from memory.recall.ranking.model import SearchMode
from memory.recall.ranking.query import Query
from memory.recall.ranking.shortlist import shortlist
from memory.recall.results import Candidate, LoadedMemory, StageTimer
from memory.recall.scope import HELD_FATES, Scope
from memory.receipts.outcomes import Fate

# The mean of a few vectors is mostly those vectors: taking it away would take their meaning with it.
CENTRE_TRUSTED_FROM = 60
# Of those that do not go on to pack, how many of each fate a receipt lists.
LISTED_PER_FATE = 8
# In log odds: what someone pinned wins against an equal match.
PINNED_BONUS = 0.5
# So does a rare identifier from the query. The labelled questions have too few to fit this.
IDENTIFIER_BONUS = 1.0


@dataclass(frozen=True)
class Examined:
    query: Query
    matches: Matches
    features: Features
    mode: SearchMode
    floor: Floor | None


def examine(
    query: Query, scopes: Sequence[Scope], profile: Profile, timer: StageTimer, include: Sequence[int] = ()
) -> Examined | None:
    """Shortlist and measure. `include` names memories to measure whether or not they make the shortlist."""
    scopes = [scope for scope in scopes if scope.allowed.any()]
    if not scopes:
        return None
    meaning, mode = _meaning(query, scopes)
    timer.lap("embed")
    parts = []
    for scope in scopes:
        keywords = match_keywords(scope.view, query.words, scope.allowed)
        timer.lap("keywords")
        rows = shortlist(
            scope, query, keywords, meaning.query.vector - meaning.centre if meaning else None, profile.limit
        )
        if include:
            wanted = scope.view.rows_of(list(include))
            rows = np.union1d(rows, wanted[scope.allowed[wanted]])
        timer.lap("shortlist")
        if len(rows):
            parts.append(measure(scope, rows, query, keywords, meaning, profile.floor))
        timer.lap("rank")
    if not parts:
        return None
    matches = joined(parts)
    centre = meaning.centre if meaning else np.zeros(0, np.float32)
    return Examined(
        query, matches, features(query, matches, centre), mode, meaning.floor if meaning else None
    )


def rank(examined: Examined, limit: int, include: Sequence[int] = ()) -> list[Candidate]:
    """Best first: up to `limit` with no fate yet, and the best few of those that were stopped here."""
    matches = examined.matches
    scored = model.score(examined.features, model.weights_for(examined.mode))
    logits = scored.logits + PINNED_BONUS * matches.pinned + IDENTIFIER_BONUS * matches.identifier
    order: Ints = np.lexsort((-matches.id, -matches.at, -logits))
    fates = _fates(matches, order)
    competing = fates == 0
    scores = model.shares(logits, competing)

    extra: dict[int, tuple[str, ...]] = {}
    plain = plain_match(matches)
    chain = superseding.superseding_notes(
        examined.query, matches, order[competing[order]], plain, examined.floor
    )
    if len(chain):
        extra = dict.fromkeys(chain.tolist(), (reasons.OUTDATED,)) | {int(chain[0]): (reasons.LATEST,)}
        order = _latest_first(order, scores, chain)
    closest = int(np.argmax(np.where(competing, plain, -1)))
    if competing[closest]:
        extra.setdefault(closest, (reasons.CLOSEST,))

    within = np.zeros(len(order), bool)
    within[order[competing[order]][:limit]] = within[closest] = True
    # A bare answer and its question go on together.
    if matches.answers.any():
        within |= np.isin(matches.id, matches.answers[within]) | np.isin(matches.answers, matches.id[within])
    fates[competing & ~within] = _FATES.index(Fate.CUT_BY_LIMIT)
    listed = (fates == 0) | np.isin(matches.id, include)
    for fate in range(1, len(_FATES)):
        listed[order[fates[order] == fate][:LISTED_PER_FATE]] = True
    chosen = order[listed[order]]
    columns = zip(
        chosen.tolist(),
        matches.id[chosen].tolist(),
        scores[chosen].tolist(),
        scored.grounds(chosen),
        matches.identifier[chosen].tolist(),
        fates[chosen].tolist(),
        matches.answers[chosen].tolist(),
        strict=True,
    )
    return [
        Candidate(
            LoadedMemory(memory_id),
            score,
            (*grounds, *["identifier"] * exact, *extra.get(index, ())),
            _FATES[fate],
            answers=answers,
        )
        for index, memory_id, score, grounds, exact, fate, answers in columns
    ]


def rank_opening(scopes: Sequence[Scope], limit: int) -> list[Candidate]:
    entries: list[tuple[bool, float, int, int, int]] = []
    for scope in scopes:
        view = scope.view
        rows = np.flatnonzero(scope.allowed & (view.pinned | (view.kind != QUOTE)))
        rows = rows[np.lexsort((view.id[rows], scope.at[rows], view.pinned[rows]))[::-1]]
        rows = rows[: 2 * limit + int(np.count_nonzero(scope.held))]
        columns = (view.pinned, scope.at, view.id, view.digest, scope.held)
        entries += zip(*(column[rows].tolist() for column in columns), strict=True)

    ranked: list[Candidate] = []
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
            ranked.append(
                Candidate(LoadedMemory(memory_id), score, ("pinned" if pinned else "recent",), fate)
            )
    return ranked


_FATES = (*HELD_FATES, Fate.BELOW_FLOOR, Fate.DUPLICATE, Fate.CUT_BY_LIMIT)


def _fates(matches: Matches, order: Ints) -> Ints:
    """Indexes into _FATES. A copy of a text that the conversation holds is held with it."""
    fates = matches.held.astype(np.int64)
    if (held := matches.held > 0).any():
        fates[~held & np.isin(matches.digest, matches.digest[held])] = _FATES.index(Fate.ALREADY_GIVEN)
    fates[~matches.relevant] = _FATES.index(Fate.BELOW_FLOOR)
    left = order[fates[order] == 0]
    # Of identical texts a note stands before a quote, then the latest: A, not A, A ends with A.
    left = left[np.lexsort((-matches.at[left], ~matches.statement[left]))]
    fates[left] = _FATES.index(Fate.DUPLICATE)
    fates[left[np.unique(matches.digest[left], return_index=True)[1]]] = 0
    if (bare := (matches.answers > 0) & (fates == 0)).any():
        fates[bare & ~np.isin(matches.answers, matches.id[fates == 0])] = _FATES.index(Fate.BELOW_FLOOR)
    return fates


def _latest_first(order: Ints, scores: Floats, chain: Ints) -> Ints:
    """The chain's members trade places and scores, so that nothing else moves."""
    places = np.flatnonzero(np.isin(order, chain))
    scores[chain] = scores[order[places]]
    reordered = order.copy()
    reordered[places] = chain
    return reordered


def _meaning(query: Query, scopes: Sequence[Scope]) -> tuple[Meaning | None, SearchMode]:
    embedder = scopes[0].view.embedder
    if embedder is None or any(scope.view.embedder is not embedder for scope in scopes):
        return None, SearchMode.KEYWORDS
    counts = [scope.view.count - scope.view.unembedded for scope in scopes]
    if not any(counts):
        return None, SearchMode.KEYWORDS
    # One centre for all the spaces, so that their cosines are on one scale.
    total = sum(count * scope.view.mean for count, scope in zip(counts, scopes, strict=True))
    centre = np.asarray(total / (sum(counts) + CENTRE_TRUSTED_FROM), np.float32)
    meaning = Meaning(
        embedder.embed_query_and_tokens(query.text), centre, Floor(embedder.baseline, embedder.floor)
    )
    return meaning, SearchMode.SEMANTIC if query.english or embedder.multilingual else SearchMode.FOREIGN
