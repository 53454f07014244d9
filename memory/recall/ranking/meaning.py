"""How close memories are to a query in meaning: to the whole of it, and to each of its words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from memory.embedding.encoder import EmbeddedQuery
from memory.index.columns import Floats, Ints
from memory.index.keys import KeyKind
from memory.index.view import View
from memory.predicates.relevance import Floor
from memory.recall.ranking.keywords import Subject


@dataclass(frozen=True)
class Meaning:
    """The query's vectors, and the mean vector that is taken from both sides of each cosine."""

    query: EmbeddedQuery
    centre: Floats
    floor: Floor


class Closeness(NamedTuple):
    """Cosines are mean-centred, but for `raw`, and NaN where a memory has no such key."""

    # To the query: the main key, the context key, the best of all but that one, and the best of all.
    main: Floats
    in_context: Floats
    best: Floats
    raw: Floats
    # Of the best key to the words of the query's subject, pooled by their rarity, and [word, memory] to each.
    subject: Floats
    words: Floats
    # The main keys.
    vectors: Floats


def closeness(view: View, rows: Ints, subject: Subject, meaning: Meaning | None) -> Closeness:
    # One line each for the fields up to `subject`, then one for each word.
    found = np.full((5 + len(subject.words), len(rows)), np.nan, np.float32)
    vectors = np.zeros((len(rows), len(meaning.centre) if meaning else 0), np.float32)
    if meaning and len((keys := view.keys(rows)).owner):
        centre = meaning.centre
        words = meaning.query.of_words(subject.words)
        pooled = subject.shares @ words if len(words) else meaning.query.vector
        asked = _unit(_unit(np.vstack([meaning.query.vector, pooled, words])) - centre)
        dots = np.vstack([centre, meaning.query.vector, asked], dtype=np.float32) @ keys.vectors.T
        # Centring the products spares a copy of the keys.
        lengths = np.sqrt(np.maximum(1 - 2 * dots[0] + centre @ centre, 1e-6))
        cosines = (dots[2:] - (asked @ centre)[:, None]) / lengths

        main, context = keys.kind == KeyKind.MAIN, keys.kind == KeyKind.CONTEXT
        starts = np.flatnonzero(main)
        owners = keys.owner[starts]
        found[0, owners] = cosines[0, starts]
        found[1, keys.owner[context]] = cosines[0, context]
        cosines[:, context] = -1
        best = np.maximum.reduceat(cosines, starts, axis=1)
        found[2, owners], found[4:, owners] = best[0], best[1:]
        found[3, owners] = np.maximum.reduceat(dots[1], starts)
        vectors[owners] = keys.vectors[starts]
    return Closeness(found[0], found[1], found[2], found[3], found[4], found[5:], vectors)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6))
