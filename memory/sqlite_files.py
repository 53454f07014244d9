"""Takes what was deleted out of SQLite's files, while writers go on.

With `secure_delete`, SQLite zeroes a row that it deletes. Two kinds of copy outlive that: older pages in the WAL,
and what moving rows between pages left in a page's unallocated middle. VACUUM would remove the second kind, but it
stops every writer for as long as it takes to rewrite the file. So that middle is zeroed in place, as SQLite's own
`scrub` tool does in a copy. The file format gives those bytes no meaning, so a crash half way harms nothing.
"""

import os
import sqlite3
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache

from django.db import OperationalError, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from more_itertools import sliced

from memory.db import sqlite_write_lock

# Writers wait while a reader is waited for, so that is done briefly and often.
READER_WAIT_MS = 15
TRIES = 20
PAGES_AT_ONCE = 256
# Rebalancing can give a page another number while the file is searched. The second pass finds it there.
PASSES = 2

# By a b-tree page's first byte.
_HEADER_SIZES = {0x02: 12, 0x05: 12, 0x0A: 8, 0x0D: 8}
# Every other page begins with a page number, whose first byte is 0 or 1 in a file of fewer pages than this.
_MOST_PAGES = 2**25


def scrub(alias: str) -> bool:
    """False if a reader kept the WAL from being emptied."""
    if connections[alias].vendor != "sqlite":
        return True
    # A connection of its own, so that none which goes on has cached a page as it was before.
    with closing(connections[alias].copy()) as connection:
        _run(connection, f"PRAGMA busy_timeout={READER_WAIT_MS}")
        path = os.fspath(connection.settings_dict["NAME"])
        file = _descriptor(path, os.stat(path).st_ino)
        if not _zero_once_log_is_empty(connection, file, 0, []):
            return False
        if not (page_size := _plain_page_size(file)):
            with sqlite_write_lock(alias):
                _run(connections[alias], "VACUUM")
            return _zero_once_log_is_empty(connection, file, 0, [])
        for _ in range(PASSES):
            if not (offsets := list(_pages_with_leftovers(file, page_size))):
                break
            for some in sliced(offsets, PAGES_AT_ONCE):
                if not _zero_once_log_is_empty(connection, file, page_size, some):
                    return False
                os.fsync(file)
    return True


def is_held_by_reader(alias: str) -> bool:
    """Whether one still needs the database as it was. It takes no lock, and adds nothing to the WAL."""
    connection = connections[alias]
    return connection.vendor == "sqlite" and not any(_log_is_copied(connection) for _ in range(3))


def _log_is_copied(connection: BaseDatabaseWrapper) -> bool:
    busy, written, copied = _run(connection, "PRAGMA wal_checkpoint(PASSIVE)")
    return not busy and written == copied


def _zero_once_log_is_empty(
    connection: BaseDatabaseWrapper, file: int, page_size: int, offsets: Sequence[int]
) -> bool:
    for _ in range(TRIES):
        # Most of the copying is done here, before any writer has to wait.
        if _log_is_copied(connection):
            with sqlite_write_lock(connection.alias):
                emptied = not _run(connection, "PRAGMA wal_checkpoint(TRUNCATE)")[0]
                if emptied and (not offsets or _zero(connection, file, page_size, offsets)):
                    return True
        time.sleep(READER_WAIT_MS / 1000)
    return False


def _zero(connection: BaseDatabaseWrapper, file: int, page_size: int, offsets: Sequence[int]) -> bool:
    """With SQLite's own write lock and an empty WAL, the file is current and nobody else can write to it."""
    try:
        _run(connection, "BEGIN IMMEDIATE")
    except OperationalError as error:
        if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            return False
        raise
    if os.path.getsize(f"{connection.settings_dict['NAME']}-wal"):
        _run(connection, "ROLLBACK")
        return False
    for offset in offsets:
        page = os.pread(file, page_size, offset)
        start, end = _unallocated(page)
        if start < end and _holds_no_cell_before(page, start, end):
            os.pwrite(file, bytes(end - start), offset + start)
    # Any commit makes the other connections drop their caches, from which they could write the old bytes back.
    _run(connection, f"PRAGMA user_version={_run(connection, 'PRAGMA user_version')[0]}")
    _run(connection, "COMMIT")
    return True


def _pages_with_leftovers(file: int, page_size: int) -> Iterator[int]:
    """Their offsets. The first page holds only the schema."""
    step = PAGES_AT_ONCE * page_size
    for first in range(page_size, os.fstat(file).st_size, step):
        for number, page in enumerate(sliced(os.pread(file, step, first), page_size)):
            start, end = _unallocated(page)
            if page.count(0, start, end) < end - start:
                yield first + number * page_size


def _unallocated(page: bytes) -> tuple[int, int]:
    """From the end of a b-tree page's cell pointers to the start of its cells. Empty for any other page."""
    if not page or page[0] not in _HEADER_SIZES:
        return 0, 0
    cells, content = struct.unpack_from(">HH", page, 3)
    start, end = _HEADER_SIZES[page[0]] + 2 * cells, content or 2**16
    return (start, end) if start <= end <= len(page) else (0, 0)


def _holds_no_cell_before(page: bytes, start: int, end: int) -> bool:
    """A page that contradicts its own header is left as it is."""
    return all(
        pointer >= end for (pointer,) in struct.iter_unpack(">H", page[_HEADER_SIZES[page[0]] : start])
    )


def _plain_page_size(file: int) -> int:
    """0 unless a page's first byte tells what it is: no cipher, reserved bytes or auto-vacuum, and not too many."""
    header = os.pread(file, 100, 0)
    size = int.from_bytes(header[16:18])
    size = 2**16 if size == 1 else size
    is_plain = header.startswith(b"SQLite format 3\0") and not header[20] and not any(header[52:56])
    return size if is_plain and os.fstat(file).st_size < _MOST_PAGES * size else 0


@cache
def _descriptor(path: str, inode: int) -> int:
    """Never closed: closing any descriptor of a file drops every lock that SQLite holds on it in this process."""
    return os.open(path, os.O_RDWR)


def _run(connection: BaseDatabaseWrapper, statement: str) -> tuple[int, ...]:
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return tuple(cursor.fetchone() or ())
