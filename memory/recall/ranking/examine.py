"""Shortlists and measures the memories for each part of a prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memory.embedding.probes import SentenceKind
from memory.index.columns import Floats
from memory.index.terms import query_words, reads_as_english
from memory.predicates.small_talk import is_acknowledgement
from memory.recall.ranking.features import Features, features
from memory.recall.ranking.keywords import match_keywords
from memory.recall.ranking.matches import Matches, joined, measure
from memory.recall.ranking.meaning import Meaning
from memory.recall.ranking.model import SearchMode
from memory.recall.ranking.parts import Part, parts_of, with_subject
from memory.recall.ranking.query import Query, read_query
from memory.recall.ranking.shortlist import shortlist
from memory.recall.results import StageTimer
from memory.recall.scope import Scope

# The mean of a few vectors is mostly those vectors: taking it away would take their meaning with it.
CENTRE_TRUSTED_FROM = 60
# The chance of being a follow-up from which a prompt is also searched with its subject, and from which only so.
MAY_FOLLOW_UP, FOLLOWS_UP = 0.15, 0.6
MOST_WORDS_OF_A_BARE_FOLLOW_UP = 1

# The roles and texts of the conversation so far, latest first. Only a follow-up asks.
LastSaid = Callable[[], Sequence[tuple[str, str]]]


@dataclass(frozen=True)
class Examined:
    query: Query
    weight: float
    meaning: Meaning | None
    mode: SearchMode
    matches: Matches
    features: Features
    size: int


def examine(
    prompt: str,
    now: datetime,
    scopes: Sequence[Scope],
    limit: int,
    timer: StageTimer,
    last_said: LastSaid = tuple,
    include: Sequence[int] = (),
    pins: Sequence[int] = (),
) -> list[Examined]:
    """`include` and `pins` are measured whether or not they make the shortlist."""
    scopes = [scope for scope in scopes if scope.allowed.any()]
    if not scopes or (is_acknowledgement(prompt) and not include):
        return []
    embed = _embedding(scopes)
    parts = [(part, embed(part.text)) for part in parts_of(prompt, [scope.view for scope in scopes])]
    chance = _follow_up_chance(prompt, parts[0][1]) if len(parts) == 1 else 0.0
    if chance >= MAY_FOLLOW_UP and (whole := with_subject(prompt, last_said())):
        bare = [] if chance >= FOLLOWS_UP else parts
        parts = [(Part(whole, min(chance / FOLLOWS_UP, 1), prompt), embed(whole)), *bare]
    elif chance >= FOLLOWS_UP and not (query_words(prompt) or include or read_query(prompt, now).periods):
        # "When is it again?", and nothing tells what "it" is.
        parts = [(part._replace(weight=_not_a_follow_up(meaning)), meaning) for part, meaning in parts]
    timer.lap("embed")
    found = (
        _examine(
            read_query(part.text, now, part.follow_up),
            part.weight,
            meaning,
            scopes,
            limit,
            timer,
            [*include, *pins],
        )
        for part, meaning in parts
    )
    return [examined for examined in found if examined]


def _examine(
    query: Query,
    weight: float,
    meaning: Meaning | None,
    scopes: Sequence[Scope],
    limit: int,
    timer: StageTimer,
    include: Sequence[int],
) -> Examined | None:
    measured = []
    for scope in scopes:
        keywords = match_keywords(scope.view, query.words, scope.allowed)
        timer.lap("keywords")
        rows = shortlist(scope, query, keywords, meaning, limit)
        if include:
            wanted = scope.view.rows_of(include)
            rows = np.union1d(rows, wanted[scope.allowed[wanted]])
        timer.lap("shortlist")
        if len(rows):
            measured.append(measure(scope, rows, query, keywords, meaning))
        timer.lap("rank")
    if not measured:
        return None
    matches, size = joined(measured), sum(int(np.count_nonzero(scope.allowed)) for scope in scopes)
    return Examined(
        query,
        weight,
        meaning,
        _mode(query.english, meaning),
        matches,
        features(query, matches, meaning),
        size,
    )


def _mode(english: bool, meaning: Meaning | None) -> SearchMode:
    if meaning is None:
        return SearchMode.KEYWORDS
    return SearchMode.SEMANTIC if english or meaning.embedder.multilingual else SearchMode.FOREIGN


def _follow_up_chance(prompt: str, meaning: Meaning | None) -> float:
    words = len(query_words(prompt))
    if _mode(reads_as_english(prompt), meaning) is not SearchMode.SEMANTIC or meaning is None:
        return FOLLOWS_UP if words <= MOST_WORDS_OF_A_BARE_FOLLOW_UP else 0.0
    return float(meaning.kinds[SentenceKind.FOLLOW_UP] if words else 1 - meaning.kinds[SentenceKind.ABOUT_ME])


def _not_a_follow_up(meaning: Meaning | None) -> float:
    return 1 - float(meaning.kinds[SentenceKind.FOLLOW_UP]) if meaning else 0.0


def _embedding(scopes: Sequence[Scope]) -> Callable[[str], Meaning | None]:
    embedder, counts = scopes[0].view.embedder, [scope.view.embedded for scope in scopes]
    if embedder is None or any(scope.view.embedder is not embedder for scope in scopes) or not any(counts):
        return lambda text: None
    # One centre for all the spaces, so that their cosines are on one scale.
    total = sum(count * scope.view.mean for count, scope in zip(counts, scopes, strict=True))
    centre: Floats = np.asarray(total / (sum(counts) + CENTRE_TRUSTED_FROM), np.float32)
    return lambda text: Meaning.of(text, embedder, centre)
