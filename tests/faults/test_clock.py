"""A wall clock that jumps by a year, either way, loses nothing and holds nothing up."""

import pytest

from memory import leases
from memory.index import vectors
from memory.intake import inbox, jobs
from memory.llm import pauses
from memory.predicates.failures import Failure, FailureCause
from memory.predicates.model_budget import Budget
from memory.watch import journal, switch
from tests.support import extraction_steps as steps

pytestmark = [pytest.mark.sqlite, pytest.mark.usefixtures("keyword_only")]
either_way = pytest.mark.parametrize("days", [365, -365], ids=["forward", "back"])
LADDER, BINS = "The ladder is in the garage.", "The bins go out on Tuesdays."


@either_way
def test_a_dead_holders_lease_ends_and_a_living_one_learns_that_it_lost(jump, days):
    first = leases.acquire("job", 60)
    jump(days=days)
    assert leases.acquire("job", 60)
    assert not first.renew()


@either_way
def test_what_waits_at_the_ceiling_gets_the_new_days_room(api, options, jump, days):
    options(daily_ceiling=len(LADDER))
    api.remember(LADDER)
    assert api.remember(BINS)["cause"] == "daily_ceiling"
    jump(days=days)
    jobs.reconsider_deferred()
    jobs.flush_inboxes()
    assert api.texts() == [LADDER, BINS]


def test_a_day_that_comes_twice_has_one_ceiling(api, options, jump):
    options(daily_ceiling=len(LADDER))
    api.remember(LADDER)
    jump(days=365)
    assert api.remember(BINS)["outcome"] == "stored"
    jump(days=-365)
    assert api.remember("The gate sticks.")["cause"] == "daily_ceiling"


@either_way
def test_an_entry_that_kept_failing_is_tried_again(api, monkeypatch, jump, days):
    api.capture(LADDER)
    with monkeypatch.context() as broken:
        broken.setattr(vectors, "encode", lambda passages: 1 / 0)
        for _ in range(inbox.SUSPECT_AFTER + 1):
            with pytest.raises(ZeroDivisionError):
                jobs.flush_inboxes()
    assert inbox.owed().get().cause == inbox.ERROR
    jump(days=days)
    jobs.flush_inboxes()
    assert api.texts() == [LADDER]


@either_way
def test_erased_words_can_be_said_again_but_those_that_were_waiting_stay_erased(api, jump, days):
    # Too short to be looked for in messages, so only its tombstone keeps it out.
    words = "Gate: 4711"
    memory = api.remember(words)["id"]
    api.capture(words)
    api.delete(f"memories/{memory}?erase=true")
    jump(days=days)
    jobs.flush_inboxes()
    assert api.texts() == []
    assert api.remember(words)["outcome"] == "stored"


@either_way
def test_a_slot_takes_the_value_that_was_sent_last(api, jump, days):
    api.remember("The database is on port 5432", slot="db.port")
    jump(days=days)
    api.remember("The database is on port 6543", slot="db.port")
    assert api.texts() == ["The database is on port 6543"]
    assert "6543" in api.recall("which port is the database on?")["block"]


@either_way
def test_a_conversation_that_was_gathering_is_extracted(model, jump, days):
    steps.say(LADDER)
    steps.work()
    assert steps.facts() == []
    jump(days=days)
    steps.work()
    assert steps.facts() == [f"The user said: {LADDER}"]


@either_way
@pytest.mark.parametrize(
    "pause",
    [
        lambda: pauses.pause_model(Failure(FailureCause.USAGE_LIMIT, "")),
        lambda: pauses.pause_budget(Budget.DAILY),
    ],
    ids=["usage limit", "token budget"],
)
def test_a_pause_of_the_model_ends(model, jump, days, pause):
    pause()
    steps.say(LADDER)
    steps.flush()
    assert steps.facts() == []
    jump(days=days)
    steps.work()
    assert steps.facts() == [f"The user said: {LADDER}"]


@either_way
def test_a_watch_goes_on_running(api, jump, days):
    memory = api.remember(LADDER, space=steps.SPACE)["id"]
    api.post(
        "watch/questions", space=steps.SPACE, questions=[{"ask": "Where is the ladder?", "memory": memory}]
    )
    switch.switch_on(steps.home())
    journal.run_watches()
    jump(days=days)
    journal.run_watches()
    assert len(api.get(f"watch/runs?space={steps.SPACE}")["runs"]) == 2
