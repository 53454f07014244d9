"""How close memories are to a query in meaning: to the whole of it, to each of its words, and to what it calls for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from memory.embedding.encoder import EmbeddedQuery, Embedder
from memory.embedding.probes import SAID_BY_ASSISTANTS, SentenceKind
from memory.index.columns import Flags, Floats, Ints
from memory.index.keys import KeyKind
from memory.index.view import Keys, View
from memory.predicates.standing import LASTING_FROM, STANDINGS, Standing
from memory.recall.ranking.keywords import Subject

_QUESTIONS = [
    SentenceKind.ADVICE,
    SentenceKind.GENERAL,
    SentenceKind.RECALL,
    SentenceKind.FOLLOW_UP,
    SentenceKind.ABOUT_ME,
]


@dataclass(frozen=True)
class Meaning:
    embedder: Embedder
    query: EmbeddedQuery
    # The mean vector that is taken from both sides of each cosine.
    centre: Floats
    # The chance of each SentenceKind, and of each theme.
    kinds: Floats
    themes: Floats

    @classmethod
    def of(cls, text: str, embedder: Embedder, centre: Floats) -> "Meaning":
        query, probes = embedder.embed_query_and_tokens(text), embedder.probes
        return cls(
            embedder,
            query,
            centre,
            probes.kinds(query.vector[None], [text])[0],
            probes.themes(query.vector[None])[0],
        )


def is_task(meaning: Meaning) -> float:
    return float(meaning.kinds[SentenceKind.ADVICE] + meaning.kinds[SentenceKind.ORDER])


def calls_for_standing(meaning: Meaning) -> float:
    return is_task(meaning) + float(meaning.kinds[SentenceKind.ABOUT_ME])


class Closeness(NamedTuple):
    """One column for each memory. Cosines are mean-centred, and NaN where a memory has no such key."""

    # To the query: the main key, the context key, and the best of all but that one.
    main: Floats
    in_context: Floats
    best: Floats
    # The same two, not centred, on the scale of `Embedder.closeness`.
    raw_main: Floats
    raw: Floats
    # Of the best key to the words of the query's subject, pooled by their rarity.
    subject: Floats
    # Of its standing sentences: how surely it lasts, its cosine, and how much the query calls for it.
    lasting: Floats
    lasting_cosine: Floats
    called_for: Floats
    # By its main key: the chance that it only asks, or only says that there is no record.
    question: Floats
    no_record: Floats
    # Which of its `part_keys` is nearest, or -1.
    focus: Floats


def closeness(
    view: View, rows: Ints, subject: Subject, meaning: Meaning | None
) -> tuple[Closeness, Floats, Floats]:
    """With [word, memory] the cosines to each word of the subject, and the main keys."""
    found = Closeness(*np.full((len(Closeness._fields), len(rows)), np.nan, np.float32))
    by_word = np.full((len(subject.words), len(rows)), np.nan, np.float32)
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
        found.main[owners] = cosines[0, starts]
        found.in_context[keys.owner[context]] = cosines[0, context]
        cosines[:, context] = dots[1, context] = -1
        best = np.maximum.reduceat(cosines, starts, axis=1)
        found.best[owners], found.subject[owners], by_word[:, owners] = best[0], best[1], best[2:]
        found.raw_main[owners] = meaning.embedder.closeness(dots[1, starts])
        found.raw[owners] = meaning.embedder.closeness(np.maximum.reduceat(dots[1], starts))
        vectors[owners] = keys.vectors[starts]
        probes = meaning.embedder.probes
        found.question[:] = probes.kinds(vectors)[:, _QUESTIONS].sum(axis=1)
        found.no_record[:] = probes.kinds(vectors, among=SAID_BY_ASSISTANTS)[:, SentenceKind.NO_RECORD]
        _find_focus(found.focus, keys, cosines[0])
        _measure_lasting(found, view, rows, keys, cosines[0], meaning)
    return found, by_word, vectors


def _find_focus(focus: Floats, keys: Keys, cosines: Floats) -> None:
    parts = np.flatnonzero((keys.kind == KeyKind.SENTENCE) | (keys.kind == KeyKind.STANDING))
    owners = keys.owner[parts]
    numbers = np.arange(len(parts)) - owners.searchsorted(owners)
    # Of several writes to one place the last holds, so the nearest goes last.
    order = np.argsort(cosines[parts])
    focus[owners[order]] = numbers[order]


def _measure_lasting(
    found: Closeness, view: View, rows: Ints, keys: Keys, cosines: Floats, meaning: Meaning
) -> None:
    """By a memory's standing sentences or, if it has no keys for such, by its whole text."""
    by_sentence: Flags = keys.kind == KeyKind.STANDING
    has_sentences = np.zeros(len(rows), bool)
    has_sentences[keys.owner[by_sentence]] = True
    chosen = np.flatnonzero(
        view.lasting[rows][keys.owner]
        & (by_sentence | ((keys.kind == KeyKind.MAIN) & ~has_sentences[keys.owner]))
    )
    owners, vectors, probes = keys.owner[chosen], keys.vectors[chosen], meaning.embedder.probes
    by_a_person = view.pinned[rows[owners]] | (
        view.standing[rows[owners]] == STANDINGS.index(Standing.CONFIRMED)
    )
    sure = np.maximum(probes.kinds(vectors)[:, SentenceKind.LASTING], np.where(by_a_person, 1, LASTING_FROM))
    np.fmax.at(found.lasting, owners, sure)
    np.fmax.at(found.lasting_cosine, owners, cosines[chosen])
    # Above 0 where they share their themes more than two sentences do by chance.
    shared = probes.themes(vectors) @ meaning.themes * len(meaning.themes)
    np.fmax.at(found.called_for, owners, np.log(shared + 0.3) / 3)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6))
