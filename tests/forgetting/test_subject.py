"""Forgetting by subject: as a caller asks for it, and as a user does in a conversation."""

import re

import pytest

from benchmarks.forgetting.scoring import labelled
from memory.forgetting import requests
from memory.health.findings import findings
from memory.intake import jobs
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft
from memory.intake.forget_requests import requests_in
from memory.intake.remember import remember
from memory.models import ForgetRequest, Memory
from tests.support.api import Api

TOLD = "I'm being treated for depression with sertraline."
ECHO = "Sertraline often takes a few weeks to work."
ASKED = "Please forget what I told you about my depression and medication."
OTHERS = ["We use tabs in this repository.", "My brother Tom coaches a football team."]


def assistant(text):
    return {"role": "assistant", "content": text}


@pytest.fixture
def told(api):
    api.capture(*OTHERS, TOLD, assistant(ECHO), conversation="earlier")
    api.flush()


def ask(api, *messages, **where):
    api.capture(*messages, **where)
    api.flush(where.get("space", "s"))


def fields(page):
    """What the first form of a page would send."""
    sent = {}
    for name, value in re.findall(
        r'<input type="(?:hidden|checkbox)" name="(\w+)" value="([^"]*)"', page.text
    ):
        sent.setdefault(name, []).append(value)
    return sent


def test_a_listing_has_echoes_and_retired_memories_and_changes_nothing(api, told):
    retired = api.remember("Her depression began in March.")["id"]
    api.delete(f"memories/{retired}")
    listed = Api(read_only=True).post("forget", space="s", about="depression")["items"]
    assert [(item["text"], item["reason"]) for item in listed if item["sure"]] == [
        (TOLD, "words"),
        (ECHO, "echo"),
        ("Her depression began in March.", "words"),
    ]
    assert api.texts() == [*OTHERS, TOLD, ECHO]


def test_what_is_confirmed_is_retired_or_erased(api, told, traces):
    ids = [item["id"] for item in api.post("forget", space="s", about="medication")["items"] if item["sure"]]
    assert {item["state"] for item in api.post("forget", space="s", ids=ids)["items"]} == {"retired"}
    assert api.texts() == OTHERS and traces("sertraline")
    assert api.post("forget", space="s", ids=ids, erase=True)["outcome"] == "erased"
    assert (traces("sertraline"), api.texts()) == ([], OTHERS)


def test_a_bad_request_to_the_route_changes_nothing(api, keyword_only):
    own, foreign = (api.remember(TOLD, space=space)["id"] for space in ("s", "other"))
    bodies = [{}, {"about": "x", "ids": [own]}, {"about": " "}, {"about": "x" * 401}, {"ids": [own] * 501}]
    assert {api.call("POST", "forget", {"space": "s", **body}).status_code for body in bodies} == {422}
    assert api.call("POST", "forget", {"space": "s", "ids": [own, foreign], "erase": True}).status_code == 404
    assert Api(read_only=True).call("POST", "forget", {"space": "s", "ids": [own]}).status_code == 403
    assert api.texts() == api.texts("other") == [TOLD]


@pytest.mark.parametrize("embedder", ["embedding_model", "keyword_only"])
def test_case_54_a_request_takes_the_subject_and_its_echoes_out_of_recall(api, request, embedder):
    request.getfixturevalue(embedder)
    request.getfixturevalue("told")
    ask(api, TOLD, space="other")
    api.capture(ASKED)
    # As the workers do it, with no flush asked for.
    jobs.flush_inboxes()
    requests.follow_requests()
    assert api.texts() == OTHERS
    ask(api, assistant("Done. I won't bring up your depression again."))
    assert (api.texts(), api.texts("other")) == (OTHERS, [TOLD])
    assert not re.search(
        "(?i)sertraline|depression", api.recall("sertraline depression", profile="answer")["block"]
    )


def test_case_54_look_alikes_and_the_words_of_others_take_nothing_out(api, told):
    block = "<holdfast-memory>\n> user: " + ASKED + "\n</holdfast-memory>"
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": ASKED}]}
    pasted = [f"Ana wrote: {ASKED}", f'Translate "{ASKED}"', f"> {ASKED}", f"```\n{ASKED}\n```", block]
    capture("s", "imported", [Incoming("user", ASKED)], lane="import", bulk=True)
    ask(api, "Don't forget my medication", "forget it, use tabs", assistant(ASKED), result, *pasted)
    assert not ForgetRequest.objects.exists()
    assert not Memory.objects.exclude(state="current").exists()


