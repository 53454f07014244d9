"""For each term, the rows that hold it and how often."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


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
