"""Positions on the plane: a fresh layout, its alignment with the last, and the placing of latecomers.

Map units are chosen so that a fresh layout is centred on the origin with a root-mean-square radius of 1.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
# Unit rows, either dense embeddings or sparse word weights. SciPy's sparse types have no annotations.
Vectors: TypeAlias = Any

NEIGHBOURS = 10
_FEWEST_FOR_TSNE = 8
_ROWS_AT_ONCE = 128
_MEGABYTES_OF_DISTANCES = 8
# Few points of a standard layout lie further out than this.
_SHORE = 1.4
# The mean of fewer memories than about this is more their subject than their speaker's voice.
_FEWEST_FOR_VOICE = 20
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def nearest(queries: Vectors, among: Vectors, count: int) -> tuple[Ints, Floats]:
    """For each query, the rows of `among` with the highest cosine, best first, and those cosines."""
    count = min(count, among.shape[0])
    rows = np.empty((queries.shape[0], count), np.int64)
    cosines = np.empty((queries.shape[0], count), np.float32)
    for start in range(0, queries.shape[0], _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        scores = queries[part] @ among.T
        scores = scores if isinstance(scores, np.ndarray) else scores.toarray()
        best = np.argpartition(scores, -count, axis=1)[:, -count:]
        order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1, kind="stable")
        rows[part] = np.take_along_axis(best, order, axis=1)
        cosines[part] = np.take_along_axis(scores, rows[part], axis=1)
    return rows, cosines


def nearest_on_the_map(positions: Floats, among: Floats) -> Ints:
    """For each position, the nearest row of `among`. SciPy's trees would add 25 MB to every worker."""
    rows = np.empty(len(positions), np.int64)
    x, y = np.ascontiguousarray(among.T)
    for start in range(0, len(positions), _ROWS_AT_ONCE):
        some = positions[start : start + _ROWS_AT_ONCE]
        rows[start : start + len(some)] = ((some[:, :1] - x) ** 2 + (some[:, 1:] - y) ** 2).argmin(axis=1)
    return rows


def principal_components(vectors: Floats, count: int) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    _, directions = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    projected = np.zeros((len(vectors), count), np.float32)
    projected[:, : directions.shape[1]] = centred @ directions[:, ::-1][:, :count]
    return projected


def without_voices(vectors: Floats, speakers: Sequence[str], share: float) -> Floats:
    """Unit rows, each less a share of what all of its speaker's rows have in common."""
    names, speaker_of, counts = np.unique(speakers, return_inverse=True, return_counts=True)
    if len(names) < 2:
        return vectors
    sums = np.zeros((len(names), vectors.shape[1]), np.float32)
    np.add.at(sums, speaker_of, vectors)
    sums *= (share / (counts + _FEWEST_FOR_VOICE))[:, None]
    return unit_rows(vectors - sums[speaker_of])


def unit_rows(vectors: NDArray[Any]) -> Floats:
    rows = vectors.astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-6)
    return rows


def spread(vectors: Floats, ids: Ints, start: Floats | None = None) -> Floats:
    """Lay the vectors out so that neighbours in meaning lie together, from earlier positions if given."""
    count = len(vectors)
    if count == 1:
        return np.zeros((1, 2), np.float32)
    # The nudge parts identical vectors, which would otherwise hide each other for good.
    initial = _standard(principal_components(vectors, 2) if start is None else start) + scatter(ids) * 0.05
    if count < _FEWEST_FOR_TSNE:
        return _keep_apart(_standard(initial))

    # A second to import, which web processes should never pay.
    from sklearn import config_context
    from sklearn.manifold import TSNE

    tsne = TSNE(
        perplexity=float(np.clip(count / 6, 2, 25)),
        metric="cosine",
        init=initial * 1e-4,
        early_exaggeration=12 if start is None else 4,
        learning_rate=max(count / 12, 2),
        max_iter=500,
        angle=0.7,
        random_state=0,
    )
    # By default it would hold the distances of all pairs at once, and their order.
    with config_context(working_memory=_MEGABYTES_OF_DISTANCES):
        return _keep_apart(_standard(_rounded(tsne.fit_transform(vectors))))


