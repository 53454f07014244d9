import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from memory.extraction import history, jobs, ledger
from memory.health import alerts
from memory.health.findings import of_extraction
from memory.leases import acquire
from memory.llm import gateway, pauses, spend
from memory.llm.health import model_health
from memory.models import Alert, LedgerEntry
from memory.predicates.failures import Failure, FailureCause
from memory.predicates.model_budget import Purpose
from tests.support.anthropic_standin import MODEL, change, fails, plausible, says
from tests.support.extraction_steps import drain, facts, flush, home, say, windows, work

pytestmark = pytest.mark.usefixtures("store")

LIMIT = "You have reached your specified API usage limits. You will regain access on 2026-03-11 at 06:30 UTC."


def the_bad_nights_conversations():
    for number in range(13):
        say(
            f"Pump {number} was serviced.",
            '{"type": "result", "is_error": false, "result": "ok"}',
            "You will be given a {transcript}. The answer should be in {language}.",
            "The job will run again, and it should work.",
            conversation=f"night-{number}",
        )


def sit_out_the_night(clock, caplog):
    """Every ten minutes from 02:00 to 06:20, as the scheduler that once paged all night did."""
    caplog.set_level(logging.INFO, "memory.llm")
    seen = set()
    for _ in range(27):
        flush()
        alerts.follow(list(of_extraction()))
        health = model_health()
        seen.add((health.state, health.headline, health.since))
        clock.forward(minutes=10)
    assert [(state, headline) for state, headline, _ in seen] == [("waiting", "waiting until 06:30 UTC")]
    assert [record.levelname for record in caplog.records if "llm" in record.name] == ["INFO"]
    assert (facts(), Alert.objects.count()) == ([], 0)
    assert set(LedgerEntry.objects.values_list("position", "attempts")) == {(0, 0)}


@pytest.mark.sqlite
def test_the_bad_night_with_the_api(standin, clock, caplog):
    clock.set("2026-03-11T02:00Z")
    standin.default = fails(400, "invalid_request_error", LIMIT)
    the_bad_nights_conversations()
    sit_out_the_night(clock, caplog)
    assert len(standin.requests) == 14  # One call, then a probe at the first round after each 15 minutes.

    standin.reset()
    work()
    assert sorted(window[0] for window in windows(standin)) == sorted(
        f"Pump {number} was serviced." for number in range(13)
    )
    assert not any("{" in fact for fact in facts())
    assert (model_health().state, ledger.state_counts()["done"]) == ("ok", 13)


@pytest.mark.sqlite
def test_the_bad_night_with_the_cli(claude, clock, caplog):
    clock.set("2026-03-11T02:00Z")
    claude.complains("You've hit your session limit · resets 6:30am (UTC)")
    the_bad_nights_conversations()
    sit_out_the_night(clock, caplog)

    probes = len(claude.calls)
    claude.answers({"changes": [change("A pump was serviced.", [1])]})
    work()
    assert len({call["stdin"] for call in claude.calls[probes:]}) == len(claude.calls) - probes == 13
    assert (facts(), ledger.owed(home())) == (["A pump was serviced."], (0, 0))


@pytest.mark.sqlite
def test_a_reset_that_runs_late_is_probed_again_soon(standin, clock):
    clock.set("2026-03-11T05:30Z")
    standin.default = fails(400, "invalid_request_error", LIMIT)
    say("The van is blue.")
    for _ in range(4):
        flush()
        clock.forward(minutes=15, seconds=10)
    flush()
    standin.reset()
    clock.forward(minutes=1)
    work()
    assert len(facts()) == 1


def test_history_that_breaks_the_server_does_not_hold_up_the_rest(standin, clock):
    broken = fails(500, "api_error", "Failed to parse input")
    standin.default = lambda request: broken if "poison" in str(request) else plausible(request)
    say("The fair was wet.", conversation="older", at="2021-06-01T00:00Z", bulk=True)
    say("This poison breaks it.", conversation="newer", at="2022-06-01T00:00Z", bulk=True)
    work()
    history.start()
    for _ in range(2):
        work()
        clock.forward(minutes=1)
    assert facts() == ["The user said: The fair was wet."]


