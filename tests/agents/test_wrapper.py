import asyncio
import copy
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import anthropic
import pytest

from holdfast_client import ApiError, Holdfast
from holdfast_client.anthropic import with_memory
from holdfast_client.wrapping import backlog, recalls, turns
from holdfast_client.wrapping.recent import ENTRY_BYTES, Recent
from tests.agents.model import Model, uncached

PORT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database use?"
SAID = "My sister Noor works as a vet in Porto."
REPLY = "Noor’s clinic in Porto would be a good place for the cat."
CALL = {"model": "claude-haiku-5-5", "max_tokens": 100}
TOOL_USE = {"type": "tool_use", "id": "t1", "name": "probe", "input": {"port": 6543}}


def user(content):
    return {"role": "user", "content": content}


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def wrap(model, holdfast, name):
    def wrapped(client=None, **options):
        return with_memory(
            client or model.client(), **{"space": name, "server": holdfast, "deadline": 60} | options
        )

    return wrapped


def by_create(client, messages):
    return client.messages.create(messages=messages, **CALL).content


def by_beta(client, messages):
    return client.beta.messages.create(messages=messages, **CALL).content


def by_stream(client, messages):
    with client.messages.stream(messages=messages, **CALL) as stream:
        return stream.get_final_message().content


def by_events(client, messages):
    return list(client.messages.create(messages=messages, stream=True, **CALL))


def by_async_create(client, messages):
    return asyncio.run(client.messages.create(messages=messages, **CALL)).content


def by_async_stream(client, messages):
    async def read():
        async with client.messages.stream(messages=messages, **CALL) as stream:
            return (await stream.get_final_message()).content

    return asyncio.run(read())


def go_on(client, history, content, send=by_create):
    history.append(user(content))
    history.append({"role": "assistant", "content": send(client, history)})


@pytest.mark.parametrize("send", [by_create, by_beta, by_stream, by_events, by_async_create, by_async_stream])
def test_a_turn_gets_memory_and_is_captured_without_it(model, wrap, holdfast, name, texts, lanes, send):
    holdfast.remember(name, PORT)
    model.script.append(REPLY)
    messages = [user(f"{QUESTION} We deploy to it on Fridays.")]
    before = copy.deepcopy(messages)
    client = wrap(model.async_client() if "async" in send.__name__ else model.client(), conversation="chat")
    assert send(client, messages)
    assert PORT in model.last_prompt()
    assert messages == before
    assert texts(name) == sorted([PORT, REPLY, messages[0]["content"]])
    assert PORT not in json.dumps(holdfast.messages(name, "chat"))
    assert lanes(name)["anthropic"]["turns"] == 1


@pytest.mark.parametrize("send", [by_create, by_stream])
def test_each_request_extends_the_last_through_a_tool_loop(model, wrap, holdfast, name, lanes, send):
    holdfast.remember(name, PORT)
    holdfast.remember(name, SAID)
    model.script.append([TOOL_USE])
    history = []
    go_on(wrap(), history, [{"type": "text", "text": QUESTION, "cache_control": {"type": "ephemeral"}}], send)
    assert "cache_control" in model.requests[0]["messages"][0]["content"][0]
    history[0] = user(QUESTION)  # The caller moves its cache mark on.
    go_on(wrap(), history, [{"type": "tool_result", "tool_use_id": "t1", "content": "open"}], send)
    go_on(wrap(), history, "What does my sister Noor do?", send)
    go_on(wrap(), history, QUESTION, send)
    sent = [uncached(request["messages"]) for request in model.requests]
    assert len(sent) == 4
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))
    assert (json.dumps(sent[-1]).count(PORT), json.dumps(sent[-1]).count(SAID)) == (1, 1)
    assert lanes(name)["anthropic"]["turns"] == 3


def test_two_conversations_that_begin_alike_each_keep_their_own_block(model, wrap, holdfast, name):
    first, second = [], []
    go_on(wrap(), first, QUESTION)
    holdfast.remember(name, PORT)
    go_on(wrap(), second, QUESTION)
    assert PORT in model.last_prompt()
    go_on(wrap(), first, SAID)
    go_on(wrap(), second, SAID)
    assert len(model.requests) == 4


