import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.conversations import rehydration
from memory.conversations.rehydration import fit, size_of
from memory.conversations.turns import clean_turn
from memory.intake.capture import Incoming, capture
from memory.models import Conversation
from memory.predicates.admission import NEUTRAL_OPENER
from memory.predicates.limits import SMALLEST_HISTORY_BUDGET
from tests.support import openai_standin
from tests.support.anthropic_standin import blocks_of, broken_message_rule

NEXT_TURN = {"role": "user", "content": "And then?"}


def rehydrated(messages, budget=None):
    result = fit([turn for role, content in messages if (turn := clean_turn(role, content))], budget)
    assert broken_message_rule([*result, NEXT_TURN]) is None
    assert [message["role"] for message in result] == (["user", "assistant"] * len(result))[: len(result)]
    assert budget is None or size_of(result) <= budget
    return result


def text(words):
    return {"type": "text", "text": words}


def call(name):
    return {"type": "tool_use", "id": name, "name": "look", "input": {"at": name}}


def result(name, content="seen"):
    return {"type": "tool_result", "tool_use_id": name, "content": content}


words = st.one_of(
    st.text('ab "\n\\仓', max_size=12), st.sampled_from(["", " ", "long words " * 40, '"\x01' * 150])
)
ids = st.sampled_from(["t1", "t2", "t3", "odd id!", "long" * 12])
blocks = st.one_of(
    words.map(text),
    ids.map(call),
    st.builds(result, ids, st.one_of(words, st.lists(words.map(text), max_size=2), st.none())),
    ids.map(lambda name: {**result(name, ""), "is_error": True}),
    st.sampled_from(
        [
            {"type": "thinking", "thinking": "hm", "signature": "c2ln"},
            {"type": "thinking", "thinking": "hm"},
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QQ" * 200}},
            {"type": "image"},
            {"type": "server_tool_use", "id": "s1"},
        ]
    ),
)
single = st.tuples(
    st.sampled_from(["user", "assistant", "assistant", "system", "tool"]),
    st.one_of(words, st.lists(blocks, max_size=4)),
).map(lambda message: [message])
exchange = st.builds(
    lambda name, seen: [("assistant", [call(name)]), ("user", [result(name, seen)])], ids, words
)
conversations = st.lists(st.one_of(single, single, exchange), max_size=10).map(
    lambda runs: [message for run in runs for message in run]
)
budgets = st.one_of(
    st.none(), st.integers(SMALLEST_HISTORY_BUDGET, 300), st.integers(SMALLEST_HISTORY_BUDGET, 3_000)
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(conversations, budgets)
def test_any_conversation_is_valid_at_any_budget_and_keeps_the_assistants_opening(messages, budget):
    fitted = rehydrated(messages, budget)
    turns = [turn for role, content in messages if (turn := clean_turn(role, content))]
    assert fitted or not any(turn.text for turn in turns)
    if turns and turns[0].role == "assistant" and turns[0].text:
        assert fitted[0] == {"role": "user", "content": NEUTRAL_OPENER}
        assert blocks_of(fitted[1])[0]["text"].strip()[0] == turns[0].text.strip()[0]


@settings(max_examples=120)
@given(conversations, budgets)
def test_any_conversation_is_valid_for_openai_and_the_budget_counts_that_shape(messages, budget):
    turns = [turn for role, content in messages if (turn := clean_turn(role, content))]
    chat, items = fit(turns, budget, "openai"), fit(turns, budget, "openai-responses")
    assert openai_standin.broken_message_rule([*chat, NEXT_TURN]) is None
    calls, outputs = (
        [item["call_id"] for item in items if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    )
    assert calls == outputs
    assert budget is None or max(size_of(chat), size_of(items)) <= budget
    assert (chat and items) or not any(turn.text for turn in turns)


@pytest.mark.parametrize("budget", [None, 200, 260, 340, 420, 2_000])
def test_no_call_or_result_is_left_without_its_partner(budget):
    fitted = rehydrated(
        [
            ("user", "Check both gauges."),
            ("assistant", [text("Checking."), call("t1"), call("t2")]),
            ("user", [result("t1")]),
            ("user", "go on"),
        ],
        budget,
    )
    assert blocks_of(fitted[-1])[-1] == text("go on")
    assert "t2" not in json.dumps(fitted)
    assert ("t1" in json.dumps(fitted)) == (budget is None or budget >= 340)


def test_thinking_is_left_out_whole_and_the_texts_remain():
    signed = {"type": "thinking", "thinking": "one", "signature": "c2ln"}
    unsigned = {"type": "thinking", "thinking": "two"}
    messages = [
        ("user", "First?"),
        ("assistant", [signed, text("Yes.")]),
        ("user", "Second?"),
        ("assistant", [unsigned, text("No.")]),
    ]
    assert [message["content"] for message in rehydrated(messages)] == ["First?", "Yes.", "Second?", "No."]


def test_a_tight_budget_keeps_the_opening_and_the_end():
    middle = [(role, f"{role} turn {number}") for number in range(50) for role in ("user", "assistant")]
    fitted = rehydrated([("assistant", "Your report is ready."), *middle], 400)
    assert fitted[1]["content"].startswith("Your report is ready.")
    assert [message["content"] for message in fitted[-2:]] == ["user turn 49", "assistant turn 49"]


def test_an_assistant_only_conversation_is_one_turn_behind_the_opener():
    assert rehydrated(
        [("system", "Be kind."), ("assistant", "One."), ("user", " "), ("assistant", "Two.")]
    ) == [
        {"role": "user", "content": NEUTRAL_OPENER},
        {"role": "assistant", "content": "One.\n\nTwo."},
    ]


def test_a_huge_tool_result_does_not_push_out_the_question():
    messages = [
        ("user", "What is in the log?"),
        ("assistant", [call("t1")]),
        ("user", [result("t1", "x" * 9_999)]),
    ]
    fitted = rehydrated(messages, 1_000)
    assert fitted[0]["content"] == "What is in the log?"
    assert fitted[2]["content"][0]["content"].endswith("x…")


@pytest.mark.parametrize("first_role", ["user", "assistant"])
def test_a_budget_reads_only_the_ends_of_a_long_conversation_and_gives_the_same_list(
    store, monkeypatch, first_role
):
    said = [(first_role, "The opening line.")]
    for number in range(100):
        said += [("user", f"Check gauge {number}."), ("assistant", [call(f"t{number}")])]
        said += [("user", [result(f"t{number}")]), ("assistant", f"Gauge {number} " + "is fine, " * 20)]
    capture("s", "c", [Incoming(role, content) for role, content in said], lane="chat")
    conversation, read = Conversation.objects.get(), []
    expected = [rehydrated(said, budget) for budget in (200, 777, 2_000)]
    monkeypatch.setattr(
        rehydration, "clean_turn", lambda *message: read.append(message) or clean_turn(*message)
    )
    assert [rehydration.rehydrate(conversation, budget) for budget in (200, 777, 2_000)] == expected
    assert len(read) < 100
