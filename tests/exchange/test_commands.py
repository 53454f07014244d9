"""The commands as real processes, against a running server."""

import json
import signal
import subprocess

from tests.exchange.reading import FIXTURES, written
from tests.support.processes import HOLDFAST, Server, eventually


def test_import_export_and_mirror(server, tmp_path):
    done = server.run("import", FIXTURES / "markdown", "--space", "exchange/notes")
    assert done.stdout.splitlines()[-1] == "Added 5 notes; 0 already there; 2 skipped; 0 unreadable.", (
        done.stderr
    )
    assert server.run("export", tmp_path / "notes.jsonl", "--space", "exchange/notes").returncode == 0
    copied = server.run("import", tmp_path / "notes.jsonl", "--space", "exchange/copy", "--json")
    assert json.loads(copied.stdout)["added"] == 5
    written(tmp_path / "mirror", "_inbox.md", "- The van is blue\n")
    mirrored = server.run("mirror", tmp_path / "mirror", "--space", "exchange/copy")
    assert "Mirrored 6 memories of exchange/copy" in mirrored.stdout, mirrored.stderr


def test_a_file_that_cannot_be_read_fails_the_command_and_the_rest_is_taken(server, tmp_path):
    picture = written(tmp_path, "photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    done = server.run("import", picture, FIXTURES / "notes.txt", "--space", "exchange/mixed")
    assert done.returncode == 1
    assert (
        f"Unreadable: {picture}:1: this is not a file of text" in done.stdout
        and "Added 3 notes" in done.stdout
    )


def test_an_interrupted_import_is_completed_by_running_it_again(server, tmp_path):
    # Tool output is stored and never embedded, which keeps the shared server free.
    result = [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]
    lines = (
        json.dumps({"type": "user", "uuid": f"u{n}", "message": {"content": result}}) for n in range(3000)
    )
    arguments = [
        "import",
        written(tmp_path, "long.jsonl", "\n".join(lines)),
        "--space",
        "exchange/long",
        "--json",
    ]
    with subprocess.Popen([HOLDFAST, *arguments], env=server.environment, stdout=subprocess.DEVNULL) as first:
        eventually(lambda: server.call("GET", "conversations/long/messages?space=exchange/long")[0] == 200)
        first.send_signal(signal.SIGKILL)
    second = json.loads(server.run(*arguments).stdout)
    assert second["repeated"] > 0 and second["added"] + second["repeated"] == 3000
    assert server.run("export", "--space", "exchange/long").stdout.count('"type": "message"') == 3000


def test_backup_and_restore_under_a_running_server(tmp_path, embedding_model):
    def recall():
        return running.post("recall", space="s", lane="chat", query="Where does the clay come from?")["block"]

    with Server(tmp_path) as running:
        running.post("remember", space="s", lane="chat", text="The clay comes from Devon", slot="clay")
        assert running.run("backup", "saved.zip").returncode == 0
        running.post("remember", space="s", lane="chat", text="The clay comes from Cornwall", slot="clay")
        refused = running.run("restore", "saved.zip", stdin=subprocess.DEVNULL)
        assert refused.returncode == 1 and "--yes" in refused.stderr and "Cornwall" in recall()
        assert running.run("restore", "saved.zip", "--yes").returncode == 0
        assert "Devon" in recall() and "Cornwall" not in recall()
