"""The real `openai` SDK, against a stand-in for each kind of server."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from memory.extraction import ledger
from memory.extraction.prompts import facts as facts_prompt
from memory.llm import gateway, spend
from memory.llm.backends import ModelRequest, openai_api
from memory.llm.health import model_health
from memory.models import ModelCall
from memory.predicates.failures import FailureKind, classify
from memory.predicates.model_budget import Purpose
from tests.support.anthropic_standin import Answer, prompt_of
from tests.support.extraction_steps import facts, flush, note, say
from tests.support.openai_standin import MODEL, fails, plausible, says

REQUEST = ModelRequest("Be brief.", [{"role": "user", "content": "Grüß dich"}], 100, facts_prompt.SCHEMA)
CLEARS, PERSON, INPUT = FailureKind


def complete():
    return openai_api.OpenAiApi(MODEL).complete(REQUEST, 30)


def crates(count):
    return [
        f"Crate {number} holds " + "red apples, green pears, " * 12 + "and nuts." for number in range(count)
    ]


@pytest.mark.sqlite
@pytest.mark.parametrize("dialect", ["openai", "ollama", "vllm", "llama.cpp"])
def test_each_server_extracts_with_the_schema_enforced(store, openai, dialect, monkeypatch):
    openai.dialect, openai.context = dialect, 8_192
    if dialect != "openai":
        monkeypatch.delenv("OPENAI_API_KEY")
    say("The van is blue.")
    flush()
    assert (facts(), model_health().headline) == (["The user said: The van is blue."], "working")
    described = openai.requests[-1]["response_format"]["json_schema"]
    assert (described["schema"], described["strict"]) == (facts_prompt.SCHEMA, True)
    limits = {"openai": ["max_completion_tokens"], "vllm": []}.get(dialect, ["max_tokens"])
    assert [name for name in openai.requests[-1] if name.startswith("max_")] == limits
    assert ModelCall.objects.get().output_tokens == 20


def test_openai_itself_is_asked_once_and_never_without_a_key(openai, monkeypatch):
    openai.dialect = "openai"
    monkeypatch.setattr(openai_api, "DEFAULT_URL", f"{openai.url}/v1")
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    openai.script(says("Yes."))
    assert (complete().text, len(openai.requests)) == ("Yes.", 1)
    monkeypatch.delenv("OPENAI_API_KEY")
    assert (complete().error.evident, len(openai.requests)) == ("bad_key", 1)


@pytest.mark.parametrize(
    ("answer", "cause", "kind"),
    [
        (fails(429, "Limit reached for gpt", "tokens", "rate_limit_exceeded"), "rate_limit", CLEARS),
        (fails(503, "Try later", "server_error", "server_is_overloaded"), "overloaded", CLEARS),
        (fails(503, "Loading model", "unavailable_error", 503), "overloaded", CLEARS),
        (Answer(502, "<html>Bad gateway</html>"), "overloaded", CLEARS),
        (Answer(200, {"error": {"message": "Provider returned error", "code": 429}}), "rate_limit", CLEARS),
        (fails(429, "You exceeded your current quota", "insufficient_quota"), "no_credit", PERSON),
        (fails(429, "Limit reached", "other", "project_spend_limit_exceeded"), "no_credit", PERSON),
        (fails(401, "Incorrect API key provided", code="invalid_api_key"), "bad_key", PERSON),
        (fails(403, "Country not supported", code="unsupported_country"), "forbidden", PERSON),
        (Answer(404, {"error": 'model "x" not found, try pulling it first'}), "unknown_model", PERSON),
        (fails(500, "model requires more system memory (9 GiB)", "api_error"), "backend_broken", PERSON),
        (Answer(200, {"hello": "not a model"}), "backend_broken", PERSON),
        (Answer(200, ["not even an object"]), "backend_broken", PERSON),
        (fails(429, "Request too large for gpt", "tokens", "rate_limit_exceeded"), "too_large", INPUT),
        (fails(400, "Too long", code="context_length_exceeded"), "too_large", INPUT),
        (fails(400, "Too long", "exceed_context_size_error", 400), "too_large", INPUT),
        (says('{"changes": []}', "length"), "cut_off", INPUT),
        (says("", "content_filter"), "refusal", INPUT),
        (says(None, refusal="I cannot help with that."), "refusal", INPUT),
    ],
)
def test_each_failure_is_met_once_and_has_its_kind(openai, answer, cause, kind):
    openai.script(answer)
    reply = complete()
    failure = classify(reply.error, timezone.now())
    assert (reply.text, failure.cause, failure.kind, len(openai.requests)) == ("", cause, kind, 1)


def test_a_server_without_schemas_is_asked_in_words(openai):
    openai.script(fails(400, "This response_format type is unavailable now"), says("{}"))
    assert complete().text == "{}"
    assert ["response_format" in request for request in openai.requests] == [True, False]


@pytest.mark.sqlite
def test_a_rate_limit_pauses_until_the_stated_time_and_an_empty_account_needs_a_person(store, openai, clock):
    openai.script(fails(429, "Slow down", code="slow_down", retry_after=600))
    say("The van is blue.")
    flush()
    assert timedelta(seconds=540) < model_health().until - timezone.now() <= timedelta(seconds=600)
    clock.forward(minutes=11)
    openai.script(fails(401, "Incorrect API key provided", code="invalid_api_key"))
    flush()
    assert model_health().advice == "Set OPENAI_API_KEY to a valid key and restart Holdfast."
    assert (len(openai.requests), ledger.rows()[0].attempts) == (2, 0)


@pytest.mark.sqlite
def test_the_budget_holds_and_cached_tokens_do_not_count(store, openai, options):
    options(daily_tokens=100)
    answer = says("Yes.", prompt_tokens=200)
    answer.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 110}
    openai.script(answer)
    assert gateway.ask(Purpose.CHAT, REQUEST) == "Yes."
    assert (spend.today()[0].used, gateway.ask(Purpose.CHAT, REQUEST).cause) == (110, "token_budget")


@pytest.mark.sqlite
@pytest.mark.parametrize("kept", [2_048, 1_026, 1_500])
def test_no_fact_comes_from_a_prompt_that_was_cut_and_smaller_windows_get_them_all(store, openai, kept):
    """Ollama keeps as much as the context holds or, in newer versions, half."""

    def having_read_only_the_end(request):
        whole = len(re.findall(r"\w+|\S", " ".join(message["content"] for message in request["messages"])))
        return plausible(request) if whole <= 2_048 else says({"changes": []}, prompt_tokens=kept)

    openai.default = having_read_only_the_end
    say(*crates(14))
    flush()
    assert ModelCall.objects.order_by("id").first().failure == "prompt_cut"
    assert [fact.split()[4] for fact in facts()] == [str(number) for number in range(14)]
    assert (ledger.state_counts()["done"], model_health().state) == (1, "ok")


@pytest.mark.sqlite
def test_a_server_that_leaves_its_cache_out_of_the_count_has_cut_nothing(store, openai):
    openai.script(says("Whole.", prompt_tokens=300), says("", "length", prompt_tokens=1_300))
    request = ModelRequest("Be brief.", [{"role": "user", "content": " ".join(crates(14))}], 100)
    assert gateway.ask(Purpose.CHAT, request) == "Whole."
    assert (openai.requests[1]["max_tokens"], spend.today()[0].used) == (1, 1_640)


@pytest.mark.sqlite
@pytest.mark.parametrize("dialect", ["ollama", "llama.cpp", "vllm"])
def test_a_context_too_small_for_any_prompt_needs_a_person(store, openai, dialect):
    openai.dialect, openai.context = dialect, 512
    say("The van is blue.")
    flush()
    assert (model_health().cause, ledger.rows()[0].attempts, facts()) == ("context_too_small", 0, [])


@pytest.mark.sqlite
def test_related_memories_that_fill_the_context_give_way(store, openai):
    openai.dialect, openai.context = "llama.cpp", 1_200
    for text in crates(8):
        note(text)
    say("Crate 3 holds red apples no more.")
    flush()
    assert (
        len(prompt_of(openai.requests[0])["memories"]) > len(prompt_of(openai.requests[-1])["memories"]) > 0
    )
    assert ledger.state_counts()["done"] == 1
