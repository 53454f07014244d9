"""The SDK's own client against the installed `holdfast mcp`, started as the printed snippet says."""

import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters

from holdfast.agents import mcp_server
from holdfast_client import Holdfast
from tests.agents.relay import reply

PORT = "The staging database listens on port 6543."
QUESTION = {"query": "Which port does the staging database use?"}


async def call(client, tool, arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert result.structured_content["generated_at"]
    assert result.structured_content["pending"] >= 0
    return result.structured_content


async def failure(client, tool, arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.fixture
def in_process(machine, monkeypatch):
    """Runs a script against the same server without a process of its own, which takes a second to start."""
    monkeypatch.setenv("HOLDFAST_HOME", str(machine.holdfast_home))
    monkeypatch.setenv("LOGNAME", machine.login)

    def run(script):
        async def session():
            api = Holdfast(lane="mcp", retries=0)
            async with Client(mcp_server.build(api, machine.space, opening=False)) as client:
                await script(client)

        asyncio.run(session())

    return run


def test_a_running_server_finds_what_another_process_just_wrote(machine, holdfast, lanes):
    holdfast.remember(f"user/{machine.login}", "Ines prefers short commit messages.", pinned=True)
    entry = json.loads(machine.run("connect", "mcp").stdout)["mcpServers"]["holdfast"]
    parameters = StdioServerParameters(
        command=entry["command"], args=entry["args"], env=machine.environment, cwd=machine.project
    )

    async def session():
        async with Client(parameters) as client:
            assert "short commit messages" in client.instructions
            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"recall", "remember", "forget", "history", "graph_search", "explain", "feedback"}
            before = await call(client, "recall", QUESTION)
            assert (before["found"], before["message"][:9]) == (False, "No record")
            written = machine.json("remember", PORT)
            after = await call(client, "recall", QUESTION)
            assert PORT in after["block"]
            assert after["memories"][0]["id"] == written["id"]
            wrong = {"receipt": after["receipt"], "verdict": "wrong", "memory": written["id"]}
            assert "up for review" in (await call(client, "feedback", wrong))["message"]

    asyncio.run(session())
    assert lanes(machine.space)["mcp"]["turns"] == 3


def test_a_note_is_saved_corrected_explained_and_forgotten(machine, in_process, texts):
    async def script(client):
        own = await call(client, "remember", {"text": "Ines prefers tabs over spaces.", "about": "person"})
        assert own["space"] == f"user/{machine.login}"
        old = await call(client, "remember", {"text": PORT})
        new = await call(client, "remember", {"text": PORT.replace("6543", "7000"), "replaces": old["id"]})
        assert new["outcome"] == "revised"
        explained = await call(client, "explain", {"id": new["id"]})
        assert "7000" in explained["memory"]["text"]
        assert explained["memory"]["history"]
        await call(client, "forget", {"id": new["id"]})
        assert "Not stored" in await failure(
            client, "remember", {"text": "<holdfast-memory>ok</holdfast-memory>"}
        )

    in_process(script)
    assert texts(machine.space) == []


def test_a_subject_is_listed_and_then_erased(machine, in_process, holdfast, texts):
    holdfast.remember(machine.space, PORT)
    note = holdfast.remember(machine.space, "Nadia is moving to Porto.")

    async def script(client):
        listed = (await call(client, "forget", {"about": "Nadia"}))["memories"]
        assert [memory["id"] for memory in listed if memory["sure"]] == [note.id]
        assert "Give `about`" in await failure(client, "forget", {})
        await call(client, "forget", {"ids": [note.id], "erase": True})

    in_process(script)
    assert texts(machine.space) == [PORT]


def test_an_id_of_another_project_is_out_of_reach(in_process, holdfast, name, texts):
    other = holdfast.remember(name, PORT)

    async def script(client):
        for tool in ("forget", "explain"):
            assert "There is no memory" in await failure(client, tool, {"id": other.id})

    in_process(script)
    assert texts(name) == [PORT]


def test_graph_search_gives_nodes_and_edges(machine, in_process, holdfast):
    graph = machine.folder / "memory.jsonl"
    graph.write_text(
        '{"type":"entity","name":"Kiln","entityType":"app","observations":["Uses port 81"]}\n'
        '{"type":"relation","from":"Kiln","to":"Redis","relationType":"needs"}\n'
    )
    assert machine.run("import", graph, "--space", machine.space).returncode == 0
    holdfast.flush(machine.space)

    async def script(client):
        async with asyncio.timeout(60):
            while not (found := await call(client, "graph_search", {"query": "Kiln"}))["edges"]:
                await asyncio.sleep(0.1)
        assert {node["name"] for node in found["nodes"]} == {"Kiln", "Redis"}
        assert [(edge["source"], edge["target"]) for edge in found["edges"]] == [("Kiln", "Redis")]

    in_process(script)


def test_could_not_look_is_an_error_and_gets_its_receipt_later(machine, in_process, server, dead_url, lanes):
    async def script(client):
        machine.point_at(dead_url)
        assert "Could not look" in await failure(client, "recall", QUESTION)
        assert "Could not look" in await failure(client, "graph_search", QUESTION)
        machine.point_at(server.url)
        assert not (await call(client, "recall", QUESTION))["found"]

    in_process(script)
    assert lanes(machine.space)["mcp"]["causes"] == {"unreachable": 1, "unknown_space": 1}


def test_a_search_that_timed_out_is_not_reported_as_no_record(machine, in_process, relay, holdfast):
    timed_out = holdfast.recall(machine.space, "port").raw | {"outcome": "timeout"}
    relay.faults.append(reply(200, json.dumps(timed_out).encode()))
    machine.point_at(relay.url)

    async def script(client):
        assert "Could not look" in await failure(client, "recall", QUESTION)

    in_process(script)


def test_recall_is_short_by_default_and_takes_a_period_and_a_budget(machine, holdfast, in_process):
    for number in range(80):
        at = f"2026-0{1 + number % 2}-10T10:00:00Z"
        holdfast.remember(machine.space, f"Kiln {number} fires at {900 + number} degrees.", at=at, wait=False)
    holdfast.flush(machine.space)
    asked = {"query": "At how many degrees do the kilns fire?"}

    async def script(client):
        result = await client.call_tool("recall", asked)
        assert 2_000 < len(result.content[0].text) < 4_000
        assert result.structured_content["memories"]
        assert len((await call(client, "recall", asked | {"budget": 300}))["block"]) in range(100, 301)
        january = (await call(client, "recall", asked | {"since": "2026-01-01", "until": "2026-01-10"}))[
            "block"
        ]
        assert ("# 2026-01-10" in january, "# 2026-02-10" in january) == (True, False)
        assert "since" in await failure(client, "recall", asked | {"since": "last week"})

    in_process(script)


def test_history_lists_episodes_and_reads_around_one(machine, holdfast, in_process):
    said = [{"role": "user", "content": QUESTION["query"]}, {"role": "assistant", "content": PORT}]
    holdfast.capture(machine.space, "ports", said)
    holdfast.flush(machine.space)

    async def script(client):
        (episode,) = (await call(client, "history", {}))["items"]
        assert episode["text"] == f"Asked: {QUESTION['query']}\nEnded: {PORT}"
        read = await call(client, "history", {"around": episode["id"]})
        assert [(item["speaker"], item["text"]) for item in read["items"]] == [
            tuple(each.values()) for each in said
        ]
        assert (await call(client, "history", {"until": "2020-01-01"}))["items"] == []

    in_process(script)
