"""A harmless probe tells a failure of this input from a failure of any input."""

import pytest
from typer.testing import CliRunner

from holdfast.cli import extract
from memory.extraction import jobs, ledger
from memory.extraction.trial import try_model
from memory.llm import gateway
from memory.llm.health import model_health
from memory.models import Memory
from memory.predicates.model_budget import Purpose
from tests.support.anthropic_standin import fails, plausible, prompt_of, says
from tests.support.extraction_steps import answer, facts, flush, say, work

pytestmark = [pytest.mark.usefixtures("store"), pytest.mark.sqlite]


@pytest.mark.parametrize(
    "words", ["anthropic-workspace-id header is required", "This organization has been disabled."]
)
def test_a_400_about_the_account_is_one_pause_that_needs_a_person(standin, clock, words):
    standin.default = fails(400, "invalid_request_error", words)
    for number in range(5):
        say(f"Crate {number} is full.", conversation=f"talk-{number}")
    flush()
    health = model_health()
    assert (health.state, health.cause, health.detail) == ("needs_person", "every_call_rejected", words)
    assert {(row.state, row.attempts) for row in ledger.rows()} == {("waiting", 0)}
    assert [len(prompt_of(request)["messages"]) for request in standin.requests] == [1, 0]

    standin.reset()
    clock.forward(minutes=2)
    work()
    assert (len(facts()), model_health().state) == (5, "ok")


@pytest.mark.parametrize(("status", "cause"), [(500, "server_error"), (400, "rejected")])
def test_a_message_that_always_fails_is_parked_and_all_else_goes_on(standin, status, cause):
    broken = fails(status, "api_error", "Failed to parse input")
    standin.default = lambda request: broken if "poison" in str(request) else plausible(request)
    say("The van is blue.", "This poison breaks it.")
    say("The bus is gray.", space="elsewhere")
    flush()
    [parked] = ledger.rows(state="parked")
    assert (parked.cause, parked.done, model_health().state) == (cause, 1, "ok")
    assert facts() + facts("elsewhere") == [
        "The user said: The van is blue.",
        "The user said: The bus is gray.",
    ]


def test_a_server_that_fails_for_any_input_parks_nothing(standin, clock):
    standin.default = fails(500, "api_error", "Internal")
    say("The van is blue.")
    for _ in range(6):
        flush()
        clock.forward(minutes=16)
    assert (model_health().state, model_health().cause, ledger.rows()[0].attempts) == (
        "waiting",
        "overloaded",
        0,
    )


def test_thinking_leaves_the_answer_its_room(standin):
    standin.default = lambda request: (
        says("Yes.") if request["max_tokens"] > 5_000 else says("", "max_tokens")
    )
    assert gateway.ask(Purpose.CHAT, jobs.PROBE) == "Yes."


def test_a_model_with_a_lower_limit_is_asked_without_room_for_thinking(standin):
    standin.script(fails(400, "invalid_request_error", "max_tokens: 8016 > 4096, the most for this model"))
    assert gateway.ask(Purpose.CHAT, jobs.PROBE) == "This is the stand-in's reply."
    assert standin.requests[-1]["max_tokens"] == jobs.PROBE.max_tokens


def test_windows_of_any_length_share_one_schema(standin):
    say("The van is blue.", conversation="short")
    say("The bus is gray.", "It has a dent.", "It leaks oil.", conversation="long")
    flush()
    first, second = (request["output_config"] for request in standin.requests)
    assert first == second


def test_the_pipeline_page_tests_the_model_with_one_click_even_while_it_is_paused(standin, admin_client):
    standin.script(fails(429, "rate_limit_error", "Slow down", retry_after=600))
    gateway.ask(Purpose.CHAT, jobs.PROBE)
    assert "Test the model" in admin_client.get("/pipeline/").text
    page = admin_client.post("/pipeline/test/", headers={"Referer": "/pipeline/"}, follow=True).text
    assert "drew from the test message: “The user said: Please remember" in page
    work()
    assert (model_health().state, Memory.objects.count()) == ("ok", 0)
    standin.script(fails(402, "billing_error", "Pay"))
    admin_client.post("/pipeline/test/")
    assert model_health().headline == "needs a person: no credit"


@pytest.mark.parametrize(
    ("reply", "report"),
    [
        (answer(), "missed the one plain fact"),
        (says("Sure!"), "but not usably (invalid output). The answer holds no JSON object."),
        (fails(401, "authentication_error", "Who?"), "(bad key). Who? Set ANTHROPIC_API_KEY"),
    ],
)
def test_a_test_that_fails_in_a_shell_says_why_and_pauses_nothing(standin, reply, report):
    standin.script(reply)
    trial = try_model()
    assert not trial.passed and report in trial.report
    assert model_health().state == "ok"


def test_the_command_exits_with_2_if_the_test_fails(standin):
    standin.script(answer())
    failed, passed = (CliRunner().invoke(extract.app, ["test"]) for _ in range(2))
    assert (failed.exit_code, passed.exit_code) == (2, 0)
    assert "03:30" in passed.stdout