def test_after_a_restart_it_goes_on_and_captures_nothing_twice(
    model, wrap, holdfast, name, texts, monkeypatch
):
    holdfast.remember(name, PORT)
    model.script.append(REPLY)
    history = []
    go_on(wrap(), history, QUESTION)
    monkeypatch.setattr(turns, "replies", Recent(10**6))
    go_on(wrap(), history, SAID)
    go_on(wrap(), history, "Thanks.")
    assert len(model.requests) == 4
    assert texts(name).count(REPLY) == texts(name).count(SAID) == 1


def test_thinking_from_before_the_wrapper_is_sent_untouched(model, wrap):
    history = []
    go_on(model.client(), history, SAID)
    go_on(wrap(), history, QUESTION)
    assert [block["type"] for block in model.requests[1]["messages"][1]["content"]] == ["thinking", "text"]


def test_the_sdks_retries_share_one_recall(model, wrap, holdfast, name, lanes):
    holdfast.remember(name, PORT)
    model.script.append(529)
    by_create(wrap(), [user(QUESTION)])
    assert model.requests[0] == model.requests[1]
    assert lanes(name)["anthropic"]["turns"] == 1


@pytest.mark.parametrize("earlier", [[], [SAID]])
def test_a_turn_that_is_tried_again_gets_its_memory_again(model, wrap, holdfast, name, earlier):
    holdfast.remember(name, PORT)
    client, history = wrap(model.client(max_retries=0), conversation="chat"), []
    for text in earlier:
        go_on(client, history, text)
    model.script.append(529)
    with pytest.raises(anthropic.APIStatusError):
        by_create(client, [*history, user(QUESTION)])
    by_create(client, [*history, user(QUESTION)])
    assert PORT in model.last_prompt()


def test_a_stream_that_breaks_off_is_not_captured(model, wrap, name, texts):
    model.breaks_off = True
    model.script.append(REPLY)
    with pytest.raises(anthropic.APIStatusError):
        by_stream(wrap(), [user(SAID)])
    assert texts(name) == []


def test_with_a_silent_server_it_goes_on_says_so_and_delivers_later(
    wrap, relay, server, name, texts, lanes, caplog
):
    relayed = Holdfast(relay.url, server.token)
    relay.faults.append("silence")
    history = []
    go_on(wrap(server=relayed, deadline=0.5), history, SAID)
    assert "goes on without memory" in caplog.text
    assert texts(name) == []
    go_on(wrap(server=relayed), history, "Thanks.")
    assert SAID in texts(name)
    assert lanes(name)["anthropic"]["causes"]["unreachable"] == 1


def test_wrapping_again_leaves_the_first_space_out(model, wrap, holdfast, name, texts):
    holdfast.remember(name, PORT)
    by_create(wrap(wrap(), space=f"{name}-other"), [user(f"{QUESTION} {SAID}")])
    assert PORT not in model.last_prompt()
    assert texts(name) == [PORT]


def test_counting_tokens_is_not_a_turn(wrap, name, lanes):
    wrap().messages.count_tokens(model=CALL["model"], messages=[user(QUESTION)])
    assert lanes(name) == {}


def test_case_22_pins_reach_a_conversation_once_with_one_call_a_turn(model, wrap, relay, server, pins):
    client, history = wrap(server=Holdfast(relay.url, server.token)), []
    go_on(client, history, "Give me a recipe for pad thai")
    assert pins(model.requests[0])
    go_on(client, history, "And a dessert?")
    assert pins(model.requests[1])
    assert relay.paths == ["/api/v1/recall", "/api/v1/capture"] * 2


@pytest.mark.parametrize("stream", [False, True])
def test_case_64_a_tool_runner_is_one_whole_conversation(model, wrap, name, said, lanes, pins, stream):
    @anthropic.beta_tool
    def probe(port: int) -> str:
        """Probes a port."""
        return "open"

    model.script.extend([[TOOL_USE], [TOOL_USE | {"id": "t2"}], REPLY])
    wrap().beta.messages.tool_runner(messages=[user(SAID)], tools=[probe], stream=stream, **CALL).until_done()
    assert [request["thread"]["type"] for request in model.requests] == ["create", "continue", "continue"]
    assert list(said(name).values()) == [[SAID, *["<tool_use>", "<tool_result>"] * 2, REPLY]]
    assert pins(model.requests[-1])
    assert lanes(name)["anthropic"]["turns"] == 1


