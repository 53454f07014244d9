from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from memory.extraction.prompts import facts
from memory.llm.backends import ModelRequest
from memory.llm.backends.anthropic_api import AnthropicApi
from memory.llm.backends.claude_cli import ClaudeCli
from memory.predicates.failures import FailureKind, classify, is_limit_notice
from memory.predicates.reset_times import stated_reset
from tests.support.anthropic_standin import MODEL, Answer, fails, says

NOW = datetime(2026, 1, 28, 22, 0, tzinfo=UTC)  # A Wednesday.
REQUEST = ModelRequest("Be brief.", [{"role": "user", "content": "Grüß dich"}], 100, facts.SCHEMA)


def at(month, day, hour, minute=0, zone="UTC"):
    return datetime(2026, month, day, hour, minute, tzinfo=ZoneInfo(zone))


def failure_from(backend, timeout=30):
    reply = backend.complete(REQUEST, timeout)
    assert reply.text == ""
    return classify(reply.error, NOW)


CLI_LIMITS = {
    "Claude AI usage limit reached|1769670000": at(1, 29, 7),
    "Claude usage limit reached. Your limit will reset at 3pm (America/Bogota).": at(
        1, 29, 15, zone="America/Bogota"
    ),
    "5-hour limit reached ∙ resets 3pm": at(1, 29, 15),
    "5-hour limit reached - resets 11pm": at(1, 28, 23),
    "Weekly limit reached · resets 10am (Asia/Seoul)": at(1, 29, 10, zone="Asia/Seoul"),
    "You've hit your limit · resets Apr 23 at 4pm (America/Recife)": at(4, 23, 16, zone="America/Recife"),
    "You're out of extra usage · resets Feb 4, 8pm (Europe/Budapest)": at(2, 4, 20, zone="Europe/Budapest"),
    "You've hit your session limit · resets 3:45pm": at(1, 29, 15, 45),
    "You've hit your Opus limit · resets 12:15pm": at(1, 29, 12, 15),
    "You’ve hit your Sonnet limit · resets 6:30am": at(1, 29, 6, 30),
    "You've hit your weekly limit · resets Mon 12:00am": at(2, 2, 0),
    "You've hit your monthly spend limit · your session limit resets 2:40pm (Asia/Jakarta)": at(
        1, 29, 14, 40, "Asia/Jakarta"
    ),
    "You've reached your Fable 5 limit.": None,
}


@pytest.mark.parametrize(("wording", "reset"), CLI_LIMITS.items())
def test_every_cli_limit_wording_waits_for_its_reset(claude, wording, reset):
    claude.complains(wording)
    failure = failure_from(ClaudeCli())
    assert (failure.kind, failure.cause, failure.until) == (FailureKind.CLEARS, "usage_limit", reset)
    assert is_limit_notice(wording)


def test_a_limit_that_is_not_flagged_as_an_error_is_still_a_limit(claude):
    claude.results_in(result="You've hit your session limit · resets 3:45pm")
    assert failure_from(ClaudeCli()).cause == "usage_limit"


def test_an_answer_that_talks_about_limits_is_an_answer(claude):
    text = "The log says the usage limit reached 90% on Monday."
    claude.results_in(result=text)
    assert ClaudeCli().complete(REQUEST, 30).text == text


@pytest.mark.parametrize(
    ("wording", "trouble", "kind"),
    [
        ("Server is temporarily limiting requests (not your usage limit)", "rate_limit", FailureKind.CLEARS),
        ("Request rejected (429)", "rate_limit", FailureKind.CLEARS),
        ("Repeated 529 Overloaded errors", "overloaded", FailureKind.CLEARS),
        ("API Error: 500 Internal server error", "overloaded", FailureKind.CLEARS),
        ("No internet route", "unreachable", FailureKind.CLEARS),
        ("Connection lost mid-response", "unreachable", FailureKind.CLEARS),
        ("Server error mid-response", "overloaded", FailureKind.CLEARS),
        ("OAuth session expired and could not be refreshed", "signed_out", FailureKind.PERSON),
        ("Not logged in · Please run /login", "signed_out", FailureKind.PERSON),
        ("Invalid API key", "bad_key", FailureKind.PERSON),
        ("Credit balance is too low", "no_credit", FailureKind.PERSON),
        ("Something nobody has seen before", "backend_broken", FailureKind.PERSON),
        ("Prompt is too long", "too_large", FailureKind.INPUT),
    ],
)
def test_other_cli_complaints(claude, wording, trouble, kind):
    claude.complains(wording)
    failure = failure_from(ClaudeCli())
    assert (failure.cause, failure.kind) == (trouble, kind)


def test_cli_results_without_text(claude):
    claude.results_in(status=1, subtype="error_max_structured_output_retries", is_error=True)
    assert failure_from(ClaudeCli()).cause == "invalid_output"
    claude.results_in(result='{"changes": [', stop_reason="max_tokens")
    assert failure_from(ClaudeCli()).cause == "cut_off"
    claude.prints(status=143)
    assert failure_from(ClaudeCli()).kind is FailureKind.CLEARS


def test_a_slow_or_missing_cli(claude):
    claude.prints(sleep=60)
    assert failure_from(ClaudeCli(), timeout=0.2).cause == "timeout"
    claude.program.unlink()
    assert failure_from(ClaudeCli()).cause == "cli_missing"


def test_the_process_cap_clears_by_itself(claude, monkeypatch):
    def no_more_processes(*arguments, **options):
        raise BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr("subprocess.Popen", no_more_processes)
    failure = failure_from(ClaudeCli())
    assert (failure.cause, failure.kind) == ("process_cap", FailureKind.CLEARS)


