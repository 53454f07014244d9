from dataclasses import replace

import pytest

from tests.support.anthropic_standin import MODEL, AnthropicStandIn
from tests.support.claude_standin import ClaudeStandIn


@pytest.fixture
def configure(settings):
    def change(**options):
        settings.HOLDFAST = replace(settings.HOLDFAST, **options)

    return change


@pytest.fixture(scope="session")
def standin_server():
    with AnthropicStandIn() as server:
        yield server


@pytest.fixture
def standin(standin_server, configure, monkeypatch):
    """The named model is the real SDK, talking to a loopback server."""
    standin_server.reset()
    for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, standin_server.environment()[name])
    configure(model=f"anthropic:{MODEL}")
    return standin_server


@pytest.fixture
def claude(tmp_path, configure, monkeypatch):
    """The named model is the CLI, and the only program on the PATH is its stand-in."""
    program = ClaudeStandIn(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(program.folder))
    configure(model="claude-cli")
    return program
