"""An erased text goes from wherever it was repeated, does not come again, and takes nothing else with it."""

import json

import pytest

from memory.intake import erasure, remember
from memory.intake.drafts import Draft
from memory.models import Conversation, Memory, Message, Question, Refusal, TurnReceipt
from memory.sample import load
from tests.support import extraction_steps as steps
from tests.support.anthropic_standin import change

SECRET = "The spare key to the quokkafern shed lies under the third flagstone."
WORD = "quokkafern"
DOG = "Biscuit is my dog."

pytestmark = pytest.mark.usefixtures("keyword_only")


def erase(api, memory_id):
    api.delete(f"memories/{memory_id}?erase=true")


def assistant(text):
    return {"role": "assistant", "content": text}


def tool_result(text):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": text}]}


def test_case_51_a_long_note_goes_from_the_passages_of_a_message_that_repeats_it(api, traces):
    text = " ".join(
        f"Shelf {n} of the {WORD} store holds {n + 3} crates of winter apples." for n in range(19)
    )
    assert len(text) > 1_200
    note = api.remember(text)["id"]
    api.capture(f"{text} We also bought a second ladder.")
    api.flush()
    assert len(api.texts()) == 3
    erase(api, note)
    assert WORD not in api.recall("crates of winter apples")["block"]
    assert WORD.encode() not in api.call("GET", "export").getvalue()
    assert (traces(WORD), api.texts()) == ([], ["[erased]. We also bought a second ladder."])


def test_case_51_the_same_text_goes_under_other_metadata_and_from_a_longer_note(api, traces):
    first = api.remember(SECRET, metadata={"house": 1})["id"]
    api.remember(SECRET.upper(), metadata={"house": 2})
    api.remember(f"Bins go out on Tuesday. {SECRET}", slot="house", pinned=True)
    erase(api, first)
    [left] = api.memories()
    assert (left["text"], left["slot"], left["pinned"]) == (
        "Bins go out on Tuesday. [erased].",
        "house",
        True,
    )
    assert traces(WORD) == []


def test_what_only_resembles_an_erased_text_stays(api):
    form = "The plan renews every month unless the member cancels it in writing."
    polite = "Let me know if you have any other questions."
    kept = [
        f"Member: Bo.\n{form}",
        "Ann likes green tea ice cream",
        "The retry limit is 3.5",
        "Code +4471 opens it",
    ]
    for text in kept:
        api.remember(text)
    api.capture(assistant(f"The kiln is hot. {polite}"))
    api.flush()
    for text in (
        f"Member: Ann.\n{form}",
        "Ann likes green tea",
        "The retry limit is 3",
        "Code -4471 opens it",
    ):
        erase(api, api.remember(text)["id"])
    erase(api, api.remember(f"{SECRET} {polite}")["id"])
    assert api.texts() == [*kept, f"The kiln is hot. {polite}"]


def test_erasing_an_old_version_spares_what_the_new_one_still_says(api, traces):
    rest = "The boiler in the cellar is serviced by Hartley every October."
    old = api.remember(f"{SECRET} {rest}")["id"]
    api.capture(rest)
    api.patch(f"memories/{old}", text=rest)
    erase(api, old)
    assert (traces(WORD), api.texts()) == ([], [rest, rest])


@pytest.mark.parametrize("captured", ["before", "after"])
@pytest.mark.parametrize("budget", [2000, 260])
def test_case_52_a_captured_block_loses_the_text_or_its_excerpt(api, traces, captured, budget):
    filler = ", and then past the pond and the long hedge where the wrens nest" * 4
    note = api.remember(f"The path runs north{filler}, to the {WORD} shed with its spare key{filler}.")["id"]
    block = api.recall(f"{WORD} shed spare key", profile="answer", budget=budget)["block"]
    assert WORD in block and ("…" in block) == (budget < 2000)
    if captured == "after":
        erase(api, note)
    api.capture(f"{block}\n{DOG}", tool_result(json.dumps({"block": block, "found": True})))
    if captured == "before":
        erase(api, note)
    assert (traces(WORD), api.texts()) == ([], [DOG])


def test_an_erased_conversations_lines_go_from_blocks_in_others_but_not_their_own_words(api, traces):
    api.capture(SECRET, "Please run the whole test suite again.", conversation="old")
    api.flush()
    block = api.recall("spare key shed")["block"]
    api.capture(f"{block}\n{DOG}", "Please run the whole test suite again.", conversation="new")
    api.flush()
    api.delete("conversations/old?space=s")
    assert (traces(WORD), api.texts()) == ([], [DOG, "Please run the whole test suite again."])


