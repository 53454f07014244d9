"""Key vectors as int8, and the search for those nearest to a query."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numkong
import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray

# Under this many keys an exact scan takes well under a millisecond.
SIGNS_FROM_KEYS = 12_000
# The sign-bit pass keeps this many keys for each row asked for, or this share of all keys if that is more.
KEPT_PER_ROW = 20
KEPT_SHARE = 0.02
_IGNORED_SHARE = 0.4
_CHUNK = 4096
# The bits of this many keys stay in the processor's cache from one step to the next.
_SIGNS_CHUNK = 32_768


def quantize(vectors: NDArray[np.floating[Any]]) -> NDArray[np.int8]:
    """Each vector uses the whole range. Its scale need not be kept, as only its direction counts."""
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    quantized: NDArray[np.int8] = np.rint(vectors * (127 / peak)).astype(np.int8)
    return quantized


def inverse_norms(vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    squares = np.einsum("kw,kw->k", vectors, vectors, dtype=np.int32)
    inverse: NDArray[np.float32] = (1 / np.sqrt(np.maximum(squares, 1))).astype(np.float32)
    return inverse


def unit(vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    return vectors.astype(np.float32) * inverse_norms(vectors)[:, None]


@dataclass(frozen=True)
class KeyTable:
    """The keys of a row lie together, the main one first, and rows ascend."""

    rows: NDArray[np.int32]
    kinds: NDArray[np.uint8]
    vectors: NDArray[np.int8]
    scales: NDArray[np.float32]
    # Only a large snapshot has these: on which side of the centre each key lies, one bit per dimension.
    # Stored word by word, not key by key, so that each step of the scan is one long run.
    signs: NDArray[np.uint64]
    centre: NDArray[np.float32]

    @classmethod
    def of(
        cls,
        rows: NDArray[np.int32],
        kinds: NDArray[np.uint8],
        vectors: NDArray[np.int8],
        scales: NDArray[np.float32] | None = None,
    ) -> Self:
        scales = inverse_norms(vectors) if scales is None else scales
        return cls(rows, kinds, vectors, scales, np.empty((0, 0), np.uint64), np.empty(0, np.float32))

    @classmethod
    def empty(cls, width: int) -> Self:
        return cls.of(np.empty(0, np.int32), np.empty(0, np.uint8), np.empty((0, width), np.int8))

    @classmethod
    def merged(cls, parts: Sequence[tuple[Self, NDArray[np.int32]]]) -> Self:
        """Each part comes with the new number of each of its rows, or -1 to leave the row out."""
        rows = np.concatenate([renumbered[part.rows] for part, renumbered in parts])
        kept = rows >= 0
        chosen = slice(None) if kept.all() else kept
        # Copied piece by piece: joining and then choosing would hold a whole snapshot's vectors twice.
        vectors = np.empty((np.count_nonzero(kept), parts[0][0].vectors.shape[1]), np.int8)
        read = filled = 0
        for piece in (piece for part, _ in parts for piece in sliced(part.vectors, _CHUNK)):
            staying = piece[kept[read : read + len(piece)]]
            vectors[filled : filled + len(staying)] = staying
            read, filled = read + len(piece), filled + len(staying)
        return cls.of(
            rows[chosen],
            np.concatenate([part.kinds for part, _ in parts])[chosen],
            vectors,
            np.concatenate([part.scales for part, _ in parts])[chosen],
        )

    def with_signs(self) -> Self:
        if len(self.rows) < SIGNS_FROM_KEYS:
            return self
        # Uncentred, a dimension on which all keys agree would waste its bit.
        centre = self.unit(slice(None, None, len(self.rows) // _CHUNK + 1)).mean(axis=0)
        chunks = (self.unit(slice(start, start + _CHUNK)) for start in range(0, len(self.rows), _CHUNK))
        signs = np.concatenate([_bits(chunk > centre) for chunk in chunks])
        return replace(self, signs=np.ascontiguousarray(signs.T), centre=centre)

    def unit(self, keys: NDArray[Any] | slice) -> NDArray[np.float32]:
        vectors = self.vectors[keys].astype(np.float32)
        vectors *= self.scales[keys, None]
        return vectors

    def sum_of(self, keys: NDArray[Any]) -> NDArray[np.float64]:
        total = np.zeros(self.vectors.shape[1])
        for start in range(0, len(keys), _CHUNK):
            total += self.unit(keys[start : start + _CHUNK]).sum(axis=0, dtype=np.float64)
        return total

    def keys_of(self, rows: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For all keys of these rows: which of the given rows owns it, and its place in the table."""
        rows = rows.astype(np.int32)  # With another type, NumPy would convert the whole table to search it.
        first = self.rows.searchsorted(rows)
        counts = self.rows.searchsorted(rows, side="right") - first
        owners = np.repeat(np.arange(len(rows)), counts)
        return owners, np.arange(len(owners)) + (first - (np.cumsum(counts) - counts))[owners]

    def scan(
        self, query: NDArray[np.float32], mask: NDArray[np.bool_], limit: int, *, exact: bool
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Rows and dot products of the allowed keys that may be among the best, rows ascending."""
        allowed = mask.take(self.rows)
        allowed_count = int(np.count_nonzero(allowed))
        if allowed_count == 0:
            return np.empty(0, np.int32), np.empty(0, np.float32)
        kept = max(limit * KEPT_PER_ROW, int(len(self.rows) * KEPT_SHARE))
        if len(self.signs) and not exact and allowed_count > kept:
            keys = self._agreeing_most(query, allowed, kept)
        else:
            keys = np.flatnonzero(allowed)
        if len(keys) > len(self.rows) // 2:
            dots = _dots(query, self.vectors)[keys]
        else:
            dots = _dots(query, self.vectors.take(keys, axis=0))
        return self.rows[keys], dots * self.scales[keys]

    def _agreeing_most(
        self, query: NDArray[np.float32], allowed: NDArray[np.bool_], kept: int
    ) -> NDArray[np.intp]:
        # A dimension in which the query is near zero says nothing, whichever its sign.
        magnitudes = np.abs(query)
        telling = magnitudes >= np.sort(magnitudes)[int(len(query) * _IGNORED_SHARE)]
        most = int(np.count_nonzero(telling))
        wanted, counted = _bits(np.stack([query > 0, telling]))
        differing = np.zeros(len(self.rows), np.min_scalar_type(most + 1))
        for start in range(0, len(self.rows), _SIGNS_CHUNK):
            part = slice(start, start + _SIGNS_CHUNK)
            for signs, word, bits in zip(self.signs[:, part], wanted, counted, strict=True):
                opposed = signs ^ word
                opposed &= bits
                differing[part] += np.bitwise_count(opposed)
        # Filter first: keys that are not allowed must not use up the short list.
        np.maximum(differing, ~allowed * differing.dtype.type(most + 1), out=differing)
        # Counting a few times is several times faster than a partition of so many equal values.
        cut = bisect_left(range(most), kept, key=lambda cut: int(np.count_nonzero(differing <= cut)))
        return np.flatnonzero(differing <= cut)


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    padded = np.zeros((len(flags), flags.shape[1] + -flags.shape[1] % 64), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1).view(np.uint64)


def _dots(query: NDArray[np.float32], vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    # Plain NumPy takes over twice as long: benchmarks/speed/int8_products.py.
    products = numkong.cdist(quantize(query)[None], vectors, metric="dot", out_dtype="float32")
    dots: NDArray[np.float32] = np.asarray(products)[0] * np.float32(np.abs(query).max() / 127)
    return dots
