"""Makes freed memory go back to the system, on Linux with glibc. Elsewhere these do nothing."""

import ctypes

TRIM_SECONDS = 1
# Above what a recall or a batch of the embedder asks for, which would pay for fresh pages each time.
_MAPPED_FROM_BYTES = 4 * 2**20
_KEPT_BETWEEN_TRIMS_BYTES = 16 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_PR_SET_THP_DISABLE = 41

_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "gnu_get_libc_version")


def keep_small() -> None:
    """Call before the threads start."""
    if not _IS_GLIBC:
        return
    # Or each thread keeps a heap of its own, at the size of the largest page or snapshot that it ever built.
    _libc.mallopt(_M_ARENA_MAX, 1)
    # Left alone, glibc raises both after each large block, and later ones leave wide gaps in the heap.
    _libc.mallopt(_M_MMAP_THRESHOLD, _MAPPED_FROM_BYTES)
    _libc.mallopt(_M_TRIM_THRESHOLD, _KEPT_BETWEEN_TRIMS_BYTES)
    # NumPy asks for huge pages. With them, one live byte in a trimmed gap brings 2 MB back. Children inherit this.
    _libc.prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def trim() -> None:
    if _IS_GLIBC:
        _libc.malloc_trim(0)
