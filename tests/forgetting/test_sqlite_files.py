"""Erased bytes leave SQLite's files without a rewrite, and a long reader makes the purge wait."""

import os
import random
import threading
from contextlib import closing

import pytest
from django.db import connection, connections

from memory import purge, sqlite_files
from memory.db import writing
from memory.outcomes import Deferred, Done
from tests.support.traces import files_with

pytestmark = [pytest.mark.sqlite, pytest.mark.usefixtures("keyword_only")]


def run(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters or None)
        return cursor.fetchall()


def holding(word):
    return files_with(word, os.path.dirname(connection.settings_dict["NAME"]))


@pytest.fixture
def moved_rows(store):
    """Rows that grew, and so moved between pages, and were then emptied. Gives the rows that are left."""
    dice = random.Random(1)
    run("CREATE TABLE moved (id INTEGER PRIMARY KEY, text TEXT)")
    with writing():
        for key in dice.sample(range(3000), 3000):
            run(
                "INSERT INTO moved VALUES (%s, %s)",
                key,
                ("quokkafern " if key % 2 else "kept ") * dice.randint(1, 30),
            )
        run("UPDATE moved SET text = text || text WHERE id % 3 = 0")
        run("UPDATE moved SET text = '' WHERE id % 2")
    yield run("SELECT * FROM moved")
    run("DROP TABLE moved")


def test_the_copies_that_moving_rows_left_behind_are_zeroed_and_no_row_changes(moved_rows):
    run("PRAGMA wal_checkpoint(TRUNCATE)")
    assert holding("quokkafern"), "secure_delete alone leaves copies"
    assert sqlite_files.scrub("default")
    assert holding("quokkafern") == []
    assert (run("SELECT * FROM moved"), run("PRAGMA integrity_check")) == (moved_rows, [("ok",)])


def test_a_connection_that_read_the_old_pages_does_not_write_them_back(moved_rows, monkeypatch, request):
    # The usual cache is too small to hold them all. The next test gets a new connection.
    run("PRAGMA cache_size=-8000")
    request.addfinalizer(connections["default"].close)
    zero = sqlite_files._zero

    def read_then_zero(*arguments):
        run("SELECT SUM(LENGTH(text)) FROM moved")
        return zero(*arguments)

    monkeypatch.setattr(sqlite_files, "_zero", read_then_zero)
    monkeypatch.setattr(sqlite_files, "PASSES", 1)
    monkeypatch.setattr(sqlite_files, "PAGES_AT_ONCE", 10_000)
    assert sqlite_files.scrub("default")
    run("UPDATE moved SET text = UPPER(text)")
    assert holding("quokkafern") == []


def test_writers_that_take_no_turn_go_on_unharmed_while_it_runs(moved_rows, monkeypatch):
    monkeypatch.setattr(sqlite_files, "PAGES_AT_ONCE", 8)
    expected, stop = dict(moved_rows), threading.Event()

    def keep_writing():
        dice = random.Random(2)
        with closing(connections["default"]):
            while not stop.wait(0.003):
                key, text = dice.randrange(3000), "new " * dice.randint(0, 200)
                run("UPDATE moved SET text = %s WHERE id = %s", text, key)
                expected[key] = text

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        assert any(sqlite_files.scrub("default") for _ in range(20))
    finally:
        stop.set()
        writer.join()
    assert expected != dict(moved_rows)
    assert (dict(run("SELECT * FROM moved")), run("PRAGMA integrity_check")) == (expected, [("ok",)])
    assert holding("quokkafern") == []


def test_a_file_whose_pages_cannot_be_told_apart_is_rewritten(moved_rows, monkeypatch):
    monkeypatch.setattr(sqlite_files, "_MOST_PAGES", 10)
    monkeypatch.setattr(os, "pwrite", None)
    assert sqlite_files.scrub("default")
    assert (holding("quokkafern"), run("SELECT * FROM moved")) == ([], moved_rows)


def test_case_56_a_purge_waits_for_a_stalled_export_writes_nothing_and_says_so(api, traces):
    api.remember("Bins go out on Tuesday.", space="other")
    note = api.remember("The quokkafern seeds are in the shed.")["id"]
    reading, leave = threading.Event(), threading.Event()

    def stall():
        with closing(connections["default"]), closing(api.call("GET", "export?space=other")) as reply:
            next(reply.streaming_content)
            reading.set()
            leave.wait()

    reader = threading.Thread(target=stall)
    reader.start()
    try:
        reading.wait()
        api.delete(f"memories/{note}?erase=true")
        assert purge.purge_owed() == Deferred(purge.PurgeDelay.READER)
        log = f"{connection.settings_dict['NAME']}-wal"
        size = os.path.getsize(log)
        assert [purge.purge_owed() for _ in range(5)] == [Deferred(purge.PurgeDelay.READER)] * 5
        assert os.path.getsize(log) == size
        assert any(
            notice.startswith("1 purge waits for a long reader") for notice in api.get("status")["notices"]
        )
    finally:
        leave.set()
        reader.join()
    assert purge.purge_owed() == Done()
    assert traces("quokkafern") == []
    assert not any("purge" in notice for notice in api.get("status")["notices"])
