"""Capture takes messages as the real libraries write them, and rehydration gives them back."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
    message_to_dict,
)
from openai.types.chat import ChatCompletion
from openai.types.responses import Response, ResponseFunctionToolCall, ResponseOutputMessage

from memory.errors import Invalid
from memory.formats.message_shapes import read_messages, without_langchain_envelope
from memory.models import Message
from tests.agents.examples import examples
from tests.support import anthropic_standin, openai_standin

ASKED = "Where do we keep the spare pump?"
ANSWERED = "The spare pump is behind the potting shed."
ARGUMENTS = '{"part": "pump"}'
CALL = {"id": "call_1", "type": "function", "function": {"name": "find", "arguments": ARGUMENTS}}
CHAT = [
    {"role": "user", "content": ASKED},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": "shed, shelf 2"},
    {"role": "assistant", "content": ANSWERED},
]
RESPONSES = [
    {"role": "user", "content": ASKED},
    {"type": "function_call", "call_id": "call_1", "name": "find", "arguments": ARGUMENTS},
    {"type": "function_call_output", "call_id": "call_1", "output": "shed, shelf 2"},
    {"role": "assistant", "content": ANSWERED},
]
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def completion(content, **fields):
    return ChatCompletion.model_validate(
        openai_standin.says(content, prompt_tokens=1, **fields).body | {"usage": None}
    )


def output_message(text, id="msg_1"):
    part = {"type": "output_text", "text": text, "annotations": []}
    return ResponseOutputMessage(id=id, type="message", role="assistant", status="completed", content=[part])


def chat_objects():
    replies = [completion(None, tool_calls=[CALL]), completion(ANSWERED)]
    calling, answering = (reply.choices[0].message.model_dump() for reply in replies)
    return [{"role": "user", "content": [{"type": "text", "text": ASKED}]}, calling, CHAT[2], answering]


def whole_completions():
    return [
        CHAT[0],
        completion(None, tool_calls=[CALL]).model_dump(),
        CHAT[2],
        completion(ANSWERED).model_dump(),
    ]


def responses_items():
    return [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASKED}]},
        {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Look it up."}]},
        ResponseFunctionToolCall(**RESPONSES[1], id="fc_1").model_dump(),
        RESPONSES[2],
        {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"query": "pump"}},
        output_message(ANSWERED).model_dump(),
    ]


def whole_responses():
    outputs = [[ResponseFunctionToolCall(**RESPONSES[1])], [output_message(ANSWERED)]]
    calling, answering = (
        Response.model_construct(id="resp", object="response", output=output).model_dump()
        for output in outputs
    )
    return [RESPONSES[0], calling, RESPONSES[2], answering]


def langchain(dump):
    # As ChatAnthropic streams it: the call twice, and its arguments only in `tool_calls`.
    streamed = {"type": "tool_use", "id": "call_1", "name": "find", "input": {}, "partial_json": ARGUMENTS}
    calling = AIMessage([streamed], tool_calls=[{"id": "call_1", "name": "find", "args": {"part": "pump"}}])
    messages = [HumanMessage([ASKED]), calling, ToolMessage("shed, shelf 2", tool_call_id="call_1")]
    return lambda: [dump(message) for message in [*messages, AIMessageChunk(ANSWERED)]]


def rehydrated(api, format):
    return api.get(f"conversations/c/messages?space=s&format={format}")["messages"]


@pytest.mark.parametrize(
    "exchange",
    [chat_objects, whole_completions, responses_items, whole_responses]
    + [langchain(dump) for dump in (lambda message: message.model_dump(), message_to_dict, dumpd)],
)
def test_an_exchange_in_any_shape_is_stored_once_recalled_and_given_back_in_each(api, exchange):
    sent = exchange()
    assert api.capture(*sent) == {"accepted": len(sent), "repeated": 0}
    assert api.capture(*sent) == {"accepted": 0, "repeated": len(sent)}
    api.flush()
    assert ANSWERED in api.recall("where is the spare pump?")["block"]
    assert not any("shelf 2" in text or "Look it up" in text for text in api.texts())
    assert rehydrated(api, "openai") == CHAT
    assert rehydrated(api, "openai-responses") == RESPONSES
    for_anthropic = rehydrated(api, "anthropic")
    assert for_anthropic[1]["content"] == [
        {"type": "tool_use", "id": "call_1", "name": "find", "input": {"part": "pump"}}
    ]
    assert anthropic_standin.broken_message_rule([*for_anthropic, CHAT[0]]) is None


def test_a_part_of_type_input_text_is_recalled(api):
    api.capture({"role": "user", "content": [{"type": "input_text", "text": ANSWERED}]})
    api.flush()
    assert ANSWERED in api.recall("where is the spare pump?")["block"]


def test_a_rehydrated_conversation_that_is_sent_back_adds_only_the_new_turn(api):
    api.capture(*chat_objects())
    assert api.capture(*rehydrated(api, "openai"), "And the hose?") == {"accepted": 1, "repeated": 4}


def test_items_that_share_the_agents_sdks_placeholder_id_are_all_kept(api):
    for text in ("The gate is green.", "The fence is grey."):
        assert api.capture(output_message(text, id="__fake_id__").model_dump())["accepted"] == 1


def test_what_cannot_be_read_is_named_in_the_reply_and_the_words_beside_it_are_kept(api, caplog):
    parts = [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PICTURE}"}},
        {"type": "txt", "text": "The hose is in the cellar."},
        {"type": "text", "text": ANSWERED},
    ]
    reply = api.capture(
        {"role": "user", "content": parts},
        {"role": "assistant", "content": "Noted.", "afterword": "It leaks.", "empty": None},
        {"type": "hologram", "caption": "A pump"},
    )
    assert [tuple(each.values()) for each in reply["unread"]] == [
        ("messages.0.content.1", "unknown_type", "txt"),
        ("messages.1.afterword", "unknown_field", ""),
        ("messages.2", "unknown_type", "hologram"),
        ("messages.0.content.0", "attachment", "image"),
    ]
    assert "cannot be read (3)" in caplog.text and "cellar" not in caplog.text
    assert "cellar" in json.dumps(Message.objects.get(position=0).blocks)
    assert rehydrated(api, "openai")[0]["content"] == [parts[0], parts[2]]
    assert rehydrated(api, "anthropic")[0]["content"][0]["source"]["data"] == PICTURE


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ({"content": "Hello"}, "messages.0.role: is required"),
        ({"role": "user"}, "messages.0.content: must be text"),
        ({"role": "user", "content": None}, "messages.0.content: must be text"),
        ({"role": "assistant", "text": "Hello"}, "messages.0.content: must be text"),
        ({"role": "user", "content": "Hello", "time": "noon"}, "messages.0.time: unknown field"),
        ({"role": "user", "content": [{"type": "input_text"}]}, "messages.0.content.0.text"),
        ({"role": "assistant", "tool_calls": [{"id": "1"}]}, "messages.0.tool_calls.0: a tool call needs"),
        ({"object": "chat.completion", "choices": []}, "messages.0.choices.0.message"),
    ],
)
def test_what_is_no_message_is_refused_by_name(api, message, named):
    reply = api.call(
        "POST", "capture", {"space": "s", "lane": "chat", "conversation": "c", "messages": [message]}
    )
    assert reply.status_code == 422 and named in reply.json()["error"]["message"]
    assert not Message.objects.exists()


@pytest.mark.parametrize(
    "arguments", ['{"password": "tangerine-91-Moth"}', '{"password": "tangerine-91-Moth", ']
)
def test_a_credential_in_a_calls_arguments_is_not_stored(api, arguments):
    call = {**CALL, "function": {"name": "sign_in", "arguments": arguments}}
    api.capture({"role": "assistant", "content": None, "tool_calls": [call]})
    stored = json.dumps(Message.objects.get().blocks)
    assert "sign_in" in stored and "tangerine" not in stored


@pytest.mark.parametrize(
    ("fields", "block"),
    [
        ({"refusal": "I cannot."}, {"type": "text", "text": "I cannot."}),
        ({"audio": {"id": "a", "transcript": "Turn left."}}, {"type": "text", "text": "Turn left."}),
        ({"reasoning_content": "Hm."}, {"type": "thinking", "thinking": "Hm."}),
        (
            {"function_call": {"name": "find", "arguments": "{}"}},
            {"type": "tool_use", "id": "call_find", "name": "find", "input": {}},
        ),
        (
            {"tool_calls": [{"id": "1", "type": "custom", "custom": {"name": "sql", "input": "SELECT 1"}}]},
            {"type": "tool_use", "id": "1", "name": "sql", "input": {"input": "SELECT 1"}},
        ),
    ],
)
def test_what_a_reply_says_beside_an_empty_content_is_read(fields, block):
    [read] = read_messages({"role": "assistant", "content": None, **fields}, "message")
    assert (read.content, read.unread) == ([block], [])


KEYS = (
    "role type content text tool_calls function arguments name call_id output value data object choices audio"
)
WORDS = (
    "user assistant tool ai message function_call x_call x_output reasoning image_url non_standard response"
)
values = st.recursive(
    st.sampled_from([None, 1, True, "", "{", *WORDS.split()]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=10,
)


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=3), st.sampled_from(WORDS.split()))
def test_any_object_is_read_into_blocks_or_refused(fields, kind):
    try:
        messages = read_messages(without_langchain_envelope({"type": kind, **fields}), "message")
    except Invalid as refusal:
        assert refusal.field.startswith("message")
    else:
        blocks = [block for read in messages if not isinstance(read.content, str) for block in read.content]
        assert all(isinstance(block["type"], str) for block in blocks)


def test_the_manuals_example_runs_and_langchain_reads_what_comes_back(server, monkeypatch, capsys):
    monkeypatch.setenv("HOLDFAST_URL", server.url)
    monkeypatch.setenv("HOLDFAST_TOKEN", server.token)
    [example] = examples("docs/messages.md", "python")
    exec(example, {})
    assert capsys.readouterr().out == "4\n"
    listed = server.get("conversations/monday/messages?space=garden&format=openai")
    asked, calling, result, _ = convert_to_messages(listed["messages"])
    assert (asked.content, calling.tool_calls[0]["args"]) == ("Where is the spare pump?", {"part": "pump"})
    assert result.tool_call_id == calling.tool_calls[0]["id"]
