"""The middleware in real agents, which talk to the stand-in through `langchain-openai`."""

import asyncio
import json
from dataclasses import dataclass
from itertools import pairwise

import httpx2
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelRetryMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from holdfast_client import Holdfast
from holdfast_client.langchain import MemoryMiddleware
from tests.agents.openai_model import OpenAiModel
from tests.agents.test_wrapper import PORT, QUESTION, REPLY, SAID, user

PROBE = ("probe", {"port": 6543})
THREAD = {"configurable": {"thread_id": "chat"}}


def probe(port: int) -> str:
    """Probes a port."""
    return "open"


@pytest.fixture
def model():
    return OpenAiModel()


@pytest.fixture
def agent(model, holdfast, name):
    def build(space=name, server=holdfast, before=(), **options):
        clients = {
            "http_client": model.http_client(),
            "http_async_client": model.http_client(httpx2.AsyncClient),
        }
        chat = ChatOpenAI(model="small", api_key="stand-in", max_retries=0, **clients)
        memory = MemoryMiddleware(space, server=server, deadline=60)
        return create_agent(
            chat, [probe], middleware=[*before, memory], **{"checkpointer": InMemorySaver()} | options
        )

    return build


def invoke(agent, text):
    return agent.invoke({"messages": [user(text)]}, THREAD)


def ainvoke(agent, text):
    return asyncio.run(agent.ainvoke({"messages": [user(text)]}, THREAD))


def stream(agent, text):
    return list(agent.stream({"messages": [user(text)]}, THREAD, stream_mode="messages"))


@pytest.mark.parametrize("run", [invoke, ainvoke, stream])
def test_an_agent_gets_memory_through_a_tool_loop_and_is_captured_without_it(
    model, agent, holdfast, name, said, lanes, run
):
    holdfast.remember(name, PORT)
    model.script.extend([PROBE, REPLY])
    built = agent(system_prompt="You look after databases.")
    outputs = [run(built, QUESTION), run(built, "Go on."), run(built, "Go on.")]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(model.seen))
    assert json.dumps(model.seen[-1]).count(PORT) == 1
    assert PORT not in str(outputs)
    assert said(name) == {"chat": [QUESTION, "<tool_use>", "<tool_result>", REPLY, *["Go on.", "Noted."] * 2]}
    assert lanes(name)["langchain"]["turns"] == 3


def test_case_22_pins_reach_a_thread_once_whichever_process_serves_it(
    model, agent, relay, server, pins, restart
):
    built = agent(server=Holdfast(relay.url, server.token))
    for text in ("Give me a recipe for pad thai", "And a dessert?", "And a drink?"):
        invoke(built, text)
        assert pins(model.seen[-1])
        restart()
    assert [path.rpartition("/")[2] for path in relay.paths] == ["reset", *["recall", "capture"] * 3]


def test_without_a_checkpointer_the_conversation_is_known_by_its_history(model, agent, name, said, pins):
    built = agent(checkpointer=None)
    built.invoke({"messages": [user(SAID)]})
    built.invoke({"messages": [user(SAID), {"role": "assistant", "content": "Noted."}, user(QUESTION)]})
    assert list(said(name).values()) == [[SAID, "Noted.", QUESTION, "Noted."]]
    assert pins(model.seen[-1])


def test_one_agent_serves_each_user_from_their_own_space(model, agent, holdfast, name, said):
    @dataclass
    class Context:
        user: str

    holdfast.remember(f"{name}/ana", PORT)
    built = agent(lambda runtime: f"{name}/{runtime.context.user}", context_schema=Context, checkpointer=None)
    for who in ("ana", "bo"):
        built.invoke({"messages": [user(QUESTION)]}, context=Context(who))
        assert list(said(f"{name}/{who}").values()) == [[QUESTION, "Noted."]]
    assert [PORT in json.dumps(seen) for seen in model.seen] == [True, False]


def test_a_run_that_waits_for_a_person_resumes_with_its_block(model, agent, name, said, lanes, pins, restart):
    model.script.extend([PROBE, REPLY])
    built = agent(before=[HumanInTheLoopMiddleware({"probe": True})])
    assert invoke(built, SAID)["__interrupt__"]
    restart()
    built.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert pins(model.seen[-1])
    assert said(name) == {"chat": [SAID, "<tool_use>", "<tool_result>", REPLY]}
    assert lanes(name)["langchain"]["turns"] == 1


def test_a_model_call_that_is_retried_keeps_its_memory(model, agent, name, lanes, pins):
    model.script.append(503)
    invoke(agent(before=[ModelRetryMiddleware(initial_delay=0, jitter=False)]), SAID)
    assert [pins(seen) for seen in model.seen] == [True, True]
    assert lanes(name)["langchain"]["turns"] == 1


def test_a_structured_reply_is_returned_and_the_next_turn_goes_on_from_it(model, agent, name, said, pins):
    @dataclass
    class Place:
        city: str

    model.script.extend([("Place", {"city": "Porto"})] * 2)
    built = agent(response_format=ToolStrategy(Place))
    assert invoke(built, SAID)["structured_response"] == Place("Porto")
    invoke(built, QUESTION)
    assert said(name) == {
        "chat": [SAID, "<tool_use>", "<tool_result>", QUESTION, "<tool_use>", "<tool_result>"]
    }
    assert pins(model.seen[-1])


def test_an_agent_that_is_a_node_of_a_larger_graph_has_memory(model, agent, name, said, pins):
    graph = StateGraph(MessagesState).add_node("agent", agent(checkpointer=None)).add_edge(START, "agent")
    compiled = graph.compile(checkpointer=InMemorySaver())
    invoke(compiled, SAID)
    invoke(compiled, QUESTION)
    assert said(name) == {"chat": [SAID, "Noted.", QUESTION, "Noted."]}
    assert pins(model.seen[-1])


def test_with_the_server_down_it_goes_on_says_so_and_delivers_later(
    model, agent, relay, server, name, said, lanes, pins, caplog
):
    built = agent(server=Holdfast(relay.url, server.token))
    relay.faults.append(b"")
    assert invoke(built, SAID)["messages"][-1].content == "Noted."
    assert "goes on without memory" in caplog.text
    invoke(built, QUESTION)
    assert pins(model.seen[-1])
    assert said(name) == {"chat": [SAID, "Noted.", QUESTION, "Noted."]}
    assert lanes(name)["langchain"]["causes"]["unreachable"] == 1
