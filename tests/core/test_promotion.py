from datetime import timedelta

import pytest
from django.utils import timezone

from memory import leases
from memory.index import vectors
from memory.intake import inbox, jobs
from memory.intake.capture import Incoming, capture
from memory.intake.promotion import promote
from memory.models import Space


def crates(count):
    return [Incoming("user", f"Crate {number} is on shelf {number}") for number in range(count)]


@pytest.fixture
def move_clock(monkeypatch):
    def move(**by):
        real = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: real() + timedelta(**by))

    return move


def test_a_fault_while_promoting_loses_nothing_and_doubles_nothing(api, monkeypatch):
    api.capture("The ladder is in the garage.")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(vectors, "store", lambda *details: 1 / 0)
        jobs.flush_inboxes()
    assert api.texts() == []
    while jobs.flush_inboxes():
        pass
    assert api.texts() == ["The ladder is in the garage."]


@pytest.mark.parametrize("seconds", [60, -3600], ids=["time passes", "the clock is set back"])
def test_a_dead_workers_claim_comes_back_and_a_late_one_writes_nothing(api, move_clock, seconds):
    api.capture("The ladder is in the garage.")
    space = Space.objects.get()
    slow = inbox.claim(space)
    assert inbox.claim(space) == []
    move_clock(seconds=seconds)
    promote(space, inbox.claim(space))
    promote(space, slow)
    assert api.texts() == ["The ladder is in the garage."]


def test_an_entry_that_cannot_be_promoted_waits_alone(api, monkeypatch):
    api.capture("Crate 1 is full", "Poison is in crate 2", "Crate 3 is full")
    encode = vectors.encode
    monkeypatch.setattr(
        vectors, "encode", lambda some: 1 / 0 if "Poison" in str([p.text for p in some]) else encode(some)
    )
    for _ in range(8):
        try:
            jobs.flush_inboxes()
        except ZeroDivisionError:
            continue
    assert api.texts() == ["Crate 1 is full", "Crate 3 is full"]
    assert api.flush() == {"pending": 0, "deferred": 1}


def test_live_entries_go_before_bulk_ones(api, keyword_only):
    capture("s", "old", crates(5), lane="import", bulk=True)
    api.capture("The ladder is in the garage.")
    jobs.flush_inboxes()
    assert api.texts() == ["The ladder is in the garage."]


def test_a_busy_space_cannot_starve_another(api, keyword_only, monkeypatch):
    monkeypatch.setattr(jobs, "ROUND_SECONDS", 0)
    capture("busy", "c", crates(4 * inbox.BATCH_ENTRIES), lane="chat")
    api.capture("The ladder is in the garage.")
    jobs.flush_inboxes()
    jobs.flush_inboxes()
    assert len(api.texts()) == 1
    assert len(api.texts("busy")) == inbox.BATCH_ENTRIES


def test_without_wait_a_note_is_left_to_the_workers(api):
    assert api.remember("Bins go out on Tuesday", wait=False) == {
        "outcome": "deferred",
        "id": None,
        "cause": "queued",
    }
    assert api.post("flush", space="s") == {"pending": 1, "deferred": 0}
    jobs.flush_inboxes()
    assert api.texts() == ["Bins go out on Tuesday"]


def test_a_named_lease_has_one_holder_until_it_runs_out(store, move_clock):
    first = leases.acquire("job", 30)
    assert leases.acquire("job", 30) is None
    move_clock(seconds=31)
    assert leases.acquire("job", 30).renew()
    assert not first.renew()
