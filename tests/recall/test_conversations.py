from memory.models import TurnReceipt
from memory.recall.profiles import LIVE

PORT = "The staging database listens on port 5433."
ASK = "Which port does the staging database use?"


def test_a_conversation_is_given_a_memory_once_until_it_is_reset(api):
    api.remember(PORT)
    assert PORT in api.recall(ASK, conversation="a/1")["block"]
    assert api.recall(ASK, conversation="a/1")["outcome"] == "already_given"
    assert PORT in api.recall(ASK, conversation="b")["block"]
    api.post("conversations/a/1/reset", space="s")
    assert PORT in api.recall(ASK, conversation="a/1")["block"]
    assert api.recall(ASK, conversation="a/1")["block"] == ""


def test_what_was_just_said_is_left_out_until_a_reset(api):
    api.capture(PORT)
    api.flush()
    assert api.recall(ASK, conversation="c")["outcome"] == "already_given"
    api.post("conversations/c/reset", space="s")
    assert PORT in api.recall(ASK, conversation="c")["block"]


def test_the_start_of_a_long_conversation_is_not_just_said(api, keyword_only):
    api.capture(PORT, *(f"Crate {number} is on shelf {number}." for number in range(LIVE.recent_messages)))
    api.flush()
    assert PORT in api.recall(ASK, conversation="c")["block"]


def test_a_captured_prompt_does_not_vouch_for_weaker_memories(api, keyword_only):
    weak, ask = (
        "The theatre's staging crew meets on Mondays.",
        "Which port does the new staging database use?",
    )
    api.remember(weak)
    api.capture(*(f"Crate {number} is full." for number in range(150)), conversation="crates")
    api.flush()
    assert api.recall(ask)["block"] == ""
    api.capture(ask)
    api.flush()
    assert [api.recall(ask, conversation=name)["block"] for name in ("other", "c")] == ["", ""]


def test_a_copy_of_what_was_given_is_not_given_next(api):
    api.remember(PORT)
    api.capture(PORT, conversation="earlier")
    api.flush()
    assert api.recall(ASK, conversation="c")["block"].count(PORT) == 1
    assert api.recall(ASK, conversation="c")["outcome"] == "already_given"


def test_what_the_budget_cut_can_be_given_next(api):
    api.remember(PORT)
    assert api.recall(ASK, conversation="c", budget=10)["block"] == ""
    assert PORT in api.recall(ASK, conversation="c")["block"]


def test_a_retried_turn_gets_its_block_again_and_has_one_receipt(api):
    api.remember(PORT)
    body = {"space": "s", "lane": "chat", "query": ASK, "conversation": "c"}
    first, second = (api.call("POST", "recall", body, **{"Idempotency-Key": "t1"}).json() for _ in range(2))
    assert PORT in second["block"]
    assert first["receipt"] == second["receipt"] == TurnReceipt.objects.get().id
