import asyncio
import copy
import json
from itertools import pairwise

import openai
import pydantic
import pytest

from holdfast_client import Holdfast
from holdfast_client.openai import with_memory
from tests.agents.openai_model import OpenAiModel
from tests.agents.test_wrapper import PORT, QUESTION, REPLY, SAID, user

PROBE = ("probe", {"port": 6543})


@pytest.fixture
def model():
    return OpenAiModel()


@pytest.fixture
def wrap(model, holdfast, name):
    def wrapped(client=None, **options):
        return with_memory(
            client or model.client(), **{"space": name, "server": holdfast, "deadline": 60} | options
        )

    return wrapped


def chat(client, messages):
    return client.chat.completions.create(model="small", messages=messages).choices[0].message


def chat_stream(client, messages):
    with client.chat.completions.stream(model="small", messages=messages) as stream:
        message = stream.get_final_completion().choices[0].message
    return openai.types.chat.ChatCompletionMessage(
        **message.model_dump(include={"role", "content", "tool_calls"})
    )


def chat_chunks(client, messages):
    return list(client.chat.completions.create(model="small", messages=messages, stream=True))


def chat_raw(client, messages):
    return client.chat.completions.with_raw_response.create(model="small", messages=messages).parse()


def chat_unread_body(client, messages):
    with client.with_streaming_response.chat.completions.create(model="small", messages=messages) as raw:
        return raw.parse().choices


def chat_with_options(client, messages):
    return chat(client.with_options(timeout=30).copy(max_retries=1), messages)


def respond(client, messages):
    return client.responses.create(model="small", input=messages).output


def respond_to_text(client, messages):
    return client.responses.create(model="small", input=messages[0]["content"]).output


def respond_stream(client, messages):
    with client.responses.stream(model="small", input=messages) as stream:
        return stream.get_final_response().output


def async_chat(client, messages):
    return asyncio.run(client.chat.completions.create(model="small", messages=messages))


def async_raw(client, messages):
    return asyncio.run(client.responses.with_raw_response.create(model="small", input=messages)).parse()


def async_chat_stream(client, messages):
    async def read():
        stream = await client.chat.completions.create(model="small", messages=messages, stream=True)
        return [chunk async for chunk in stream]

    return asyncio.run(read())


def async_respond_stream(client, messages):
    async def read():
        async with client.responses.stream(model="small", input=messages) as stream:
            return await stream.get_final_response()

    return asyncio.run(read())


@pytest.mark.parametrize(
    "send",
    [
        *(chat, chat_stream, chat_chunks, chat_raw, chat_unread_body, chat_with_options),
        *(respond, respond_to_text, respond_stream),
        *(async_chat, async_raw, async_chat_stream, async_respond_stream),
    ],
)
def test_a_turn_gets_memory_and_is_captured_without_it(model, wrap, holdfast, name, said, lanes, send):
    holdfast.remember(name, PORT)
    model.script.append(REPLY)
    messages = [user(QUESTION)]
    assert send(
        wrap(model.async_client() if "async" in send.__name__ else None, conversation="chat"), messages
    )
    assert PORT in model.seen[0][0]["content"]
    assert messages == [user(QUESTION)]
    assert said(name) == {"chat": [QUESTION, REPLY]}
    assert lanes(name)["openai"]["turns"] == 1


@pytest.mark.parametrize("send", [chat, chat_stream])
def test_each_chat_request_extends_the_last_through_a_tool_loop(
    model, wrap, holdfast, name, said, lanes, send
):
    holdfast.remember(name, PORT)
    model.script.extend([PROBE, REPLY])
    history = [{"role": "system", "content": "It is 9:00."}, user([{"type": "text", "text": QUESTION}])]
    history.append(send(wrap(), history))
    history.append({"role": "tool", "tool_call_id": history[-1].tool_calls[0].id, "content": "open"})
    history.append({"role": "assistant", "content": send(wrap(), history).content})
    history[0] = {"role": "system", "content": "It is 9:01."}
    send(wrap(), [*history, user(QUESTION)])
    assert all(later[1 : len(earlier)] == earlier[1:] for earlier, later in pairwise(model.seen))
    assert json.dumps(model.seen[-1]).count(PORT) == 1
    [(conversation, texts)] = said(name).items()
    assert texts == [QUESTION, "<tool_use>", "<tool_result>", REPLY, QUESTION, "Noted."]
    [call] = holdfast.messages(name, conversation, format="openai")[1]["tool_calls"]
    assert (call["function"]["name"], json.loads(call["function"]["arguments"])) == PROBE
    assert lanes(name)["openai"]["turns"] == 2


@pytest.mark.parametrize("kept", ["items", "text"])
def test_responses_with_the_callers_own_history_are_one_conversation(model, wrap, name, said, pins, kept):
    model.script.extend([PROBE, REPLY])
    history = [user([{"type": "input_text", "text": SAID}])]
    history += respond(wrap(), history)
    history.append({"type": "function_call_output", "call_id": history[-1].call_id, "output": "open"})
    response = wrap().responses.create(model="small", input=history)
    history += (
        response.output if kept == "items" else [{"role": "assistant", "content": response.output_text}]
    )
    respond(wrap(), [*history, user(QUESTION)])
    assert list(said(name).values()) == [[SAID, "<tool_use>", "<tool_result>", REPLY, QUESTION, "Noted."]]
    assert pins(model.seen[-1])


