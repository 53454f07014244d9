import json
import socket

import pytest

from holdfast_client import Holdfast
from holdfast_client.wrapping import recalls, turns
from holdfast_client.wrapping.backlog import backlog
from holdfast_client.wrapping.recent import Recent
from memory.predicates.admission import RECORDS_HEADER
from tests.agents.machine import Machine, unique
from tests.agents.relay import Relay
from tests.support.anthropic_standin import blocks_of


@pytest.fixture
def holdfast(server):
    return Holdfast(server.url, server.token, timeout=60)


@pytest.fixture(autouse=True)
def empty_backlog():
    """What one test left waiting must not reach the next one's server."""
    yield
    backlog.__init__()


@pytest.fixture
def restart(monkeypatch):
    """Makes the wrappers forget what a new process would not know."""

    def forget():
        monkeypatch.setattr(turns, "replies", Recent(10**6))
        monkeypatch.setattr(recalls, "latest", Recent(10**6))

    return forget


@pytest.fixture
def name():
    """The name of a space that no other test uses."""
    return unique("agents/space")


@pytest.fixture
def machine(tmp_path, server):
    return Machine(tmp_path, server.url, server.token)


@pytest.fixture
def relay(server):
    with Relay(server.url) as relay:
        yield relay


@pytest.fixture
def dead_url():
    """A port that this test holds and does not listen on."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture
def lanes(holdfast):
    def of(space):
        return {
            lane["lane"]: lane for lane in holdfast.request("GET", "lanes", params={"space": space})["lanes"]
        }

    return of


@pytest.fixture
def pins(holdfast, name):
    """Case 22: two pins that share no word with the prompt. Gives a check of all that a model was sent."""
    texts = ("Ana is severely allergic to peanuts", "Answer in short bullet points")
    for text in texts:
        holdfast.remember(name, text, pinned=True)

    def each_stands_once(sent):
        sent = sent if isinstance(sent, str) else json.dumps(sent)
        to_follow = sent.partition(RECORDS_HEADER)[0]
        return [(sent.count(text), to_follow.count(text)) for text in texts] == [(1, 1), (1, 1)]

    return each_stands_once


@pytest.fixture
def said(holdfast):
    """By conversation, the text of each stored message."""

    def of(space):
        found = {}
        for row in map(
            json.loads, b"".join(holdfast.download("export", params={"space": space})).splitlines()
        ):
            if row.get("type") == "message":
                blocks = blocks_of(row)
                text = " ".join(
                    block.get("text", f"<{block['type']}>") for block in blocks if block["type"] != "thinking"
                )
                found.setdefault(row["conversation"], []).append(text)
        return found

    return of


@pytest.fixture
def texts(holdfast):
    def of(space):
        holdfast.flush(space)
        return sorted(memory.text for memory in holdfast.memories(space))

    return of
