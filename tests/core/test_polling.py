"""The embedded runner, between a job's ticks."""

from dataclasses import replace

import pytest

from workers import embedded
from workers.schedule import JOBS


@pytest.mark.sqlite
@pytest.mark.parametrize(("name", "idle_rounds"), [("flush", 0), ("mirror", 3)])
def test_an_idle_store_is_left_alone_and_a_commit_is_seen_at_once(api, monkeypatch, name, idle_rounds):
    rounds = []
    monkeypatch.setattr(embedded, "run_round", rounds.append)
    monkeypatch.setattr(embedded, "EAGER_SECONDS", 0)
    poller = embedded.Poller(replace(JOBS[name], every=3600))
    for _ in range(4):
        poller.look()
    assert len(rounds) == 1 + idle_rounds

    api.capture("The ladder is in the garage.")
    poller.look()
    assert len(rounds) == 2 + idle_rounds
