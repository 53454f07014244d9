"""The SDK's own client against /mcp of a real server."""

import asyncio
import json

import httpx2
import pytest

from tests.support.processes import mcp_over_http

PORT = "The staging database listens on port 6543."
QUESTION = {"query": "Which port does the staging database use?"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def token_for(server, prefix, **rights):
    return server.post("tokens", name="mcp", prefix=prefix, **rights)["token"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_each_caller_reaches_only_the_spaces_in_their_address_and_leaves_receipts(server, mode):
    ours, theirs, person = (f"http-{mode}/{name}" for name in ("ours", "theirs", "ines"))

    async def session():
        async with (
            mcp_over_http(server, f"space={ours}&person={person}&lane=zed", mode=mode) as one,
            mcp_over_http(server, f"space={theirs}", mode=mode) as other,
        ):
            assert len((await one.list_tools()).tools) == 7
            stored = (await one.call_tool("remember", {"text": PORT})).structured_content
            await one.call_tool("remember", {"text": "Ines writes in British English.", "about": "person"})
            found = await asyncio.gather(*(each.call_tool("recall", QUESTION) for each in (one, other) * 3))
            assert [PORT in each.structured_content["block"] for each in found] == [True, False] * 3
            assert (await other.call_tool("explain", {"id": stored["id"]})).is_error
            assert (await other.call_tool("remember", {"text": "I like tea.", "about": "person"})).is_error

    asyncio.run(session())
    assert server.texts(person) == ["Ines writes in British English."]
    assert [(lane["lane"], lane["turns"]) for lane in server.get(f"lanes?space={ours}")["lanes"]] == [
        ("zed", 3)
    ]


def test_no_client_is_invited_to_hold_a_call_open_for_changes(server):
    async def session():
        async with mcp_over_http(server, "space=http-listen") as client:
            assert not client.server_capabilities.tools.list_changed

    asyncio.run(session())


def test_a_tokens_rights_hold_in_the_tools(server):
    note = server.post("remember", space="http-rights", lane="chat", text=PORT)
    reader, keeper = (
        token_for(server, "http-rights", read_only=True),
        token_for(server, "http-rights", erase=False),
    )

    async def session():
        async with mcp_over_http(server, "space=http-rights", reader) as client:
            assert (await client.call_tool("recall", QUESTION)).structured_content["found"]
            assert (
                "refused"
                in (await client.call_tool("remember", {"text": "The van is blue."})).content[0].text
            )
        async with mcp_over_http(server, "space=http-rights", keeper) as client:
            assert (await client.call_tool("forget", {"id": note["id"], "erase": True})).is_error

    asyncio.run(session())
    assert server.texts("http-rights") == [PORT]


@pytest.mark.parametrize(
    ("query", "headers", "status", "said"),
    [
        ("space=http-door/a", {}, 200, "graph_search"),
        ("space=http-door/a", {"Origin": "http://localhost:6274"}, 200, "graph_search"),
        ("space=http-door/a", {"Origin": "https://elsewhere.example"}, 403, "Origin"),
        ("space=http-door/a", {"Origin": "null"}, 403, "Origin"),
        ("space=http-door/a", {"Host": "elsewhere.example"}, 421, "Host"),
        ("space=http-door/a", {"Authorization": "Bearer made-up"}, 401, "token"),
        ("space=beyond", {}, 403, "space"),
        ("space=http-door/a&person=beyond", {}, 403, "person"),
        ("", {}, 422, "?space=NAME"),
        ("spcae=http-door/a", {}, 422, "spcae"),
    ],
)
def test_the_door_checks_host_origin_token_and_space(server, query, headers, status, said):
    usual = {
        "Authorization": f"Bearer {token_for(server, 'http-door')}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    reply = httpx2.post(
        f"{server.url}/mcp?{query}",
        content=json.dumps(PING),
        headers=usual | headers,
        trust_env=False,
        timeout=120,
    )
    assert (reply.status_code, said in reply.text) == (status, True), reply.text