@pytest.mark.parametrize("conversation", [None, "chat"])
def test_case_64_a_thread_keeps_an_exchange_that_is_repeated(model, wrap, name, said, pins, conversation):
    thread = wrap(conversation=conversation).beta.messages.thread(**CALL)
    for text in (SAID, "Go on.", "Go on."):
        thread.send(user(text))
    assert list(said(name).values()) == [[SAID, "Noted.", "Go on.", "Noted.", "Go on.", "Noted."]]
    assert pins(model.requests[-1])


def test_case_64_a_thread_that_is_lost_and_replayed_stays_one_conversation(
    model, wrap, name, said, lanes, pins
):
    thread = wrap().beta.messages.thread(**CALL)
    thread.send(user(SAID))
    thread.send(user("Go on."))
    model.threads.clear()
    thread.send(user(QUESTION))
    assert model.requests[-1]["thread"]["type"] == "create"
    assert list(said(name).values()) == [[SAID, "Noted.", "Go on.", "Noted.", QUESTION, "Noted."]]
    assert pins(model.requests[-1])
    assert lanes(name)["anthropic"]["turns"] == 3


def test_a_named_thread_goes_on_in_another_process_without_repeating_its_pins(
    model, wrap, name, said, pins, restart
):
    thread = wrap(conversation="chat").beta.messages.thread(**CALL)
    for _ in range(3):
        thread.send(user("Go on."))
        restart()
    assert said(name) == {"chat": ["Go on.", "Noted."] * 3}
    assert pins(model.requests[-1])


def test_case_64_warming_the_cache_is_no_turn_and_warms_what_will_be_sent(
    model, wrap, name, said, lanes, pins
):
    client, history = wrap(conversation="chat"), []
    go_on(client, history, SAID)
    client.messages.create(messages=[*history, user("warm up")], **CALL | {"max_tokens": 0})
    go_on(client, history, QUESTION)
    assert model.requests[1]["messages"][:2] == model.requests[2]["messages"][:2]
    assert said(name) == {"chat": [SAID, "Noted.", QUESTION, "Noted."]}
    assert pins(model.requests[-1])
    assert lanes(name)["anthropic"]["turns"] == 2


def test_what_another_process_was_given_is_given_again_here(model, wrap, holdfast, name, monkeypatch):
    holdfast.remember(name, PORT)
    history = []
    go_on(wrap(conversation="chat"), history, SAID)
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(turns, "replies", Recent(10**6))
        elsewhere.setattr(recalls, "latest", Recent(10**6))
        go_on(wrap(conversation="chat"), history, QUESTION)
    go_on(wrap(conversation="chat"), history, QUESTION)
    assert PORT in model.last_prompt()


def test_turns_do_not_queue_for_the_event_loops_threads(model, wrap, name, said):
    async def with_every_thread_taken():
        loop, release = asyncio.get_running_loop(), threading.Event()
        client = wrap(model.async_client())
        await client.messages.count_tokens(model=CALL["model"], messages=[user(SAID)])  # The SDK's own start.
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, release.wait)
        try:
            await asyncio.wait_for(client.messages.create(messages=[user(SAID)], **CALL), 60)
        finally:
            release.set()

    asyncio.run(with_every_thread_taken())
    assert list(said(name).values()) == [[SAID, "Noted."]]


def test_earlier_blocks_are_bounded_and_the_oldest_go_first():
    recent = Recent(most_bytes=3 * (ENTRY_BYTES + 100))
    for key in "abcad":
        if not recent.get(key):
            recent.put(key, key, 100)
    assert [recent.get(key) for key in "abcd"] == ["a", None, "c", "d"]


def test_the_backlog_is_bounded_and_says_what_it_drops(holdfast, caplog):
    waiting, sent = backlog.Backlog(), []
    for label in "abc":
        write = backlog.Write(
            holdfast, lambda api, label=label: sent.append(label), label, backlog.MOST_BYTES // 3
        )
        waiting.keep(write)
    waiting.send_the_rest()
    assert sent == ["b", "c"]
    assert "a is dropped" in caplog.text


def test_a_write_that_the_server_fails_on_holds_up_no_other(holdfast):
    def fail(api):
        raise ApiError(500, "error", "A fault.")

    waiting, sent = backlog.Backlog(), []
    waiting.send(backlog.Write(holdfast, fail, "the first"))
    waiting.send(backlog.Write(holdfast, sent.append, "the second"))
    assert len(sent) == 1
