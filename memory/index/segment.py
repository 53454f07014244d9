"""An immutable run of rows with their postings and keys. A snapshot is one segment, a tail is a few."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from memory.index.key_table import KeyTable
from memory.index.rows import KINDS, WORDING_HEAD, IndexRow, label, split_wording
from memory.predicates.standing import STANDINGS, Standing

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Postings:
    terms: NDArray[np.int64]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    counts: NDArray[np.uint8]

    @classmethod
    def of(cls, terms: NDArray[np.int64], rows: NDArray[np.int32], counts: NDArray[np.uint8]) -> Self:
        """From one entry per term and row, in any order of terms."""
        # A stable sort merges runs that are already sorted in linear time.
        order = np.argsort(terms, kind="stable")
        terms = terms[order]
        first = np.ones(len(terms), bool)
        first[1:] = terms[1:] != terms[:-1]
        return cls(terms[first], np.append(np.flatnonzero(first), len(terms)), rows[order], counts[order])

    @classmethod
    def merged(cls, parts: Sequence[tuple[Self, NDArray[np.int32]]]) -> Self:
        """Each part comes with the new number of each of its rows, or -1 to leave the row out."""
        terms = np.concatenate([np.repeat(part.terms, np.diff(part.starts)) for part, _ in parts])
        rows = np.concatenate([renumbered[part.rows] for part, renumbered in parts])
        counts = np.concatenate([part.counts for part, _ in parts])
        kept = rows >= 0
        return cls.of(terms[kept], rows[kept], counts[kept])

    def find(self, term: int) -> slice | None:
        at = self.terms.searchsorted(term)
        if at == len(self.terms) or self.terms[at] != term:
            return None
        return slice(self.starts[at], self.starts[at + 1])


@dataclass(frozen=True)
class Segment:
    columns: Arrays
    postings: Postings
    keys: KeyTable
    speakers: dict[int, str]
    main_sum: NDArray[np.float64]

    @property
    def size(self) -> int:
        return len(self.columns["id"])

    @property
    def nbytes(self) -> int:
        arrays = (*self.columns.values(), *vars(self.postings).values(), *vars(self.keys).values())
        return sum(array.nbytes for array in arrays)

    def without_vectors(self, width: int) -> "Segment":
        """Vectors of two models are never compared, but the words serve under any model."""
        columns = self.columns | {"has_vector": np.zeros(self.size, bool)}
        return replace(self, columns=columns, keys=KeyTable.empty(width), main_sum=np.zeros(width))


def build(rows: Sequence[IndexRow], width: int) -> Segment:
    numbers = np.arange(len(rows), dtype=np.int32)
    wordings = [split_wording(row.wording, row.metadata) for row in rows]
    heads = np.frombuffer(b"".join(wording.head for wording in wordings), WORDING_HEAD)
    postings = Postings.of(
        np.frombuffer(b"".join(wording.hashes for wording in wordings), "<i8"),
        np.repeat(numbers, np.array([len(wording.counts) for wording in wordings], np.intp)),
        np.frombuffer(b"".join(wording.counts for wording in wordings), np.uint8),
    )
    key_counts = np.array([len(row.key_kinds) for row in rows], np.intp)
    kinds = np.frombuffer(b"".join(row.key_kinds for row in rows), np.uint8)
    vectors = np.frombuffer(b"".join(row.vectors for row in rows), np.int8).reshape(len(kinds), width)
    keys = KeyTable.of(np.repeat(numbers, key_counts), kinds, vectors)
    columns: Arrays = {
        "id": np.array([row.id for row in rows], np.int64),
        "kind": np.array([KINDS.index(row.kind) for row in rows], np.uint8),
        "current": np.array([row.current for row in rows], bool),
        "pinned": np.array([row.pinned for row in rows], bool),
        "standing": np.array([STANDINGS.index(Standing(row.standing)) for row in rows], np.uint8),
        "twin_of": np.array([row.twin_of for row in rows], np.int64),
        "role": np.array([label(row.role) for row in rows], np.int64),
        "speaker": np.array([label(row.speaker) for row in rows], np.int64),
        "category": np.array([label(row.category) for row in rows], np.int64),
        "conversation": np.array([row.conversation for row in rows], np.int64),
        "message": np.array([row.message for row in rows], np.int64),
        "position": np.array([row.position for row in rows], np.int32),
        "part": np.array([row.part for row in rows], np.int32),
        "at": _seconds([row.at for row in rows]),
        "first_at": _seconds([row.first_at for row in rows]),
        "ended_at": _seconds([row.ended_at for row in rows]),
        "expires_at": _seconds([row.expires_at for row in rows]),
        "digest": heads["digest"].copy(),
        "chars": heads["chars"].copy(),
        "length": heads["length"].copy(),
        "traits": heads["traits"].copy(),
        "has_vector": key_counts > 0,
    }
    speakers = {label(row.speaker): row.speaker for row in rows if row.speaker}
    return Segment(columns, postings, keys, speakers, keys.sum_of(np.flatnonzero(kinds == 0)))


def merge(segments: Sequence[Segment], keep: NDArray[np.bool_] | None = None) -> Segment:
    """One segment with the rows of all, in order. Nothing remains of a row that `keep` leaves out."""
    sizes = [segment.size for segment in segments]
    chosen = slice(None) if keep is None else keep
    numbers = np.arange(sum(sizes)) if keep is None else np.where(keep, np.cumsum(keep) - 1, -1)
    renumbered = np.split(numbers.astype(np.int32), np.cumsum(sizes)[:-1])
    parts = list(zip(segments, renumbered, strict=True))
    columns = {
        name: np.concatenate([segment.columns[name] for segment in segments])[chosen]
        for name in segments[0].columns
    }
    postings = Postings.merged([(segment.postings, numbers) for segment, numbers in parts])
    keys = KeyTable.merged([(segment.keys, numbers) for segment, numbers in parts])
    speakers = {code: name for segment in segments for code, name in segment.speakers.items()}
    if keep is None:
        return Segment(columns, postings, keys, speakers, np.sum([s.main_sum for s in segments], axis=0))
    speakers = {code: speakers[code] for code in np.unique(columns["speaker"]).tolist() if code}
    return Segment(columns, postings, keys, speakers, keys.sum_of(np.flatnonzero(keys.kinds == 0)))


def _seconds(times: Sequence[datetime | None]) -> NDArray[np.float64]:
    return np.array([time.timestamp() if time else math.inf for time in times], np.float64)
