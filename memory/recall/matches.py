"""What is measured about each shortlisted memory. Measures of several spaces can be laid end to end."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from memory.index import traits
from memory.index.keys import KeyKind
from memory.index.rows import KINDS
from memory.predicates.relevance import Floor, clears_floor, relevance
from memory.recall.arrays import Flags, Floats, Ints
from memory.recall.keywords import Keywords
from memory.recall.query import Query
from memory.recall.scope import Scope
from memory.recall.shortlist import ASSISTANT, date_fit

QUOTE = KINDS.index("quote")
_QUESTION_SHARE = traits.NAMES.index("ends_in_question")
# Conversation and position in one number, so that a neighbouring message is one more or one less.
_POSITIONS = 1 << 24
# An answer of so few characters, and none of the query's words, means nothing without its question.
LONGEST_BARE_ANSWER = 16


@dataclass(frozen=True)
class Meaning:
    """The query's vector, and the mean vector that is taken from both sides of each cosine."""

    vector: Floats
    centre: Floats
    floor: Floor


@dataclass(frozen=True)
class Matches:
    id: Ints
    digest: Ints
    at: Floats
    held: Ints
    statement: Flags
    reply: Flags
    pinned: Flags
    # Of a quote's message; negative and far apart for notes and facts, which have no neighbours.
    place: Ints
    part: Ints
    continued: Flags
    # For a bare answer the id of its question, else 0.
    answers: Ints
    traits: Floats
    after_question: Floats
    speaker_named: Flags
    date_fit: Floats
    bm25: Floats
    word_share: Floats
    words_near: Floats
    words_around: Floats
    words_new: Floats
    identifier: Flags
    # [memory, KeyKind], mean-centred, NaN where there is no such key.
    cosines: Floats
    typical: Floats
    vectors: Floats
    relevance: Floats
    relevant: Flags

    def __len__(self) -> int:
        return len(self.id)

    @property
    def conversation(self) -> Ints:
        return np.where(self.place >= 0, self.place // _POSITIONS, self.place)


def joined(parts: Sequence[Matches]) -> Matches:
    if len(parts) == 1:
        return parts[0]
    return Matches(
        *(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Matches))
    )


def measure(
    scope: Scope, rows: Ints, query: Query, keywords: Keywords, meaning: Meaning | None, needed: float
) -> Matches:
    view = scope.view
    ids, statement, held = view.id[rows], view.kind[rows] != QUOTE, scope.held[rows]
    place = np.where(statement, -8 * ids, view.conversation[rows] * _POSITIONS + view.position[rows])
    before, after = view.previous[rows], view.next[rows]
    two_before = np.where(before >= 0, view.previous[before], -1)
    two_after = np.where(after >= 0, view.next[after], -1)

    own = keywords.holding(rows)
    earlier = np.maximum(keywords.holding(before), keywords.holding(two_before))
    near = np.maximum(own, keywords.holding(before))
    around = np.maximum(
        np.maximum(near, earlier), np.maximum(keywords.holding(after), keywords.holding(two_after))
    )
    word_share = keywords.shares @ own
    identifier = (own[keywords.identifiers] > 0).any(axis=0)
    fit = date_fit(query, scope.at[rows])

    cosines, raw, typical, vectors = _by_meaning(scope, rows, meaning)
    exact = identifier | (query.mainly_a_date & (fit == 1))
    floor = meaning.floor if meaning else None
    strength = relevance(raw, word_share, exact, floor, int(np.count_nonzero(scope.allowed)))
    beside = np.maximum.reduce(best_of_messages(place, strength, (-2, -1, 0, 1, 2)))
    after_question = np.where(before >= 0, view.traits[before, _QUESTION_SHARE], 0).astype(np.float32)
    bare = (after_question > 0) & (view.chars[rows] <= LONGEST_BARE_ANSWER) & (word_share == 0)
    bare &= view.traits[rows, _QUESTION_SHARE] == 0
    return Matches(
        id=ids,
        # "Yes" to one question is no copy of "Yes" to another.
        digest=view.digest[rows] ^ (bare * view.digest[before]),
        at=scope.at[rows],
        held=held,
        statement=statement,
        reply=~statement & (view.role[rows] == ASSISTANT),
        pinned=view.pinned[rows],
        place=place,
        part=view.part[rows],
        continued=(after >= 0) & (view.position[after] == view.position[rows]),
        answers=bare * view.id[before],
        traits=view.traits[rows].astype(np.float32),
        after_question=after_question,
        speaker_named=np.isin(view.speaker[rows], keywords.speakers),
        date_fit=fit,
        bm25=keywords.bm25[rows] / keywords.rarity,
        word_share=word_share,
        words_near=keywords.shares @ near,
        words_around=keywords.shares @ around,
        words_new=keywords.shares @ (own * (1 - earlier)),
        identifier=identifier,
        cosines=cosines,
        typical=typical,
        vectors=vectors,
        relevance=strength,
        relevant=clears_floor(strength, beside, held == 0, needed),
    )


def best_of_messages(place: Ints, values: Floats, offsets: Sequence[int]) -> list[Floats]:
    """For each offset: the best value in the message so many turns away, 0 if none of it is shortlisted."""
    messages, message_of = np.unique(place, return_inverse=True)
    best = np.zeros(len(messages), values.dtype)
    np.maximum.at(best, message_of, values)
    found = []
    for offset in offsets:
        at = np.minimum(np.searchsorted(messages, messages + offset), len(messages) - 1)
        found.append(np.where(messages[at] == messages + offset, best[at], 0)[message_of])
    return found


def _by_meaning(scope: Scope, rows: Ints, meaning: Meaning | None) -> tuple[Floats, Floats, Floats, Floats]:
    """Centred cosines by kind of key, the best raw cosine, closeness to the centre, and the main vectors."""
    cosines = np.full((len(rows), len(KeyKind)), np.nan, np.float32)
    raw = np.full(len(rows), np.nan, np.float32)
    typical = np.zeros(len(rows), np.float32)
    if meaning is None:
        return cosines, raw, typical, np.zeros((len(rows), 0), np.float32)
    keys = scope.view.keys(rows)
    query, centre = meaning.vector, meaning.centre
    with_query, with_centre = keys.vectors @ query, keys.vectors @ centre
    centre_square, query_centre = float(centre @ centre), float(query @ centre)
    lengths = np.sqrt(
        np.maximum((1 - 2 * with_centre + centre_square) * (1 - 2 * query_centre + centre_square), 1e-6)
    )
    centred = (with_query - with_centre - query_centre + centre_square) / lengths
    np.fmax.at(cosines.reshape(-1), keys.owner * len(KeyKind) + keys.kind, centred)
    np.fmax.at(raw, keys.owner, with_query)
    main = keys.kind == KeyKind.MAIN
    typical[keys.owner[main]] = with_centre[main] / max(centre_square**0.5, 1e-6)
    vectors = np.zeros((len(rows), len(query)), np.float32)
    vectors[keys.owner[main]] = keys.vectors[main]
    return cosines, raw, typical, vectors
