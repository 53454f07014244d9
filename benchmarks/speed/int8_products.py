"""Why numkong is a dependency: the index's int8 products, beside the fastest form in plain NumPy.

Converting the whole table at once, `einsum` and `vecdot` were all slower than converting it in chunks.
"""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.speed.figures import median, milliseconds
from memory.index.key_table import _dots, quantize

SIZES = (2_000, 4_000, 12_000, 50_000, 200_000)
WIDTH = 384
ROUNDS = 100
# The fastest of the sizes from 64 to 4,096 that were tried: the converted rows stay in the processor's cache.
CHUNK = 1024


def numpy_dots(query: NDArray[np.float32], vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    weights = quantize(query).astype(np.float32)
    dots, converted = np.empty(len(vectors), np.float32), np.empty((CHUNK, WIDTH), np.float32)
    for start in range(0, len(vectors), CHUNK):
        chunk = vectors[start : start + CHUNK]
        np.copyto(converted[: len(chunk)], chunk)
        np.dot(converted[: len(chunk)], weights, out=dots[start : start + CHUNK])
    dots *= np.float32(np.abs(query).max() / 127)
    return dots


def main() -> None:
    threadpool_limits(1, user_api="blas")  # As in a web process.
    random = np.random.default_rng(0)
    print("| vectors | numkong | NumPy | ratio |\n|---|---|---|---|")
    for size in SIZES:
        vectors = quantize(random.standard_normal((size, WIDTH), np.float32))
        sides = [_dots, numpy_dots]
        times: dict[object, list[float]] = {side: [] for side in sides}
        for query in random.standard_normal((ROUNDS, WIDTH), np.float32):
            sides.reverse()
            for side in sides:
                times[side].append(milliseconds(side, query, vectors))
            assert np.array_equal(_dots(query, vectors), numpy_dots(query, vectors))
        native, plain = median(times[_dots]), median(times[numpy_dots])
        print(f"| {size:,} | {native:.2f} | {plain:.2f} | {plain / native:.1f} |")


if __name__ == "__main__":
    main()
