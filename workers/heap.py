"""Makes glibc give freed memory back. With another C library these do nothing.

Left alone it keeps a heap for each thread, at the size of the largest page or snapshot that the thread ever built.
"""

import ctypes

TRIM_SECONDS = 5
_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "gnu_get_libc_version")


def share_between_threads() -> None:
    """Call before the threads start."""
    if _IS_GLIBC:
        _libc.mallopt(_M_ARENA_MAX, 1)


def trim() -> None:
    if _IS_GLIBC:
        _libc.malloc_trim(0)