@pytest.mark.sqlite
def test_a_limit_is_reported_as_deferred_and_a_wrong_reset_time_is_found_out(standin, clock):
    standin.script(fails(429, "rate_limit_error", "Slow down", retry_after=86_400 * 3))
    say("The van is blue.")
    flush()
    assert (ledger.owed(home()), ledger.rows()[0].cause) == ((0, 1), "rate_limit")
    assert gateway.ask(Purpose.CHAT, jobs.PROBE).cause == "rate_limit"
    assert len(standin.requests) == 1
    clock.forward(minutes=16)
    work()
    assert len(facts()) == 1


@pytest.mark.sqlite
def test_a_bad_key_alerts_once_and_resumes_when_fixed(standin, clock, caplog, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong")
    say("The van is blue.")
    for _ in range(4):
        flush()
        alerts.follow(list(of_extraction()))
        clock.forward(minutes=6)
    pauses.pause_model(Failure(FailureCause.UNREACHABLE, "A probe met a dead network."))
    health = model_health()
    assert (health.state, health.cause) == ("needs_person", "bad_key")
    assert "ANTHROPIC_API_KEY" in health.advice
    assert [record.levelname for record in caplog.records if "llm" in record.name] == ["WARNING"]
    assert ledger.rows()[0].attempts == 0

    monkeypatch.setenv("ANTHROPIC_API_KEY", standin.environment()["ANTHROPIC_API_KEY"])
    ledger.note_start()
    work()
    alerts.follow(list(of_extraction()))
    assert (model_health().state, len(facts())) == ("ok", 1)
    assert Alert.objects.get().resolved_at


@pytest.mark.sqlite
def test_a_pause_is_probed_even_when_nothing_is_owed(standin, clock):
    standin.script(fails(402, "billing_error", "Pay"))
    gateway.ask(Purpose.CHAT, jobs.PROBE)
    assert model_health().state == "needs_person"
    clock.forward(minutes=1)
    work()
    assert model_health().state == "ok"


@pytest.mark.sqlite
def test_a_back_ends_complaint_is_redacted(standin):
    key = "sk-ant-" + "a1" * 20
    standin.script(fails(401, "authentication_error", f"Bad key {key}"))
    gateway.ask(Purpose.CHAT, jobs.PROBE)
    assert model_health().detail == "Bad key [redacted]"


@pytest.mark.sqlite
def test_a_timeout_counts_no_attempt_and_one_callers_hurry_pauses_nobody(standin, options):
    release = threading.Event()
    standin.default = lambda request: release.wait(30) and plausible(request)
    try:
        assert gateway.ask(Purpose.SUMMARY, jobs.PROBE, timeout=0.05).cause == "timeout"
        assert model_health().state == "ok"
        options(model_timeout=0.05)
        say("The van is blue.")
        flush()
    finally:
        release.set()
    assert (model_health().state, ledger.rows()[0].attempts) == ("waiting", 0)
    assert spend.today()[0].used > 0


@pytest.mark.sqlite
def test_an_outage_of_many_hours_needs_a_person(standin, clock):
    pauses.pause_model(Failure(FailureCause.UNREACHABLE, "Could not connect."))
    assert model_health().state == "waiting"
    clock.forward(hours=7)
    assert model_health().state == "needs_person"


@pytest.mark.parametrize("way_out", ["midnight", "raised"])
def test_the_token_budget_defers_like_any_other_limit(standin, clock, options, way_out):
    clock.set("2026-03-11T20:00Z")
    options(daily_tokens=5_000)
    standin.script(says({"changes": []}, input_tokens=4_000, output_tokens=500))
    say("The van is blue.", conversation="first")
    say("The bus is gray.", conversation="second")
    flush()
    assert (len(standin.requests), ledger.owed(home())) == (1, (0, 1))
    assert (model_health().headline, model_health().cause) == (
        "waiting until 12 Mar, 00:00 UTC",
        "token_budget",
    )
    assert [(row.purpose, row.calls, row.tokens) for row in spend.by_day()] == [("extraction", 1, 4_500)]
    if way_out == "midnight":
        clock.forward(hours=5)
    else:
        options(daily_tokens=50_000)
    work()
    assert (facts(), model_health().state) == (["The user said: The bus is gray."], "ok")


@pytest.mark.sqlite
def test_a_cut_off_answer_is_paid_for(standin):
    standin.script(says("{", "max_tokens", output_tokens=8_000))
    gateway.ask(Purpose.EXTRACTION, jobs.PROBE)
    assert spend.today()[0].used == 8_100


def test_workers_share_one_cap_and_extract_each_conversation_once(standin, options):
    options(model_concurrency=2)
    under_way, counts, both = [], [], threading.Event()

    def slowly(request):
        under_way.append(request)
        counts.append(len(under_way))
        if len(under_way) > 1:
            both.set()
        both.wait(20)
        threading.Event().wait(0.1)
        under_way.remove(request)
        return plausible(request)

    def worker(_):
        try:
            drain(jobs.extract)
        finally:
            connections.close_all()

    standin.default = slowly
    for number in range(6):
        say(f"Crate {number} is full.", conversation=f"talk-{number}")
    ledger.request_flush(home())
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(worker, range(5)))
    work()
    assert max(counts) == 2
    assert len(standin.requests) == len(facts()) == 6


