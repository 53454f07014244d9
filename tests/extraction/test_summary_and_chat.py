from datetime import UTC, datetime

import pytest

from memory.conversations.chat import continue_conversation
from memory.extraction.ledger import purge
from memory.extraction.summary import summarize
from memory.intake import changes, erasure
from memory.intake.capture import Incoming, capture
from memory.llm import gateway
from memory.models import CachedSummary, Conversation, Memory, Message, Purge, TurnReceipt
from memory.predicates.admission import NEUTRAL_OPENER
from memory.recall import profiles
from memory.recall.request import RecallRequest
from memory.recall.turn import recall
from tests.support.anthropic_standin import fails, prompt_of, says
from tests.support.extraction_steps import home, note, say, work

pytestmark = pytest.mark.usefixtures("store")


def test_with_no_model_a_summary_is_composed_from_the_record(get, clock):
    clock.set("2026-03-11T12:00Z")
    note("The database is on port 5432.", slot="port", at=datetime(2026, 1, 5, tzinfo=UTC))
    port = note("The database is on port 6543.", slot="port", at=datetime(2026, 2, 9, tzinfo=UTC))
    recall(profiles.LIVE, RecallRequest("home", "database port"), lane="ide")
    assert get(f"memories/{port.id}/summary").json() == {
        "summary": "A note dated 9 February 2026, saved through the “chat” lane: "
        "“The database is on port 6543.” It replaced this, from 5 January 2026: "
        "“The database is on port 5432.” It has been given to an agent once, most recently on "
        "11 March 2026 in the “ide” lane.",
        "by": "record",
        "note": "Composed from the record. No model is named.",
    }
    assert get(f"memories/{port.id}/summary", prefix="other").status_code == 404


@pytest.mark.sqlite
def test_a_quote_is_told_as_something_said():
    say("The van is blue", name="Ada", at="2026-02-09T10:00Z")
    work()
    assert summarize(Memory.objects.get()).text == (
        "On 9 February 2026, Ada said in the conversation “talk”: “The van is blue”. No turn has used it yet."
    )


def test_a_models_summary_is_cached_until_the_memory_changes_and_is_no_memory(standin):
    van = note("The van is blue.")
    note("The van is parked behind the shed.")
    assert summarize(van, ask_model=False).by == "record"
    assert summarize(van).text == "In plain words: The van is blue. No turn has used it yet."
    assert "shed" in prompt_of(standin.requests[0])["neighbours"][0]["text"]
    recall(profiles.LIVE, RecallRequest("home", "blue van"), lane="chat")
    assert "given to an agent once" in summarize(van).text
    assert len(standin.requests) == 1
    assert summarize(changes.edit(van, by="test", pinned=True)).by == "model"
    assert (len(standin.requests), Memory.objects.count()) == (2, 2)


@pytest.mark.sqlite
def test_a_summary_may_come_as_bare_prose_but_never_as_broken_json(standin):
    standin.script(says('{"summary": "The van'), says(" "), says("It gives the van's colour."))
    van = note("The van is blue.")
    assert [summarize(van).by for _ in range(3)] == ["record", "record", "model"]
    assert summarize(van).text.startswith("It gives the van's colour.")


@pytest.mark.sqlite
def test_while_the_model_is_paused_the_record_answers_and_says_so(standin):
    standin.script(fails(429, "rate_limit_error", "Slow down.", retry_after=600))
    van = note("The van is blue.")
    first, second = summarize(van), summarize(van)
    assert (first.by, second.by, len(standin.requests)) == ("record", "record", 1)
    assert "waiting until" in second.note


def test_an_erasure_takes_every_summary_that_could_quote_it(standin, monkeypatch):
    van, key, code = note("The van is blue."), note("The van's key is under the mat."), note("Van code: oak.")
    summarize(van)
    erasure.erase_memory(key, by="test")
    purge(Purge(space_id=home().id, memory_ids=[key.id]))
    assert not CachedSummary.objects.exists()
    assert summarize(key).text == "This memory was erased. Its text is gone."

    ask_for = gateway.ask_for
    monkeypatch.setattr(
        gateway, "ask_for", lambda *call: erasure.erase_memory(code, "test") or ask_for(*call)
    )
    summarize(van)
    assert not CachedSummary.objects.exists()


def test_rehydration_over_http_never_stores_the_neutral_turn(get):
    say("Your report is ready.", role="assistant", conversation="daily/1")
    say("Send it to Ada.", conversation="daily/1")
    messages = get("conversations/daily/1/messages", space="home").json()["messages"]
    assert [each["content"] for each in messages] == [
        NEUTRAL_OPENER,
        "Your report is ready.",
        "Send it to Ada.",
    ]
    assert capture("home", "daily/1", [Incoming(**each) for each in messages], lane="chat").accepted == 0

    too_small = get("conversations/daily/1/messages", space="home", budget=199)
    assert too_small.json()["error"]["message"] == "budget: must be at least 200 characters"
    assert get("conversations/daily/2/messages", space="home").status_code == 404
    assert get("conversations/daily/1/messages", prefix="other", space="home").status_code == 403


def test_going_on_with_a_conversation_uses_memory_at_every_turn_and_leaves_receipts(standin):
    note("The van is parked behind the shed.")
    say("Good morning. Your report is ready.", role="assistant")
    conversation = Conversation.objects.get()
    replies = [
        continue_conversation(conversation, text)
        for text in ("Where is the van?", "Where is the van parked, again?")
    ]
    assert ["behind the shed" in each["messages"][-1]["content"] for each in standin.requests] == [True, True]
    assert not Message.objects.filter(text__contains="shed").exists()
    assert [TurnReceipt.objects.get(id=reply.receipt_id).lane for reply in replies] == ["console"] * 2
    roles = Message.objects.order_by("position").values_list("role", flat=True)
    assert list(roles) == ["assistant", "user", "assistant", "user", "assistant"]


@pytest.mark.sqlite
def test_a_turn_that_met_a_limit_is_kept_once(standin, clock):
    standin.script(fails(529, "overloaded_error", "Overloaded"))
    say("Your report is ready.", role="assistant")
    conversation = Conversation.objects.get()
    assert continue_conversation(conversation, "Send it to Ada.").cause == "overloaded"
    clock.forward(minutes=1)
    assert continue_conversation(conversation, "Send it to Ada.").text == "This is the stand-in's reply."
    assert Message.objects.filter(role="user").count() == 1
