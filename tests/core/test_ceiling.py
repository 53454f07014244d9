from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connections
from django.utils import timezone

from memory import spaces
from memory.intake import remember
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft

TEXTS = [f"Crate {number} holds bolts" for number in range(10, 40)]
SIZE = len(TEXTS[0])


@pytest.mark.parametrize("writer", ["note", "fact", "message"])
def test_every_writer_waits_at_the_ceiling_and_goes_on_when_it_is_raised(api, writer):
    api.patch("spaces/s", daily_ceiling=3 * SIZE)
    if writer == "message":
        api.capture(*TEXTS[:5])
    else:
        remember.submit("s", [Draft(text, kind=writer) for text in TEXTS[:5]], lane="chat", writer=writer)
    assert api.flush() == {"pending": 0, "deferred": 2}
    assert api.texts() == TEXTS[:3]
    api.patch("spaces/s", daily_ceiling=5 * SIZE)
    assert api.flush() == {"pending": 0, "deferred": 0}
    assert api.texts() == TEXTS[:5]


def test_what_waits_goes_through_when_the_day_turns(api, options, monkeypatch):
    options(daily_ceiling=SIZE)
    api.remember(TEXTS[0])
    assert api.remember(TEXTS[1]) == {"outcome": "deferred", "id": None, "cause": "daily_ceiling"}
    assert api.remember(TEXTS[0])["outcome"] == "duplicate"
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    api.flush()
    assert api.texts() == TEXTS[:2]


def test_the_ceiling_counts_bytes(api):
    api.remember("蓝色抽屉")
    assert spaces.day_of("s").size == 12


def test_bulk_entries_leave_headroom_for_live_ones(api, options):
    options(daily_ceiling=10 * SIZE)
    capture("s", "old", [Incoming("user", text) for text in TEXTS[:12]], lane="import", bulk=True)
    assert api.flush()["deferred"] == 4
    assert api.remember(TEXTS[20])["outcome"] == "stored"


def test_concurrent_writers_never_pass_the_ceiling(api, options, keyword_only):
    options(daily_ceiling=10 * SIZE)

    def write(text):
        try:
            return remember.remember("s", Draft(text), lane="chat").outcome
        finally:
            connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(write, TEXTS))
    assert (outcomes.count("stored"), outcomes.count("deferred")) == (10, 20)
    assert spaces.day_of("s").size == 10 * SIZE == sum(map(len, api.texts()))