def test_case_64_responses_that_follow_one_another_are_one_whole_conversation(model, wrap, name, said, pins):
    previous = openai.omit
    for text in (SAID, "Go on.", "Go on."):
        previous = wrap().responses.create(model="small", input=text, previous_response_id=previous).id
    assert list(said(name).values()) == [[SAID, "Noted.", "Go on.", "Noted.", "Go on.", "Noted."]]
    assert pins(model.seen[-1])


def test_case_64_the_providers_conversation_names_ours_in_any_process(model, wrap, name, said, pins, restart):
    for _ in range(3):
        wrap().responses.create(model="small", input="Go on.", conversation="conv_1")
        restart()
    assert said(name) == {"conv_1": ["Go on.", "Noted."] * 3}
    assert pins(model.seen[-1])


def test_case_64_warming_the_cache_is_no_turn(wrap, name, lanes, holdfast):
    wrap().responses.create(model="small", input=SAID, prompt_cache_options={"prewarm": True})
    wrap().chat.completions.create(model="small", messages=[user(SAID)], max_tokens=0)
    assert lanes(name) == {}
    assert holdfast.request("GET", "spaces", params={"prefix": name})["items"] == []


def test_case_22_pins_reach_a_conversation_once_with_one_call_a_turn(model, wrap, relay, server, pins):
    client, history = wrap(server=Holdfast(relay.url, server.token)), []
    for text in ("Give me a recipe for pad thai", "And a dessert?"):
        history.append(user(text))
        history.append(chat(client, history))
        assert pins(model.seen[-1])
    assert relay.paths == ["/api/v1/recall", "/api/v1/capture"] * 2


def test_a_parsed_reply_is_captured_as_its_text(model, wrap, name, said):
    class Place(pydantic.BaseModel):
        city: str

    model.script.extend(['{"city": "Porto"}'] * 2)
    parsed = wrap(conversation="a").chat.completions.parse(
        model="small", messages=[user(SAID)], response_format=Place
    )
    assert parsed.choices[0].message.parsed.city == "Porto"
    assert wrap(conversation="b").responses.parse(model="small", input=SAID, text_format=Place).output_parsed
    assert said(name) == dict.fromkeys("ab", [SAID, '{"city": "Porto"}'])  # noqa: RUF024


def test_a_gateways_own_field_goes_to_the_model_and_does_not_cost_the_turn(model, wrap, name, said):
    messages = [user(SAID) | {"cache_control": {"type": "ephemeral"}}]
    chat(wrap(conversation="chat"), copy.deepcopy(messages))
    assert model.seen == [messages]
    assert said(name) == {"chat": [SAID, "Noted."]}


@pytest.mark.parametrize("max_retries", [0, 1])
def test_a_call_that_is_tried_again_has_its_memory_and_one_receipt(
    model, wrap, name, lanes, pins, max_retries
):
    model.script.append(503)
    client = wrap(model.client(max_retries=max_retries), conversation="chat")
    if not max_retries:
        with pytest.raises(openai.InternalServerError):
            chat(client, [user(QUESTION)])
    chat(client, [user(QUESTION)])
    assert [pins(seen) for seen in model.seen] == [True, True]
    assert lanes(name)["openai"]["turns"] == 1


@pytest.mark.parametrize("send", [chat_chunks, respond_stream])
def test_a_stream_that_breaks_off_is_not_captured(model, wrap, name, texts, send):
    model.breaks_off = True
    with pytest.raises(openai.APIError, match="Overloaded"):
        send(wrap(), [user(SAID)])
    assert texts(name) == []


def test_with_the_server_down_it_goes_on_says_so_and_delivers_later(
    wrap, relay, server, name, texts, lanes, caplog
):
    client = wrap(server=Holdfast(relay.url, server.token))
    relay.faults.append(b"")
    assert chat(client, [user(SAID)]).content == "Noted."
    assert "goes on without memory" in caplog.text
    assert texts(name) == []
    chat(client, [user("Thanks.")])
    assert SAID in texts(name)
    assert lanes(name)["openai"]["causes"]["unreachable"] == 1


def test_neither_the_shared_client_nor_an_earlier_space_gets_the_turn(model, wrap, holdfast, name, texts):
    holdfast.remember(name, PORT)
    shared = model.client()
    first = wrap(shared)
    chat(wrap(first, space=f"{name}-other"), [user(f"{QUESTION} {SAID}")])
    chat(shared, [user(f"{QUESTION} {SAID}")])
    assert PORT not in json.dumps(model.seen)
    assert texts(name) == [PORT]


def test_other_routes_pass_untouched(wrap, name, lanes):
    assert wrap().embeddings.create(model="small", input=SAID).data[0].embedding == [0.5]
    assert lanes(name) == {}


def test_an_azure_client_keeps_its_deployment(model, wrap, pins):
    azure = openai.AzureOpenAI(
        api_key="stand-in",
        api_version="1",
        azure_endpoint="https://azure.invalid",
        http_client=model.http_client(),
    )
    raw = wrap(azure).chat.completions.with_raw_response.create(model="small", messages=[user(SAID)])
    assert "/deployments/small/" in str(raw.url)
    assert pins(model.seen[0])
