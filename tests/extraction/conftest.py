from datetime import UTC, datetime, timedelta

import pytest

from memory.credentials import create_token
from tests.support import openai_standin
from tests.support.anthropic_standin import MODEL, AnthropicStandIn
from tests.support.claude_standin import ClaudeStandIn


@pytest.fixture(scope="session")
def standin_server():
    with AnthropicStandIn() as server:
        yield server


@pytest.fixture
def standin(standin_server, options, monkeypatch):
    """The named model is the real SDK, talking to a loopback server."""
    standin_server.reset()
    for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, standin_server.environment()[name])
    options(model=f"anthropic:{MODEL}")
    return standin_server


@pytest.fixture
def openai(options, monkeypatch):
    """Likewise for the `openai` SDK."""
    with openai_standin.OpenAiStandIn() as server:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
            monkeypatch.setenv(name, server.environment()[name])
        options(model=server.environment()["HOLDFAST_MODEL"])
        yield server


@pytest.fixture
def claude(tmp_path, options, monkeypatch):
    """The named model is the CLI, and the only program on the PATH is its stand-in."""
    program = ClaudeStandIn(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(program.folder))
    options(model="claude-cli")
    return program


class Clock:
    """Django's clock, which a test can move. It keeps ticking."""

    shift = timedelta(0)

    def forward(self, **span):
        self.shift += timedelta(**span)

    def set(self, moment):
        self.shift = datetime.fromisoformat(moment) - datetime.now(UTC)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + clock.shift

    monkeypatch.setattr("django.utils.timezone.datetime", Shifted)
    return clock


@pytest.fixture
def get(store, client):
    """A GET on the API, with a token that may be limited to a prefix."""

    def request(path, prefix="", **query):
        headers = {"Authorization": f"Bearer {create_token('test', prefix)[1]}"}
        return client.get(f"/api/v1/{path}", query, headers=headers)

    return request
