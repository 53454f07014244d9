"""BM25 over one space, keeping which word matched where."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from memory.index.columns import Flags, Floats, Ints
from memory.index.terms import QueryWord, query_words
from memory.index.view import View
from memory.predicates.limits import SPOKEN_ROLES

SATURATION = 0.9
LENGTH_WEIGHT = 0.5
MOST_WORDS = 32
MOST_SUBJECT_WORDS = 12
# Every space is treated as if it had this many more memories, or no word of a small one would be rare.
UNSEEN_MEMORIES = 50
FEW_MEMORIES = 8
LEAST_RUN_SHARE = 0.3
_FULL = 255


@dataclass(frozen=True)
class Subject:
    """What a query is about: its rarest words, without the names of speakers."""

    words: list[str]
    # Of their rarity: these sum to 1.
    shares: Floats
    # For each, its line in `Keywords.held`, or -1 if no memory holds it.
    lines: Ints


@dataclass(frozen=True)
class Keywords:
    bm25: Floats
    # [word, row]: how fully the row holds the word, 0 to 255. One spare column makes row -1 hold nothing.
    held: NDArray[np.uint8]
    # Each word's share of the query's rarity. Words that no memory holds keep theirs: it may sum below 1.
    shares: Floats
    identifiers: Flags
    # Words that pick out one thing: those with a capital or a digit, and identifiers.
    names: Flags
    rarity: float
    # The speaker whom the query names first, as the view's codes: several may share a name.
    speakers: list[int]
    subject: Subject

    def holding(self, rows: Ints) -> Floats:
        return self.held[:, rows].astype(np.float32) / _FULL


def match_keywords(view: View, words: Sequence[QueryWord], allowed: Flags) -> Keywords:
    """Rarity is counted among the allowed rows: what a filter hides does not weigh on the rest."""
    population = int(np.count_nonzero(allowed)) + UNSEEN_MEMORIES
    named = _speakers_named(view, words)
    found = []
    rarities = []
    for word in words:
        rows, counts = _occurrences(view, word, named.get(word, []), allowed)
        holders = float(np.minimum(counts, 1).sum())
        rarities.append(math.log(1 + (population - holders + 0.5) / (max(holders, 1) + 0.5)))
        if len(rows):
            found.append((rarities[-1], word, rows, counts))
    found = sorted(found, key=lambda each: -each[0])[:MOST_WORDS]
    total = sum(sorted(rarities)[-MOST_WORDS:]) or 1.0

    bm25 = np.zeros(view.size, np.float32)
    held = np.zeros((len(found), view.size + 1), np.uint8)
    per_character = SATURATION * LENGTH_WEIGHT / view.mean_chars
    for index, (rarity, _, rows, counts) in enumerate(found):
        damping = SATURATION * (1 - LENGTH_WEIGHT) + per_character * view.chars[rows].astype(np.float32)
        whole = np.maximum(counts, 1)
        fullness = counts / whole
        bm25[rows] += rarity * (SATURATION + 1) * fullness * whole / (whole + damping)
        held[index, rows] = fullness * _FULL
    shares = np.array([rarity / total for rarity, *_ in found], np.float32)
    # A name such as GitHub is spelled like an identifier, but what many memories hold identifies none.
    few = max(FEW_MEMORIES, population // 200)
    identifiers = np.array([word.identifier and len(rows) <= few for _, word, rows, _ in found], bool)
    names = np.array(
        [word.identifier or not (word.text.isalpha() and word.text.islower()) for _, word, *_ in found], bool
    )
    speakers = next((named[word] for word in words if word in named), [])
    about = [(rarity, word) for rarity, word in zip(rarities, words, strict=True) if word not in named]
    subject = _subject(about, [word for _, word, *_ in found])
    return Keywords(bm25, held, shares, identifiers, names, total, speakers, subject)


def _subject(about: list[tuple[float, QueryWord]], found: list[QueryWord]) -> Subject:
    rarest = sorted(about, key=lambda each: -each[0])[:MOST_SUBJECT_WORDS]
    rarities = np.array([rarity for rarity, _ in rarest], np.float32)
    lines = np.array([found.index(word) if word in found else -1 for _, word in rarest], np.intp)
    return Subject([word.text for _, word in rarest], rarities / rarities.sum(), lines)


def _speakers_named(view: View, words: Sequence[QueryWord]) -> dict[QueryWord, list[int]]:
    asked = {spelling: word for word in words for spelling in word.spellings}
    named = defaultdict(list)
    for code, name in view.speakers.items():
        for spelling in _spellings(name) & asked.keys():
            named[asked[spelling]].append(code)
    return named


@lru_cache(maxsize=10_000)
def _spellings(name: str) -> frozenset[str]:
    words = [] if name in SPOKEN_ROLES else query_words(name)
    return frozenset(spelling for word in words for spelling in word.spellings)


def _occurrences(view: View, word: QueryWord, speakers: list[int], allowed: Flags) -> tuple[Ints, Floats]:
    """The rows that hold the word, and how often. Less than once is a part of it, as in a compound."""
    postings = [view.postings(spelling) for spelling in word.spellings]
    rows: Ints = postings[0][0]
    counts = postings[0][1].astype(np.float32)
    others = [*postings[1:], *_partial_matches(view, word)]
    for code in speakers:  # Whatever Ada says holds the word "Ada".
        spoken = np.flatnonzero(view.speaker == code)
        others.append((spoken, np.ones(len(spoken), np.float32)))
    if others:
        merged = np.zeros(view.size, np.float32)
        merged[rows] = counts
        for other_rows, other_counts in others:
            merged[other_rows] = np.maximum(merged[other_rows], other_counts)
        rows = np.flatnonzero(merged > 0)
        counts = merged[rows]
    kept = allowed[rows]
    return rows[kept], counts[kept]


def _partial_matches(view: View, word: QueryWord) -> list[tuple[Ints, Floats]]:
    holders = [rows for run in word.runs if len(rows := view.postings(run)[0])]
    if not holders:
        return []
    rows, runs_held = np.unique(np.concatenate(holders), return_counts=True)
    share = (runs_held / len(word.runs)).astype(np.float32)
    enough = (share >= LEAST_RUN_SHARE) & (runs_held >= min(len(word.runs), 2))
    return [(rows[enough], 0.9 * share[enough])] if enough.any() else []
