"""Replies, the estimate of what they used, feedback, and what is counted from both."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from memory.health.findings import of_lanes
from memory.models import Feedback, Question, Space, TurnReceipt
from memory.purge import purge_owed
from memory.receipts import review
from memory.receipts.estimate import drawn_on
from memory.receipts.replies import judge_replies
from memory.receipts.retention import trim_receipts
from tests.console.turns import add_turns
from tests.support.browser import serious_findings

KILN = "The kiln fires stoneware at 1260 degrees for nine hours."
SHELF = "The kiln shelves for stoneware are stacked behind the blue door."
ASK = "How does the kiln fire stoneware?"
ANSWER = "At 1260 degrees, for nine hours."


def says(text):
    return {"role": "assistant", "content": text}


@pytest.fixture
def kiln(api):
    return [api.remember(text)["id"] for text in (KILN, SHELF)]


def ask(api, **fields):
    return api.recall(ASK, profile="answer", **fields)["receipt"]


def used(api, receipt):
    return {use["id"]: use["used"] for use in api.get(f"receipts/{receipt}")["uses"]}


def test_a_reply_is_credited_only_with_what_the_prompt_did_not_say():
    shown = {1: KILN, 2: SHELF, 3: f"{KILN} Let it cool overnight."}
    assert drawn_on(ANSWER, ASK, shown) == {1}
    assert drawn_on(ANSWER, "Is it 1260 degrees for nine hours?", shown) == set()
    assert drawn_on("I do not know how the kiln fires stoneware.", ASK, shown) == set()


def test_each_turn_gets_its_own_reply_even_if_it_comes_late_and_in_parts(api, kiln):
    first = ask(api, conversation="c")
    api.capture(ASK, says("Let me think."))
    judge_replies()
    assert used(api, first) == dict.fromkeys(kiln, False)

    second = api.recall("Thanks, and goodbye", conversation="c")["receipt"]
    api.capture(says(ANSWER), "Thanks, and goodbye", says("Bye."))
    judge_replies()
    assert used(api, first) == {kiln[0]: True, kiln[1]: False}
    assert api.get(f"receipts/{first}")["reply"] == f"Let me think.\n\n{ANSWER}"
    assert api.get(f"receipts/{second}")["reply"] == "Bye."
    lane = api.get("lanes")["lanes"][0]
    assert (lane["judged"], lane["used"]) == (1, 1)
    assert lane["chars_per_use"] == len(api.get(f"receipts/{first}")["block"])


def test_the_map_can_tell_what_is_given_and_never_used(api, kiln, operator):
    ask(api, conversation="c")
    api.capture(ASK, says(ANSWER))
    judge_replies()
    counts = operator.get("/map/uses/?space=s&colour=unused").json()["uses"]
    assert counts == {str(kiln[0]): [1, 1], str(kiln[1]): [1, 0]}


def test_feedback_overrules_the_estimate_and_changes_no_rank(api, kiln):
    before = api.recall(ASK, profile="answer", conversation="c")
    path = f"receipts/{before['receipt']}/feedback"
    api.post(path, verdict="irrelevant", memory=kiln[0])
    offered = api.post(path, verdict="helped", memory=kiln[1])["to_watch"]
    api.capture(ASK, says(ANSWER))
    judge_replies()
    assert used(api, before["receipt"]) == {kiln[0]: False, kiln[1]: True}
    assert (
        api.recall(ASK, profile="answer", conversation="c2", filter={"kind": "note"})["block"]
        == before["block"]
    )

    assert offered == [{"ask": ASK, "memory": kiln[1]}]
    api.post("watch/questions", space="s", questions=offered)
    assert api.post(path, verdict="helped", memory=kiln[1])["to_watch"] == []


def test_feedback_that_does_not_fit_its_turn_is_refused(api, kiln):
    other = api.remember("The boat is red.", space="t")["id"]
    path = f"receipts/{ask(api)}/feedback"
    later = api.remember("Glaze is kept in the cellar.")["id"]
    for body, cause in (
        ({"verdict": "wrong", "memory": other}, "did not ask"),
        ({"verdict": "helped", "memory": later}, "not in this turn's block"),
        ({"verdict": "missing", "memory": kiln[0]}, "not missing"),
        ({"verdict": "helped", "note": "x" * 1001}, "at most 1,000"),
    ):
        assert cause in api.call("POST", path, body).json()["error"]["message"]
    assert not Feedback.objects.exists()


def test_review_lists_and_counts_outlive_the_detail_until_they_are_settled(api, kiln):
    space = Space.objects.get().id
    for turn in range(5):
        assert review.never_used(space) == []
        path = f"receipts/{ask(api)}/feedback"
        api.post(path, verdict="irrelevant")
        if not turn:
            api.post(path, verdict="helped", memory=kiln[0])
    assert api.post(path, verdict="wrong", memory=kiln[0], note="It is 1280.")["up_for_review"]
    for table in (TurnReceipt, Feedback):
        table.objects.update(created_at=timezone.now() - timedelta(days=200))
    trim_receipts()

    assert not Feedback.objects.exclude(note="").exists()
    assert (review.marked_wrong(space), review.never_used(space)) == ([kiln[0]], [(kiln[1], 5)])
    assert [(lane["judged"], lane["used"]) for lane in api.get("lanes?days=300")["lanes"]] == [(5, 1)]
    for memory_id in kiln:
        review.settle(space, memory_id)
    assert (review.marked_wrong(space), review.never_used(space)) == ([], [])


def test_a_note_is_exported_and_goes_with_what_it_repeats(api, kiln):
    path = f"receipts/{ask(api)}/feedback"
    api.post(path, verdict="missing", note=f"It should have said: {KILN}")
    api.post(path, verdict="helped", note="Good enough.")
    assert b"Good enough." in api.call("GET", "export?space=s&subtree=true").getvalue()
    api.delete(f"memories/{kiln[0]}?erase=true")
    purge_owed()
    assert sorted(Feedback.objects.values_list("note", flat=True)) == ["", "Good enough."]
    api.delete("spaces/s?subtree=true")
    purge_owed()
    assert not Feedback.objects.exclude(note="").exists()


def test_a_lane_that_is_given_much_and_uses_nothing_is_a_finding(store):
    add_turns("deaf", 30, used_count=0)
    add_turns("new", 5, used_count=0)
    add_turns("uncaptured", 30)
    add_turns("chat", 20, used_count=0)
    add_turns("chat", 10, used_count=1)
    [finding] = of_lanes()
    assert finding.sentence.startswith("Lane “deaf” was given 15,000 characters in 30 turns")


@pytest.mark.sqlite
def test_one_click_on_a_receipt_gives_feedback_and_the_next_makes_a_watch_question(api, kiln, site, visit):
    receipt = ask(api, conversation="c")
    api.capture(ASK, says(ANSWER))
    judge_replies()
    page = visit(site, f"/receipts/{receipt}/")
    expect(page.locator("#helped li", has_text=KILN)).to_contain_text("drawn on (estimate)")
    assert serious_findings(page) == []

    page.get_by_role("button", name=f"Wrong : memory {kiln[1]}").click()
    expect(page.locator("#helped li", has_text=SHELF)).to_contain_text("marked wrong")
    page.get_by_role("button", name="The block helped").click()
    page.get_by_role("button", name="Make it a watch question").click()
    expect(page.get_by_text("Added 1 question")).to_be_visible()
    assert list(Question.objects.values_list("ask", "memory_id")) == [(ASK, kiln[0])]
    assert review.marked_wrong(Space.objects.get().id) == [kiln[1]]
