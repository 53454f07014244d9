"""Runs the examples of the agents' pages as they are written."""

import re
import subprocess

import anthropic
import pytest

from tests.agents.examples import examples
from tests.agents.model import Model


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("docs/coding-agents.md", r"additionalContext.*6543"),
        ("docs/mcp.md", r'"--space",\s+"team/kiln"'),
        ("docs/commands.md", r"(?s)Note: The staging database.*Retired memory \d+"),
    ],
)
def test_the_shell_examples_run(machine, page, expected):
    script = "".join(examples(page, "sh"))
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=machine.project,
        env=machine.environment,
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(expected, done.stdout)


@pytest.mark.parametrize(
    ("page", "expected"), [("docs/python.md", "side door"), ("client/README.md", "walnuts")]
)
def test_the_python_examples_run(server, monkeypatch, capsys, caplog, page, expected):
    monkeypatch.setenv("HOLDFAST_URL", server.url)
    monkeypatch.setenv("HOLDFAST_TOKEN", server.token)
    options = {"api_key": "stand-in", "http_client": Model().http_client()}
    construct = anthropic.Anthropic.__init__
    monkeypatch.setattr(
        anthropic.Anthropic, "__init__", lambda self, **given: construct(self, **options | given)
    )
    exec("\n".join(examples(page, "python")), {})
    assert expected in capsys.readouterr().out
    assert [record.message for record in caplog.records if record.name == "holdfast"] == []
