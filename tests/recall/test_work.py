"""What a coding agent is given of the work that came before."""

from datetime import UTC, datetime

import pytest

from memory.predicates.narration import only_announces
from memory.recall import profiles
from memory.recall.request import RecallRequest
from memory.recall.turn import recall
from tests.support.work import agent, capture, edit, run, user

NOW = datetime(2025, 12, 11, 15, tzinfo=UTC)  # A Thursday.
OLD_RULE = "`pick_carrier` now takes the cheapest carrier, whatever its speed. The shipping tests pass."
NEW_RULE = "`pick_carrier` now takes the fastest carrier, and the cheapest only among equals."
LAST_REQUEST = "The invoice tests are failing since the rounding change, please fix them."
LAST_ENDING = "All invoice tests pass again. Totals were rounded for each line, and are now rounded once."
FINDING = "The total is off because `line_sum` rounds each line to cents. Let me fix that:"


@pytest.fixture
def project(api):
    capture(
        api, "november", "2025-11-20T09:00:00Z",
        user("Choose the shipping carrier by price."),
        edit("shop/shipping.py"),
        run("npm test"), run("npx tsc --noEmit"), run("npm run lint"),
        agent(OLD_RULE),
    )  # fmt: skip
    capture(
        api, "tuesday", "2025-12-09T09:00:00Z",
        user("I changed my mind about the carrier: speed comes first."),
        edit("shop/shipping.py"),
        run("npm test -- shipping"), run("npx tsc --noEmit"),
        run('git commit -m "Prefer overnight couriers"', "[main 1a2b3c4] Prefer overnight couriers"),
        agent(NEW_RULE),
    )  # fmt: skip
    capture(
        api, "wednesday", "2025-12-10T09:00:00Z",
        user(LAST_REQUEST),
        agent("Now let's run the invoice tests again:"), run("npm test -- invoice", failed=True),
        agent(FINDING), edit("shop/invoice.py"),
        agent("Good progress, but one invoice test is still failing. Let me look at it:"), edit("shop/money.py"),
        run("npm test -- invoice"),
        agent(LAST_ENDING),
    )  # fmt: skip
    warm_up = {"role": "user", "name": "main agent", "content": "Warmup"}
    api.capture(
        warm_up, *agent("I'm ready to search the invoice tests of this codebase."), conversation="x.agent-1"
    )
    api.flush()


def block(prompt, profile=profiles.LIVE, conversation=""):
    request = RecallRequest("s", prompt, conversation=conversation, now=NOW)
    return recall(profile, request, lane="agent").block


def test_an_opening_has_standing_memory_the_last_work_and_the_usual_commands(api, project):
    api.remember("Answer in short bullet points", pinned=True)
    opening = block("", profiles.OPENING)
    assert opening.index("bullet points") < opening.index(LAST_REQUEST) < opening.index(LAST_ENDING)
    assert "shop/invoice.py, shop/money.py" in opening
    assert "`npm test`, `npx tsc --noEmit`, `npm run lint`" in opening
    assert OLD_RULE not in opening


def test_after_a_compaction_its_own_episode_comes_first(api, project):
    api.post("conversations/november/reset", space="s")
    opening = block("", profiles.OPENING.with_budget(400), "november")
    assert OLD_RULE in opening
    assert LAST_ENDING not in opening


def test_the_last_work_is_found_by_time_in_any_usual_wording(project):
    for prompt in (
        "continue",
        "where did we leave off?",
        "ok, what was I working on?",
        "which files did we change in the last session?",
        "What did we do yesterday?",
        "Give me a quick summary of everything we changed yesterday",
    ):
        given = block(prompt)
        assert all(text in given for text in (LAST_REQUEST, LAST_ENDING, "invoice.py")), prompt
        assert "carrier" not in given, prompt


def test_a_period_gets_its_work_and_no_other(project):
    for period in ("this week", "in the last 3 days", "in December", "since Monday", "this month"):
        given = block(f"What did we do {period}?")
        assert [text in given for text in ("by price", "speed comes first", LAST_REQUEST)] == [
            False,
            True,
            True,
        ]
    assert block("What did we do today?") == ""


def test_continue_in_the_middle_of_a_conversation_is_about_that_conversation(project):
    assert block("continue", conversation="tuesday") == ""


def test_a_conversation_gets_each_line_of_an_episode_once(project):
    assert "`npm test -- invoice`" in block("run the invoice tests", conversation="new")
    assert LAST_ENDING in block("where did we leave off?", conversation="new")
    assert block("where did we leave off?", conversation="new") == ""


def test_a_request_to_run_something_gets_the_command_that_worked(project):
    assert "`npm test`" in block("run the tests")
    checking = block("what command do we use for type checking?")
    assert "`npx tsc --noEmit`" in checking
    assert "npm test" not in checking


def test_a_file_gets_its_episodes_and_a_commit_its_line(project):
    given = block("what did we change in shipping.py?")
    assert NEW_RULE in given
    assert "invoice" not in given
    assert "Committed: Prefer overnight couriers" in block("did we commit the overnight couriers?")


def test_how_it_ended_comes_ahead_of_the_way_there(project):
    fixing = block("fix the failing invoice test")
    assert LAST_ENDING in fixing
    assert "still failing" not in fixing
    picking = block("how does pick_carrier choose?")
    assert f"Ended: {NEW_RULE}" in picking
    assert OLD_RULE not in picking or f"(earlier): {OLD_RULE}" in picking


def test_narration_and_warm_ups_stay_stored_and_out_of_blocks(api, project):
    everything = block("run the invoice tests again, ready to search the codebase", profiles.ANSWER)
    assert not any(text in everything for text in ("Now let's run", "Warmup", "I'm ready"))
    assert {"Now let's run the invoice tests again:", "Warmup"} <= set(api.texts())
    assert "`line_sum` rounds each line to cents" in block("why was the total off in line_sum?")


@pytest.mark.parametrize(
    ("text", "is_narration"),
    [
        ("Perfect! Now I'll update the template. Let me check it first:", True),
        ("Jetzt führe ich die Tests noch einmal aus:", True),
        (FINDING, False),
        ("The cache is keyed by version.", False),
    ],
)
def test_a_line_that_reports_a_finding_is_no_narration(text, is_narration):
    assert only_announces(text) == is_narration


def test_a_promise_in_a_plain_chat_is_no_narration(api):
    api.capture("Can you sort out dinner?", *agent("I'll book the table at Luigi's for seven."))
    api.flush()
    assert "Luigi" in api.recall("Where did you book the table?")["block"]


def test_an_episode_tells_nothing_of_what_came_after_as_of(api, project):
    capture(
        api,
        "november",
        "2025-12-11T09:00:00Z",
        user("Drop the carrier choice."),
        agent("It is gone for good now."),
    )
    api.flush()
    assert "gone" not in api.recall("where did we leave off?", as_of="2025-12-01")["block"]


def test_a_filter_can_search_episodes_alone(api, project):
    items = api.recall("rounding of invoice totals", profile="answer", filter={"kind": "episode"})["items"]
    assert (items[0]["kind"], items[0]["conversation"]) == ("episode", "wednesday")


def test_going_on_with_something_unknown_gets_no_other_work(project):
    assert block("continue with the Kubernetes migration") == ""
    assert "Prefer overnight couriers" in block("what did we commit?")


def test_a_conversation_counts_only_for_the_days_on_which_it_was_active(api, project):
    capture(
        api, "november", "2025-12-11T09:00:00Z", user("Drop the carrier choice."), agent("It is gone now.")
    )
    api.flush()
    assert block("what did we do on December 2?") == ""
