"""Runs the examples of the agents' pages as they are written."""

import re
import subprocess

import anthropic
import openai
import pytest

from tests.agents.examples import examples
from tests.agents.model import Model
from tests.agents.openai_model import OpenAiModel


def answered_by(model, construct):
    options = {"api_key": "stand-in", "http_client": model.http_client()}
    return lambda self, **given: construct(self, **given | options)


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
    ("page", "expected"),
    [
        ("docs/python.md", r"(?s)side door.*closed on Mondays"),
        ("docs/frameworks.md", r"^Noted.\nNoted.\n$"),
        ("client/README.md", "walnuts"),
    ],
)
def test_the_python_examples_run(server, monkeypatch, capsys, caplog, page, expected):
    monkeypatch.setenv("HOLDFAST_URL", server.url)
    monkeypatch.setenv("HOLDFAST_TOKEN", server.token)
    monkeypatch.setenv("OPENAI_API_KEY", "stand-in")
    for client, model in ((anthropic.Anthropic, Model()), (openai.OpenAI, OpenAiModel())):
        monkeypatch.setattr(client, "__init__", answered_by(model, client.__init__))
    exec("\n".join(examples(page, "python")), {})
    assert re.search(expected, capsys.readouterr().out)
    assert [record.message for record in caplog.records if record.name == "holdfast"] == []
