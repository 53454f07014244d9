"""What is measured about each shortlisted memory. Measures of several spaces can be laid end to end."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from memory.index import traits
from memory.index.columns import Flags, Floats, Ints
from memory.index.exchanges import ASSISTANT
from memory.index.rows import QUOTE
from memory.recall.ranking.keywords import Keywords, Subject
from memory.recall.ranking.meaning import Closeness, Meaning, closeness
from memory.recall.ranking.query import Query
from memory.recall.ranking.shortlist import date_fit
from memory.recall.scope import HELD_FATES, Scope
from memory.receipts.outcomes import Fate

_ENDS_IN_QUESTION = traits.NAMES.index("ends_in_question")
# Conversation and position in one number, so that a neighbouring message is one more or one less.
_POSITIONS = 1 << 24
# An answer of so few characters, and none of the query's words, means nothing without its question.
LONGEST_BARE_ANSWER = 16
# Longer ones say something besides.
LONGEST_OLD_QUESTION = 120
LONGEST_DENIAL = 300
SURELY = 0.6
# In closeness to the query: for a question, and for a request that lacks its question mark.
LIKE_THE_QUERY, THE_QUERY = 0.6, 0.85
SAME_WORDS = 0.9


@dataclass(frozen=True)
class Matches:
    id: Ints
    digest: Ints
    at: Floats
    held: Ints
    # An old question that is like the query, or a reply that had no record.
    says_nothing: Flags
    # See `Exchanges`. `ending` is an id, or 0.
    narration: Flags
    step: Flags
    ending: Ints
    twins: Ints
    statement: Flags
    reply: Flags
    # A short quote that only asks.
    question: Flags
    # What an assistant then replied to.
    prompt: Flags
    pinned: Flags
    # Of a quote's message; negative and far apart for notes and facts, which have no neighbours.
    place: Ints
    # For a bare answer the id of its question, else 0.
    answers: Ints
    traits: Floats
    after_question: Floats
    speaker_named: Flags
    date_fit: Floats
    bm25: Floats
    word_share: Floats
    # That share, times how rare the query's words are together.
    rarity: Floats
    words_around: Floats
    identifier: Flags
    names_held: Ints
    chars: Ints
    # Of the subject's words: the rarest that it holds, and what its conversation adds.
    rarest_word: Floats
    conversation_words: Floats
    # Closeness to those words: the least, to the ones that it does not hold, and to single ones.
    weakest_word: Floats
    other_words: Floats
    single_words: Floats
    # See `Closeness`.
    main_cosine: Floats
    context_cosine: Floats
    best_cosine: Floats
    raw_cosine: Floats
    subject_cosine: Floats
    lasting: Floats
    lasting_cosine: Floats
    called_for: Floats
    focus: Ints
    vectors: Floats

    def __len__(self) -> int:
        return len(self.id)

    @cached_property
    def news(self) -> Flags:
        """Those that could tell the turn something. The others are often the query itself, and must set no scale."""
        just_said = self.held == HELD_FATES.index(Fate.JUST_SAID)
        if just_said.any():
            just_said = np.isin(self.digest, self.digest[just_said])
        return np.asarray(~just_said & ~self.says_nothing & ~self.narration)


def joined(parts: Sequence[Matches]) -> Matches:
    if len(parts) == 1:
        return parts[0]
    return Matches(
        *(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Matches))
    )


def measure(scope: Scope, rows: Ints, query: Query, keywords: Keywords, meaning: Meaning | None) -> Matches:
    view = scope.view
    ids, statement, held = view.id[rows], view.kind[rows] != QUOTE, scope.held[rows]
    place = np.where(statement, -_POSITIONS * ids, view.conversation[rows] * _POSITIONS + view.position[rows])
    before, after = view.previous[rows], view.next[rows]
    two_before = np.where(before >= 0, view.previous[before], -1)
    two_after = np.where(after >= 0, view.next[after], -1)

    own = keywords.holding(rows)
    around = np.maximum.reduce([own, *map(keywords.holding, (before, two_before, after, two_after))])
    word_share = keywords.shares @ own
    identifier = own[keywords.identifiers].sum(axis=0) > 0
    fit = date_fit(query, scope.at[rows])

    close, by_word, vectors = closeness(view, rows, keywords.subject, meaning)
    after_question = np.where(before >= 0, view.traits[before, _ENDS_IN_QUESTION], 0).astype(np.float32)
    bare = (after_question > 0) & (view.chars[rows] <= LONGEST_BARE_ANSWER) & (word_share == 0)
    bare &= view.traits[rows, _ENDS_IN_QUESTION] == 0
    reply = ~statement & (view.role[rows] == ASSISTANT)
    lasting = np.nan_to_num(close.lasting)
    asks = (
        (view.traits[rows, _ENDS_IN_QUESTION] > 0)
        & ~statement
        & (view.chars[rows] <= LONGEST_OLD_QUESTION)
        & (lasting == 0)
    )
    return Matches(
        id=ids,
        # "Yes" to one question is no copy of "Yes" to another.
        digest=view.digest[rows] ^ (bare * view.digest[before]),
        at=scope.at[rows],
        held=held,
        says_nothing=_says_nothing(
            close,
            asks,
            reply & (view.chars[rows] <= LONGEST_DENIAL),
            ~statement & query.is_question,
            word_share,
        )
        & ~view.pinned[rows],
        narration=view.exchanges.narration[rows],
        step=view.exchanges.step[rows],
        ending=np.where(view.exchanges.ending[rows] >= 0, view.id[view.exchanges.ending[rows]], 0),
        twins=np.where(view.twin_of[rows] > 0, view.twin_of[rows], ids),
        statement=statement,
        reply=reply,
        question=asks,
        prompt=~reply & (after >= 0) & (view.role[after] == ASSISTANT),
        pinned=view.pinned[rows],
        place=place,
        answers=bare * view.id[before],
        traits=view.traits[rows].astype(np.float32),
        after_question=after_question,
        speaker_named=np.isin(view.speaker[rows], keywords.speakers),
        date_fit=fit,
        bm25=keywords.bm25[rows] / keywords.rarity,
        word_share=word_share,
        rarity=word_share * np.float32(keywords.rarity),
        words_around=keywords.shares @ around,
        identifier=identifier,
        names_held=np.count_nonzero(own[keywords.names], axis=0),
        chars=view.chars[rows],
        **_by_subject(keywords.subject, own, by_word, place // _POSITIONS),
        main_cosine=close.main,
        context_cosine=close.in_context,
        best_cosine=close.best,
        raw_cosine=np.nan_to_num(close.raw),
        subject_cosine=close.subject,
        lasting=lasting,
        lasting_cosine=np.nan_to_num(close.lasting_cosine),
        called_for=np.nan_to_num(close.called_for),
        focus=np.nan_to_num(close.focus, nan=-1).astype(np.intp),
        vectors=vectors,
    )


def _says_nothing(
    close: Closeness, asks: Flags, short_reply: Flags, quote: Flags, word_share: Floats
) -> Flags:
    """`quote` is false for all if the query is a statement: one that finds itself has found what it looked for."""
    asked_before = np.where(
        np.isnan(close.raw_main),
        asks & (word_share >= SAME_WORDS),
        (close.question >= SURELY)
        & ((asks & (close.raw_main >= LIKE_THE_QUERY)) | (quote & (close.raw_main >= THE_QUERY))),
    )
    return np.asarray(asked_before | (short_reply & (close.no_record >= SURELY)))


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


def _by_subject(subject: Subject, own: Floats, cosines: Floats, conversation: Ints) -> dict[str, Any]:
    """`own` and `cosines` are [word, memory]: the first for the words that were found, the second for the subject's."""
    held = np.vstack([own, np.zeros(own.shape[1], np.float32)])[subject.lines]
    shares, cosines = subject.shares, np.nan_to_num(cosines)
    close = np.maximum(cosines, 0)
    against_best = close / np.maximum(close.max(axis=1, keepdims=True), 0.05)
    order = np.argsort(conversation, kind="stable")
    conversations, starts = np.unique(conversation[order], return_index=True)
    together = shares @ np.maximum.reduceat(held[:, order], starts, axis=1)
    return {
        "rarest_word": (held * (shares / shares[:1])[:, None]).max(axis=0, initial=0),
        "conversation_words": together[conversations.searchsorted(conversation)] - shares @ held,
        "weakest_word": cosines.min(axis=0) if len(cosines) else np.zeros(len(order), np.float32),
        "other_words": shares @ (against_best**2 * (1 - held)),
        "single_words": 3 * shares @ close**2,
    }