@pytest.mark.sqlite
def test_history_leaves_a_slot_for_live_work(standin):
    acquire("model-slot:1", 180)
    assert gateway.ask(Purpose.HISTORY, jobs.PROBE).cause == "busy"
    assert gateway.ask(Purpose.CHAT, jobs.PROBE) == "This is the stand-in's reply."


@pytest.mark.sqlite
def test_with_no_model_nothing_is_called_or_owed(standin, options):
    options(model="")
    say("The van is blue.")
    flush()
    assert gateway.ask(Purpose.CHAT, jobs.PROBE).cause == "no_model"
    assert (standin.requests, ledger.owed(home()), model_health().state) == ([], (0, 0), "off")


def test_imports_wait_until_asked_then_go_newest_first_after_live_work(standin):
    for year in (2021, 2023, 2022):
        say(f"The fair of {year} was wet.", conversation=f"old-{year}", at=f"{year}-06-01T00:00Z", bulk=True)
    flush()
    size = history.size(home())
    assert (standin.requests, ledger.owed(home())) == ([], (0, 0))
    assert (size.conversations, size.messages, size.characters, size.days, size.asked) == (3, 3, 75, 1, 0)

    assert history.start(home()) == 3
    say("The fair of 2020 was dry.", conversation="old-2021", at="2020-06-01T00:00Z", bulk=True)
    say("The van is blue.")
    flush()
    assert [window[0][-13:] for window in windows(standin)] == [
        " van is blue.",
        "2023 was wet.",
        "2022 was wet.",
        "2021 was wet.",
    ]
    assert history.size().messages == 1  # Imported after the operator had seen the size.


def test_the_histories_of_spaces_take_turns(standin):
    for number in range(3):
        say(f"Crate {number} was full.", conversation=f"old-{number}", bulk=True)
    say("The fair was wet.", space="quiet", at="2020-06-01T00:00Z", bulk=True)
    work()
    history.start()
    work()
    assert windows(standin)[1] == ["The fair was wet."]


def test_history_has_a_budget_of_its_own(standin, options):
    options(history_tokens=3_000)
    standin.script(says({"changes": []}, input_tokens=2_900))
    for number in range(3):
        say(f"Crate {number} was full.", conversation=f"old-{number}", bulk=True)
    work()
    history.start()
    work()
    say("The van is blue.")
    flush()
    assert [(use.name, use.used) for use in spend.today()] == [("daily", 120), ("history", 2_920)]
    assert (model_health().state, ledger.state_counts()["waiting"], history.stop()) == ("ok", 2, 2)


@pytest.mark.parametrize("a_worker_saw_it", [True, False])
def test_what_came_before_a_model_was_named_is_history(standin, options, a_worker_saw_it):
    options(model="")
    ledger.note_start()
    say("The van was white.")
    if a_worker_saw_it:
        work()
    options(model=f"anthropic:{MODEL}")
    ledger.note_start()
    say("The van is blue.")
    ledger.note_start()  # A restart does not turn live messages into history.
    flush()
    assert (windows(standin), history.size().messages) == ([["The van is blue."]], 1)