def test_case_52_a_refusal_a_question_and_a_title_give_up_the_text(api, traces):
    note, other = api.remember(SECRET)["id"], api.remember(DOG)["id"]
    api.capture({"role": "system", "content": f"Never mention the {WORD} shed."})
    api.post("import", space="s", items=[{"type": "title", "conversation": "c", "title": f"About {WORD}"}])
    api.flush()
    Message.objects.update(text="")  # Other wordings in messages stay, and are not the point here.
    asks = [f"Does Biscuit guard the {WORD}?", "Who is my dog?"]
    api.post("watch/questions", space="s", questions=[{"ask": ask, "memory": other} for ask in asks])
    assert WORD in Refusal.objects.get().excerpt
    assert api.post("forget", space="s", ids=[note], erase=True, dry_run=True)["also"] == [
        "1 watch question",
        "the excerpt of 1 refusal",
        "the title of 1 conversation",
    ]
    erase(api, note)
    assert traces(WORD) == []
    assert [question.ask for question in Question.objects.all()] == ["Who is my dog?"]


def test_case_52_a_fact_or_note_that_waits_in_the_inbox_does_not_bring_it_back(api, traces):
    note = api.remember(SECRET)["id"]
    waiting = [Draft(f"The user said: {SECRET}", kind="fact"), Draft(f"{DOG} {SECRET}")]
    remember.submit("s", waiting, lane="chat", writer="test")
    erase(api, note)
    assert (traces(WORD), api.texts()) == ([], [f"{DOG} [erased]."])


@pytest.mark.parametrize("erased", ["memory", "conversation"])
@pytest.mark.parametrize(
    "resend",
    [
        [SECRET],
        [SECRET, assistant("I have noted that.")],
        [f"…{SECRET}", assistant("Noted."), "Is it raining?"],
    ],
    ids=["alone", "with its reply", "cut short"],
)
def test_case_52_a_trimmed_resend_does_not_bring_it_back(api, traces, erased, resend):
    api.capture("Good morning to you.", assistant("Morning."), SECRET, assistant("I have noted that."))
    api.capture("How warm is the kiln?", assistant("Quite warm."), "And the oven?", assistant("It is cold."))
    api.flush()
    if erased == "memory":
        erase(api, Memory.objects.get(text=SECRET).id)
    else:
        api.delete("conversations/c?space=s")
    api.capture(*resend)
    assert traces(WORD) == []


def test_a_reply_that_was_under_way_cannot_say_it_again_but_the_user_can(api, traces):
    erase(api, api.remember(SECRET)["id"])
    api.capture("Where is the key?", assistant(f"You told me this. {SECRET}"))
    assert traces(WORD) == []
    api.capture(SECRET, conversation="later")
    api.flush()
    assert SECRET in api.texts()


def test_a_reply_in_an_erased_conversation_loses_its_echo_and_keeps_the_rest(api, traces):
    api.capture(SECRET)
    api.delete("conversations/c?space=s")
    api.capture(assistant(f"{SECRET} The kiln is fired on Fridays."))
    assert (traces(WORD), api.texts()) == ([], ["[erased]. The kiln is fired on Fridays."])


def test_a_model_that_was_shown_an_erased_memory_is_asked_again(api, model, while_the_model_answers, traces):
    note = api.remember(SECRET)["id"]
    api.capture("I moved the spare key of the shed.")
    model.script(steps.answer(change(f"The key of the {WORD} shed was moved.", [1])))
    while_the_model_answers(lambda: erase(api, note))
    steps.flush()
    assert (traces(WORD), len(model.requests)) == ([], 2)
    assert steps.facts("s") == ["The user said: I moved the spare key of the shed."]


def test_a_copy_that_arrives_while_the_erasure_searches_goes_too(api, traces, monkeypatch):
    note, plan = api.remember(SECRET)["id"], erasure.ErasurePlan

    def plan_then_capture(*arguments):
        made = plan(*arguments)
        api.capture(f"{SECRET} {DOG}")
        api.remember(f"Bins go out on Tuesday. {SECRET}")
        return made

    monkeypatch.setattr(erasure, "ErasurePlan", plan_then_capture)
    erase(api, note)
    assert traces(WORD) == []


def test_case_55_only_the_queries_that_hold_its_words_go_and_the_confirmation_counts_them(api, operator):
    load.load()
    steps.work()
    note = api.remember(SECRET, space="sample")["id"]
    for query in (f"what about {WORD}?", SECRET, "where is the spare key?"):
        api.recall(query, space="sample")
    before = dict(TurnReceipt.objects.exclude(query="").values_list("id", "query"))
    assert len(before) > 100
    assert "the query of 2 receipts" in operator.get(f"/forget/memories/{note}/").text
    erase(api, note)
    api.flush("sample")
    lost = TurnReceipt.objects.filter(id__in=before, query="")
    assert {before[receipt.id] for receipt in lost} == {f"what about {WORD}?", SECRET}


def test_an_erased_conversation_takes_its_own_queries(api):
    api.capture(DOG)
    for conversation in ("c", "other"):
        api.recall("is it raining?", conversation=conversation)
    api.delete("conversations/c?space=s")
    api.flush()
    assert list(TurnReceipt.objects.order_by("id").values_list("query", flat=True)) == ["", "is it raining?"]
    assert Conversation.objects.get().erased
