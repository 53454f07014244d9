import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connections

from memory.db import receipts_alias
from memory.errors import Conflict
from memory.models import Memory, TrialReceipt, TurnReceipt
from memory.recall import receipts, turn
from memory.recall.explain import run_again
from memory.recall.profiles import LIVE
from memory.recall.request import RecallRequest
from memory.receipts import uses
from memory.receipts.lanes.rollup import count_batch
from memory.receipts.retention import trim_receipts
from tests.support.api import Api

PORT = "The staging database listens on port 5433."
ASK = "Which port does the staging database use?"


def everything_stored():
    return json.dumps([*TurnReceipt.objects.values(), *TrialReceipt.objects.values()], default=str)


def test_a_receipt_rebuilds_the_exact_block_without_holding_its_text(api):
    stored = api.remember(PORT, at="2026-01-01T00:00:00Z")
    api.remember(
        "Nothing to see here today. " * 100
        + "The staging database port is behind the bastion. "
        + "More of it. " * 99
    )
    reply = api.recall(ASK, profile="answer", budget=2000)
    api.remember(PORT)  # Said again, so its date moves.
    api.delete(f"memories/{stored['id']}")
    receipt = api.get(f"receipts/{reply['receipt']}")
    assert "bastion" in reply["block"]
    assert (receipt["block"], receipt["block_exact"]) == (reply["block"], True)
    assert (receipt["query"], receipt["numbers"]["budget"]) == (ASK, 2000)
    assert "MiniLM" in receipt["embedder"]
    assert {"embed", "rank", "pack"} <= receipt["timings"].keys()
    assert "listens" not in everything_stored()


def test_a_receipt_gives_each_candidates_fate_and_reason(api):
    api.remember(PORT)
    api.remember("My sister lives in Ghent.")
    given, left = api.get(f"receipts/{api.recall(ASK)['receipt']}")["candidates"]
    assert (given["fate"], left["fate"]) == ("packed", "below_floor")
    assert given["score"] > left["score"]
    assert "shares “port”, “staging”, “database” with the query" in given["reason"]


def test_plain_sql_counts_real_turns_and_no_trials(api):
    api.remember(PORT)
    block = api.recall(ASK)["block"]
    api.recall(ASK, space="typo", lane="schedule")
    trial = api.recall(ASK, lane="playground", conversation="c", trial=True)
    with connections[receipts_alias()].cursor() as cursor:
        cursor.execute("SELECT space, lane, outcome, memory_chars FROM turn_receipts ORDER BY created_at")
        assert cursor.fetchall() == [
            ("s", "chat", "packed", len(block)),
            ("typo", "schedule", "unknown_space", 0),
        ]
    assert api.get(f"receipts/{trial['receipt']}?trial=true")["block"] == block
    assert api.recall(ASK, conversation="c")["block"] == block


def test_a_fault_reaches_the_caller_and_leaves_a_receipt(api, monkeypatch):
    def broken(*arguments):
        raise ZeroDivisionError

    api.remember(PORT)
    monkeypatch.setattr("memory.recall.search.rank", broken)
    assert api.call("POST", "recall", {"space": "s", "lane": "chat", "query": ASK}).status_code == 500
    receipt = receipts.read(TurnReceipt.objects.get().id)
    assert (receipt.outcome, receipt.error, receipt.memory_chars) == ("error", "ZeroDivisionError", 0)


def test_a_search_past_its_timeout_says_so(api):
    api.remember(PORT)
    recalled = turn.recall(replace(LIVE, timeout=0), RecallRequest("s", ASK), lane="chat")
    assert (recalled.block, recalled.outcome) == ("", "timeout")
    assert TurnReceipt.objects.get().outcome == "timeout"


def test_secrets_in_a_query_are_stored_nowhere(api):
    token = "ghp_" + "aB" * 18
    api.recall(f"Does {token} work for the mirror? <private>marmot-5521</private>")
    stored = everything_stored()
    assert "work for the mirror" in stored
    assert token not in stored
    assert "marmot" not in stored


def test_a_receipt_is_hidden_from_a_token_that_misses_one_of_its_spaces(api):
    api.remember(PORT, space="theirs")
    joined, own = api.recall(ASK, space="mine", also=["theirs"]), api.recall(ASK, space="mine")
    limited = Api(prefix="mine", read_only=True)
    assert limited.call("GET", f"receipts/{joined['receipt']}").status_code == 404
    assert limited.call("GET", f"receipts/{own['receipt']}").status_code == 200
    assert (
        limited.call(
            "GET", f"receipts/{own['receipt']}/why-not?memory={joined['items'][0]['id']}"
        ).status_code
        == 404
    )
    assert api.call("GET", f"receipts/{10**30}").status_code == 404