def align(positions: Floats, earlier: Floats, known: NDArray[np.bool_]) -> Floats:
    """Turn, mirror and shift a layout to lie as closely as it can on the `known` rows of an earlier one."""
    if known.sum() < 2:
        return positions
    centre, earlier_centre = positions[known].mean(axis=0), earlier[known].mean(axis=0)
    left, _, right = np.linalg.svd((positions[known] - centre).T @ (earlier[known] - earlier_centre))
    return np.asarray((positions - centre) @ (left @ right) + earlier_centre, np.float32)


def landscape(positions: Floats) -> Floats:
    """Turn a first layout so that its long side is horizontal, as screens are."""
    return principal_components(positions, 2)


def place(vectors: Vectors, ids: Ints, anchors: Vectors, anchor_positions: Floats) -> Floats:
    """Put each vector among its nearest anchors, which do not move.

    The mean of the neighbours would often fall in the void between two clusters, so this starts at the
    neighbour with the most company and is drawn only by those close to it.
    """
    rows, cosines = nearest(vectors, anchors, NEIGHBOURS)
    around = anchor_positions[rows]
    weights = np.exp((cosines - cosines[:, :1]) / 0.05)
    spacing = spacing_of(len(anchor_positions))
    reach = min(4 * spacing, 0.4)

    gaps = np.linalg.norm(around[:, :, None] - around[:, None], axis=3)
    company = (weights[:, None] / (1 + (gaps / reach) ** 2)).sum(axis=2)
    spot = around[np.arange(len(around)), company.argmax(axis=1)]
    for _ in range(3):
        pull = weights / (1 + (np.linalg.norm(around - spot[:, None], axis=2) / reach) ** 2) ** 2
        spot = (around * pull[..., None]).sum(axis=1) / pull.sum(axis=1, keepdims=True)
    return np.asarray(spot + scatter(ids) * min(spacing * 0.7, 0.2), np.float32)


def spacing_of(count: int) -> float:
    """About how far apart neighbours are when `count` points share the map."""
    return float(2 / np.sqrt(max(count, 1)))


def scatter(ids: Ints) -> Floats:
    """An offset of at most 1 for each id: always the same one, and unlike that of the next id."""
    angle = ids * _GOLDEN_ANGLE
    radius = np.sqrt(0.1 + 0.9 * (ids * np.sqrt(2) % 1))
    return np.asarray(np.column_stack([np.cos(angle), np.sin(angle)]) * radius[:, None], np.float32)


def _rounded(positions: Floats) -> Floats:
    """Stretch a thin layout towards round and draw its far islands in, so that it fills the stage."""
    variances, axes = np.linalg.eigh(np.cov(positions.T))
    stretch = np.minimum((variances.max() / np.maximum(variances, 1e-12)) ** 0.35, 1.5)
    stretched = _standard(positions @ (axes * stretch) @ axes.T)
    radius = np.maximum(np.linalg.norm(stretched, axis=1, keepdims=True), _SHORE)
    return np.asarray(stretched * (_SHORE + 0.5 * np.tanh((radius - _SHORE) / 0.5)) / radius, np.float32)


def _standard(positions: Floats) -> Floats:
    centred = positions - positions.mean(axis=0)
    radius = float(np.sqrt((centred**2).sum(axis=1).mean()))
    return np.asarray(centred / radius if radius > 1e-6 else centred * 0, np.float32)


def _keep_apart(positions: Floats) -> Floats:
    """Push apart points that nearly coincide, so that each can be seen and clicked."""
    from scipy.spatial import KDTree

    least = min(spacing_of(len(positions)) * 0.45, 0.25)
    for _ in range(12):
        first, second = KDTree(positions).query_pairs(least, output_type="ndarray").T
        if not len(first):
            break
        apart = positions[first] - positions[second] + scatter(first + 7 * second) * least * 0.01
        distance = np.linalg.norm(apart, axis=1, keepdims=True)
        push = apart / distance * (least - distance) / 2
        moves = np.zeros_like(positions)
        np.add.at(moves, first, push)
        np.add.at(moves, second, -push)
        # In a pile of repeats every point is pushed by hundreds of others.
        length = np.linalg.norm(moves, axis=1, keepdims=True)
        positions = positions + moves / np.maximum(length / least, 1)
    return positions
