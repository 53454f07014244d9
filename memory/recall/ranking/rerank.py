"""The optional cross-encoder's second opinion on the best few candidates."""

from collections.abc import Sequence

import numpy as np

from memory.embedding.reranker import Reranker
from memory.recall import reasons
from memory.recall.results import Candidate

# Its log odds count this much beside the ranker's: it sees neither speaker, date nor the turns around.
WEIGHT = 0.35
NOTABLE_FACTOR = 1.6


def reranked(
    reranker: Reranker, query: str, candidates: Sequence[Candidate], depth: int, deadline: float
) -> list[Candidate] | None:
    """The same candidates in a new order, or None if the reranker ran out of time."""
    places = [place for place, each in enumerate(candidates) if each.relevant][:depth]
    # It knows nothing of time, so it has no say among notes that outdate each other.
    places = [p for p in places if not {reasons.LATEST, reasons.OUTDATED}.intersection(candidates[p].grounds)]
    if len(places) < 2:
        return list(candidates)
    judged = [candidates[place] for place in places]
    chances = reranker.score(query, [_as_passage(candidate) for candidate in judged], deadline)
    if chances is None:
        return None
    bounded = np.clip(chances.astype(np.float64), 1e-6, 1 - 1e-6)
    before = np.array([candidate.score for candidate in judged])
    after = before * (bounded / (1 - bounded)) ** WEIGHT
    # They trade places and scores. Its own scores are far steeper, and would sink most of the judged
    # below candidates that it never saw.
    result = list(candidates)
    for place, rank in zip(places, np.argsort(-after, kind="stable").tolist(), strict=True):
        result[place] = _rescored(judged[rank], candidates[place].score)
    return result


def _as_passage(candidate: Candidate) -> str:
    memory = candidate.memory
    return f"{memory.speaker}: {memory.text}" if memory.speaker not in ("", memory.role) else memory.text


def _rescored(candidate: Candidate, score: float) -> Candidate:
    grounds = candidate.grounds
    if score > candidate.score * NOTABLE_FACTOR:
        grounds += ("reranked",)
    elif score < candidate.score / NOTABLE_FACTOR:
        grounds += ("-reranked",)
    return candidate._replace(score=score, grounds=grounds)