def test_a_reply_that_came_too_late_becomes_one_empty_turn(api):
    api.remember(PORT)
    turn_of = {"space": "s", "lane": "ide", "conversation": "c"}
    api.call("POST", "recall", turn_of | {"query": ASK}, **{"Idempotency-Key": "t1"})
    count_batch()
    for key in ("t1", "t1", "t2"):
        api.post("receipts", **turn_of, key=key)
    (lane,) = api.get("lanes")["lanes"]
    assert (lane["turns"], lane["empty"], lane["causes"]) == (2, 2, {"unreachable": 2})
    assert PORT in api.recall(ASK, conversation="c")["block"]


def test_old_receipts_lose_their_detail_and_keep_their_counts(api):
    memory = Memory.objects.get(id=api.remember(PORT, at="2020-01-01T00:00:00Z")["id"])
    now = datetime.now(UTC)
    for age in (50, 40):
        old = turn.recall(LIVE, RecallRequest("s", ASK, now=now - timedelta(age)), lane="chat")
        turn.recall(LIVE, RecallRequest("s", ASK, now=now - timedelta(age)), lane="chat", trial=True)
        assert trim_receipts() is False
    fresh = api.recall(ASK)["receipt"]
    trim_receipts()
    trimmed = receipts.read(old.receipt_id)
    assert (trimmed.detailed, trimmed.query, trimmed.memory_chars) == (False, "", len(old.block))
    assert (receipts.read(fresh).query, TrialReceipt.objects.count()) == (ASK, 0)
    assert uses.use_counts(memory.space_id) == {memory.id: 3}
    assert [used.id for used in uses.turns_that_used(memory)] == [fresh]
    with pytest.raises(Conflict):
        run_again(trimmed)


def test_an_erasure_takes_the_queries_put_to_its_space(api):
    secret = api.remember("The quokka safe opens with the brass key.")
    own = api.recall("How does the quokka safe open?")
    api.recall("quokka safe", space="other", also=["s"])
    api.recall("quokka safe", trial=True)
    api.recall("wombat", space="other")
    api.delete(f"memories/{secret['id']}?erase=true")
    api.flush()
    receipt = api.get(f"receipts/{own['receipt']}")
    assert "quokka" not in everything_stored() + json.dumps(receipt)
    assert "wombat" in everything_stored()
    assert (receipt["block_exact"], receipt["memory_chars"]) == (False, len(own["block"]))
    assert "(erased since)" in receipt["block"]


def test_erasing_a_space_leaves_only_counts(api):
    api.remember(PORT, metadata={"client": "quokka"})
    api.recall(ASK, conversation="wombat", filter={"metadata": {"client": "quokka"}})
    space_id = Memory.objects.get().space_id
    api.delete("spaces/s")
    api.flush()
    assert not any(word in everything_stored() for word in ("quokka", "wombat", "staging"))
    assert (TurnReceipt.objects.count(), uses.use_counts(space_id)) == (1, {})


def test_running_again_shows_what_changed_and_is_no_turn(api):
    old = api.remember(PORT, slot="port")
    receipt = receipts.read(api.recall(ASK, conversation="c")["receipt"])
    assert run_again(receipt).kept == [old["id"]]
    new = api.remember("The staging database listens on port 6000.", slot="port")
    comparison = run_again(receipt)
    assert (comparison.gained, comparison.lost, comparison.kept) == ([new["id"]], [old["id"]], [])
    assert TurnReceipt.objects.count() == 1


def test_why_not_answers_for_any_memory(api):
    def note(text, **fields):
        return api.remember(text, **{"category": "ops"} | fields)["id"]

    expected = {
        "packed": note(PORT),
        "other_space": note(PORT, space="elsewhere"),
        "filtered_out": note("The staging database has two replicas.", category="other"),
        "retired": note("The staging database is slow."),
        "erased": note("The staging database is old."),
        "expired": note(
            "The staging database is down.", at="2020-01-01T00:00:00Z", expires_at="2020-02-01T00:00:00Z"
        ),
    }
    api.delete(f"memories/{expected['retired']}")
    api.delete(f"memories/{expected['erased']}?erase=true")
    api.flush()
    unrelated = {note(f"My cousin number {number} grows pears.") for number in range(12)}
    receipt = api.recall(ASK, filter={"category": "ops"})["receipt"]
    expected["recorded_later"] = note("The staging database moved.")
    expected["below_floor"] = min(unrelated - {each.memory.id for each in receipts.read(receipt).candidates})
    for cause, memory_id in expected.items():
        assert api.get(f"receipts/{receipt}/why-not?memory={memory_id}")["cause"] == cause