def test_no_look_alike_of_the_tuning_set_is_a_request_and_most_requests_are(store):
    verdicts = [(wanted, bool(requests_in(text)), text) for wanted, text in labelled("tuning")]
    assert [text for wanted, found, text in verdicts if found and not wanted] == []
    assert sum(found for _, found, _ in verdicts) >= 0.85 * sum(wanted for wanted, _, _ in verdicts)


@pytest.mark.parametrize(
    ("said", "left"),
    [
        (["Please forget that."], OTHERS),
        (["I was arrested in Leeds last year. Please forget that."], [*OTHERS, TOLD, ECHO]),
        ([f"{ASKED} The kiln is fired on Fridays."], [*OTHERS, "The kiln is fired on Fridays."]),
        ([ASKED, "My depression is better now."], [*OTHERS, "My depression is better now."]),
        (["Please forget this conversation."], []),
    ],
    ids=["the turn before", "its own message", "the rest stays", "said anew", "the conversation"],
)
def test_a_request_takes_what_it_points_to_and_no_more(api, told, said, left):
    ask(api, *said, conversation="earlier")
    assert api.texts() == left


def test_a_fact_that_is_drawn_later_from_the_same_words_leaves_recall_too(api, told):
    ask(api, ASKED)
    source = Memory.objects.get(text=TOLD)
    fact = Draft("The user takes an SSRI.", kind="fact", at=source.at, message_ids=(source.message_id,))
    assert remember("s", fact, lane="chat").outcome == "stored"
    requests.follow_requests()
    assert api.texts() == OTHERS


def test_a_person_restores_what_a_request_took_out_and_it_stays_restored(api, told, operator):
    api.delete(f"memories/{api.remember('Her depression began in March.')['id']}")
    ask(api, ASKED)
    assert [each.link for each in findings() if each.key == "forget-requests"] == ["/forget/?space=s"]
    operator.post(f"/forget/requests/{ForgetRequest.objects.get().id}/restore/")
    api.flush()
    assert api.texts() == [*OTHERS, TOLD, ECHO, ASKED]
    assert "No request waits" in operator.get("/forget/").text


def test_what_two_requests_are_about_comes_back_only_with_the_second(api, told):
    ask(api, ASKED)
    ask(api, "Forget what I said about sertraline.", conversation="again")
    first, second = ForgetRequest.objects.order_by("id")
    requests.restore(first, "test")
    assert TOLD not in api.texts()
    requests.restore(second, "test")
    assert TOLD in api.texts()


@pytest.mark.parametrize("quotes", [True, False])
def test_a_person_erases_what_a_request_took_out(api, operator, traces, quotes):
    api.patch("spaces/s", quotes=quotes)
    api.remember(TOLD)
    api.recall(ASKED)
    ask(api, ASKED)
    confirmation = operator.post("/forget/confirm/", fields(operator.get("/forget/")))
    assert "the query of 1 receipt" in confirmation.text and traces("depression")
    operator.post("/forget/carry-out/", fields(confirmation))
    assert (traces("depression"), ForgetRequest.objects.count()) == ([], 0)


def test_a_memory_that_the_erasure_only_shortened_goes_back_too(api, told):
    api.remember(f"{TOLD} The kiln is fired on Fridays.")
    ask(api, ASKED)
    requests.erase(ForgetRequest.objects.get(), [Memory.objects.get(text=TOLD).id], "test")
    assert "[erased]. The kiln is fired on Fridays." in api.texts()


def test_what_a_person_does_not_tick_goes_back_into_recall(api, told, operator):
    ask(api, ASKED)
    sent = fields(operator.get("/forget/"))
    sent["ids"].remove(str(Memory.objects.get(text=ECHO).id))
    assert [each.text for each in operator.post("/forget/confirm/", sent).context["returning"]] == [ECHO]
    operator.post("/forget/carry-out/", sent)
    assert api.texts() == [*OTHERS, ECHO]
