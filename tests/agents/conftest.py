import socket

import pytest

from holdfast_client import Holdfast
from tests.agents.machine import Machine, unique
from tests.agents.relay import Relay


@pytest.fixture
def holdfast(server):
    return Holdfast(server.url, server.token, timeout=60)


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
def texts(holdfast):
    def of(space):
        holdfast.flush(space)
        return sorted(memory.text for memory in holdfast.memories(space))

    return of
