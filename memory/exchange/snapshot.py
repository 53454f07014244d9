"""Reading a live database as it was at one moment, without holding up its writers."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def one_moment() -> Iterator[None]:
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`: on SQLite ours begins IMMEDIATE, which takes the write lock.
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        if not sqlite:  # It holds no lock that a writer needs, and its reader may be slow.
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            cursor.execute("ROLLBACK")
