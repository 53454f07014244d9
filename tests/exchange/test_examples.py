"""Runs the examples of the import and export pages as they are written, on a server of their own."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.agents.examples import examples
from tests.exchange.reading import FIXTURES, written, zipped
from tests.support.processes import HOLDFAST, Server


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """Its folder is also the user's home."""
    home = tmp_path_factory.mktemp("examples")
    path = f"{Path(HOLDFAST).parent}{os.pathsep}{os.environ['PATH']}"
    with Server(home, HOME=str(home), PATH=path, HOLDFAST_EMBEDDER="off") as running:
        running.post("remember", space="user/ada", lane="chat", text="The clay is from Devon", slot="clay")
        yield running


def run(server, script):
    done = subprocess.run(
        ["sh", "-ec", script], cwd=server.folder, env=server.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_import_examples_run(own_server):
    home = own_server.folder
    written(home, ".claude/projects/kiln/s.jsonl", (FIXTURES / "claude_code.jsonl").read_bytes())
    written(home, ".codex/sessions/rollout.jsonl", (FIXTURES / "codex.jsonl").read_bytes())
    chats = zipped({"conversations.json": (FIXTURES / "chatgpt.json").read_bytes()})
    written(home, "Downloads/chatgpt-export.zip", chats)
    shutil.copytree(FIXTURES / "markdown", home / ".openclaw/workspace")
    output = run(own_server, "".join(examples("docs/import.md", "sh")))
    assert [line.partition(";")[0] for line in output.splitlines() if line.endswith(" unreadable.")] == [
        "Would add 13 messages",
        "Added 13 messages",
        "Added 2 messages, 1 note",
        "Added 5 notes",
    ]


def test_the_mirror_examples_run(own_server):
    run(own_server, "".join(examples("docs/export.md", "sh", "Mirror a space as Markdown")))
    assert "Devon" in (own_server.folder / "memory/topics/general.md").read_text()
    assert "The gate code changes each spring" in own_server.texts("user/ada")
    assert "no longer updated" in own_server.run("mirror", "memory", "--stop").stdout


def test_the_backup_and_export_examples_run(own_server):
    def recall():
        return own_server.post("recall", space="user/ada", lane="chat", query="clay")["block"]

    backing_up, restoring = examples("docs/export.md", "sh", "Back up and restore")
    (exporting,) = examples("docs/export.md", "sh", "Export")
    run(own_server, backing_up)
    assert len(list((own_server.folder / "backups").glob("*.zip"))) == 2
    own_server.post("remember", space="user/ada", lane="chat", text="The clay is from Kent", slot="clay")
    assert "Kent" in recall()
    refused = own_server.run("restore", "backups/before-upgrade.zip", stdin=subprocess.DEVNULL)
    assert (refused.returncode, "--yes" in refused.stderr) == (1, True)
    run(own_server, restoring)
    assert ("Devon" in recall(), "Kent" in recall()) == (True, False)
    run(own_server, exporting)
    assert "The clay is from Devon" in own_server.texts("user/ada-copy")
    assert b"Devon" in gzip.decompress((own_server.folder / "everything.jsonl.gz").read_bytes())