def test_the_cli_runs_isolated_from_hooks_tools_and_keys(claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "would-override-the-subscription")
    reply = ClaudeCli("haiku").complete(REQUEST, 30)
    (call,) = claude.calls
    following = dict(zip(call["argv"], call["argv"][1:], strict=False))
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ('{"changes": []}', 100, 20)
    assert (following["--tools"], following["--model"]) == ("", "haiku")
    assert following["--settings"] == '{"disableAllHooks":true}'
    assert {"--strict-mcp-config", "--no-session-persistence", "--safe-mode"} <= set(call["argv"])
    assert "--bare" not in call["argv"]
    assert (call["stdin"], call["cwd_holds"]) == ("Grüß dich", [])
    assert [name for name in call["env"] if name.startswith(("HOLDFAST", "ANTHROPIC"))] == [
        "HOLDFAST_MODEL_CALL"
    ]


def test_a_cli_too_old_for_safe_mode_still_works(claude):
    claude.answers({"changes": []}, unknown_flags=["--safe-mode"])
    assert ClaudeCli().complete(REQUEST, 30).text == '{"changes": []}'


INVALID = "invalid_request_error"
REGAIN = "You will regain access on 2026-02-01 at 00:00 UTC."


@pytest.mark.parametrize(
    ("answer", "trouble", "until"),
    [
        (
            fails(429, "rate_limit_error", "Slow down", retry_after=7200),
            "rate_limit",
            NOW + timedelta(hours=2),
        ),
        (
            fails(429, "rate_limit_error", REGAIN, error_code="enforced_spend_limit_reached"),
            "usage_limit",
            at(2, 1, 0),
        ),
        (
            fails(400, INVALID, f"You have reached your specified API usage limits. {REGAIN}"),
            "usage_limit",
            at(2, 1, 0),
        ),
        (
            fails(400, INVALID, "You have reached your specified workspace API usage limits."),
            "usage_limit",
            None,
        ),
        (fails(529, "overloaded_error", "Overloaded"), "overloaded", None),
        (fails(200, "overloaded_error", "Busy"), "overloaded", None),
        (fails(500, "api_error", "Internal"), "overloaded", None),
        (fails(408, "timeout_error", "Late"), "timeout", None),
        (
            fails(400, INVALID, "Your credit balance is too low to access the Anthropic API"),
            "no_credit",
            None,
        ),
        (fails(401, "authentication_error", "Who?"), "bad_key", None),
        (fails(402, "billing_error", "Pay"), "no_credit", None),
        (fails(403, "permission_error", "No"), "forbidden", None),
        (fails(404, "not_found_error", "model: nope"), "unknown_model", None),
        (Answer(200, {"hello": "not a model"}), "backend_broken", None),
        (fails(400, INVALID, "prompt is too long: 300000 tokens"), "too_large", None),
        (fails(400, INVALID, "messages.0: odd"), "rejected", None),
        (fails(413, "request_too_large", "Big"), "too_large", None),
        (says('{"changes": []}', "max_tokens"), "cut_off", None),
        (says("You've hit your session limit · resets 11pm"), "usage_limit", at(1, 28, 23)),
        (says("", "refusal"), "refusal", None),
        (says("", "model_context_window_exceeded"), "too_large", None),
        (says("", "schema_enforcement_failed"), "invalid_output", None),
    ],
)
def test_the_real_sdk_fails_once_and_is_classified(standin, answer, trouble, until):
    standin.script(answer)
    failure = failure_from(AnthropicApi(MODEL))
    assert (failure.cause, failure.until, len(standin.requests)) == (trouble, until, 1)


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [(None, 0), ("none", 0), ({"input_tokens": "7"}, 0), ({"input_tokens": 2**40}, 10**9)],
)
def test_a_server_may_report_its_usage_badly(standin, usage, tokens):
    standin.script(Answer(200, {"content": [{"type": "text", "text": "Yes."}], "usage": usage}))
    reply = AnthropicApi(MODEL).complete(REQUEST, 30)
    assert (reply.text, reply.input_tokens) == ("Yes.", tokens)


def test_without_a_key_nothing_is_sent(standin, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert (failure_from(AnthropicApi(MODEL)).cause, standin.requests) == ("bad_key", [])


def test_a_mistyped_address_needs_a_person(standin, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", standin.url.removeprefix("http://"))
    assert failure_from(AnthropicApi(MODEL)).cause == "backend_broken"


def test_a_server_without_structured_output_is_asked_in_words(standin):
    standin.script(fails(400, INVALID, "output_config: Extra inputs are not permitted"), says("{}"))
    assert AnthropicApi(MODEL).complete(REQUEST, 30).text == "{}"
    assert ["output_config" in request for request in standin.requests] == [True, False]


@pytest.mark.parametrize(
    ("text", "reset"),
    [
        ("resets 9:55pm", None),  # It runs late: that is not tomorrow's.
        ("resets Jan 2, 8pm", None),
        ("resets Feb 31, 8pm", None),
        ("resets 11pm (Mars/Olympus)", at(1, 28, 23)),
        ("resets 06:30", at(1, 29, 6, 30)),
        ("resets Wed 9pm", at(2, 4, 21)),
        ("limit reached|1000000000", None),
    ],
)
def test_odd_reset_times(text, reset):
    assert stated_reset(text, NOW) == reset


def test_a_reset_in_january_read_in_december_is_next_year():
    assert stated_reset("resets Jan 2, 8pm", datetime(2025, 12, 30, tzinfo=UTC)) == at(1, 2, 20)
