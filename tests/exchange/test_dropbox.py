import multiprocessing
import os
import random
import signal
import time
from collections import Counter

import pytest
from django.db import connections

from memory.exchange import claims, dropbox, mirror
from memory.models import InboxEntry

FIRST = "The kiln is fired on Fridays"


@pytest.fixture
def registered(api, keyword_only, tmp_path, monkeypatch):
    monkeypatch.setattr(claims, "SETTLE_SECONDS", 0)
    api.remember(FIRST)
    return mirror.register(tmp_path / "mirror", "s", scheduled=None, git=None)


@pytest.fixture
def box(registered, tmp_path):
    return tmp_path / "mirror/_inbox.md"


def dropped():
    return [entry.draft["text"] for entry in InboxEntry.objects.filter(writer="dropbox").order_by("id")]


def claims_beside(box):
    return list(box.parent.rglob("*.claim"))


def test_a_flush_takes_the_lines_in_and_clears_them(api, box):
    box.write_bytes(
        "# Inbox\r\n- [2024-03-15] [home] The café opens at nine\r\n\r\nThe van is blue".encode("cp1252")
    )
    api.flush()
    assert api.texts() == [FIRST, "The café opens at nine", "The van is blue"]
    assert (api.memories()[1]["category"], api.memories()[1]["at"][:10]) == ("home", "2024-03-15")
    assert (box.read_text(), claims_beside(box)) == ("", [])


@pytest.mark.sqlite
def test_a_drop_box_in_utf_16_is_read(registered, box):
    box.write_text("The café opens at nine\r\nThe van is blue\r\n", encoding="utf-16")
    dropbox.take_from(registered)
    assert (dropped(), claims_beside(box)) == (["The café opens at nine", "The van is blue"], [])


@pytest.mark.sqlite
def test_lines_in_another_code_page_are_set_aside_and_hold_up_no_other(registered, box):
    foreign = "Ключ лежит в ящике <private>\nmarmot\n</private>\n".encode("cp1251")
    box.write_bytes(b"The van is blue\n" + foreign + b"The shed is red\n")
    dropbox.take_from(registered)
    assert (dropped(), claims_beside(box)) == (["The van is blue", "The shed is red"], [])
    assert box.with_name(dropbox.UNREADABLE_LINES).read_bytes() == foreign


@pytest.mark.parametrize("system_can_tell", [True, False])
@pytest.mark.sqlite
def test_a_writer_that_keeps_the_file_open_loses_nothing(registered, box, monkeypatch, system_can_tell):
    if not system_can_tell:
        monkeypatch.setattr(claims, "has_writer", lambda path: None)
        monkeypatch.setattr(claims, "UNFINISHED_SECONDS", 600)
    with box.open("ab", buffering=0) as writer:
        for piece in (b"The van is blue\nThe gate", b" is green\n", b"", b"The shed is red\n"):
            writer.write(piece)
            dropbox.take_from(registered)
        assert [path.read_text().strip() for path in claims_beside(box)] == [""]
    assert dropped() == ["The van is blue", "The gate is green", "The shed is red"]


@pytest.mark.parametrize("step", ["memory.exchange.dropbox.submit", "memory.exchange.claims.Claim.blank"])
def test_a_crash_before_or_after_the_commit_loses_and_doubles_nothing(registered, box, monkeypatch, step):
    def crash(*arguments, **options):
        raise SystemExit

    box.write_text("The van is blue\n")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(step, crash)
        dropbox.take_from(registered)
    dropbox.take_from(registered)
    assert dropped() == ["The van is blue"]


@pytest.mark.sqlite
def test_a_private_span_over_lines_and_an_overlong_line(registered, box):
    box.write_text("The safe is upstairs <private>\nmarmot\n</private>\n" + "word " * 5000 + "\n")
    dropbox.take_from(registered)
    assert dropped()[0] == "The safe is upstairs"
    assert " ".join(dropped()[1:]).split() == ["word"] * 5000


def append_lines(box, name, lines_per_opening, stop, count):
    while not stop.is_set():
        with box.open("ab", buffering=0) as file:
            for _ in range(lines_per_opening):
                file.write(f"- Writer {name} put crate {count.value} away\n".encode())
                count.value += 1
                time.sleep(0.002)


def take_for_ever(registered, working):
    while True:
        dropbox.take_from(registered)
        working.release()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.sqlite
def test_two_processes_append_through_repeated_kills(registered, box, monkeypatch):
    monkeypatch.setattr(claims, "SETTLE_SECONDS", 1)
    processes, chance = multiprocessing.get_context("fork"), random.Random(9)
    stop, counts = processes.Event(), {name: processes.Value("i") for name in "AB"}
    connections.close_all()
    writers = [
        processes.Process(target=append_lines, args=(box, name, lines, stop, counts[name]), daemon=True)
        for name, lines in (("A", 1), ("B", 40))
    ]
    for writer in writers:
        writer.start()
    try:
        for _ in range(15):
            taker = processes.Process(
                target=take_for_ever, args=(registered, working := processes.Semaphore(0)), daemon=True
            )
            taker.start()
            assert working.acquire(timeout=120)
            time.sleep(chance.uniform(0, 0.03))
            os.kill(taker.pid, signal.SIGKILL)
            taker.join()
    finally:
        stop.set()
        for writer in writers:
            writer.join()
    dropbox.take_from(registered)
    written = [
        f"Writer {name} put crate {n} away" for name, count in counts.items() for n in range(count.value)
    ]
    assert len(written) > 15
    assert Counter(dropped()) == Counter(written)
