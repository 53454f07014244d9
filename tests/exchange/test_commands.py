"""The commands as real processes, against a running server."""

import json
import re
import signal
import subprocess

from tests.exchange.reading import FIXTURES, written
from tests.support.processes import HOLDFAST, eventually


def test_a_file_that_cannot_be_read_fails_the_command_and_the_rest_is_taken(server, tmp_path):
    picture = written(tmp_path, "photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    done = server.run("import", picture, FIXTURES / "notes.txt", "--space", "exchange/mixed")
    assert done.returncode == 1
    assert f"Refused: {picture}: this is a PNG image" in done.stdout and "Added 3 notes" in done.stdout


def test_an_interrupted_import_is_completed_by_running_it_again(server, tmp_path):
    # Tool output is stored and never embedded, which keeps the shared server free.
    result = [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]
    lines = (
        json.dumps({"type": "user", "uuid": f"u{n}", "message": {"content": result}}) for n in range(1200)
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
    assert second["repeated"] > 0 and second["added"] + second["repeated"] == 1200
    assert server.run("export", "--space", "exchange/long").stdout.count('"type": "message"') == 1200


def test_an_import_reports_its_true_counts_and_is_undone_by_its_id(server, tmp_path):
    notes = written(tmp_path, "notes.md", "- The van is blue\n- the van is BLUE\n")
    printed = server.run("import", notes, "--space", "exchange/undone", "--wait", check=True).stdout
    assert "Added 1 note; 1 merged;" in printed
    run = re.search(r"holdfast import --undo (\w+)", printed)[1]
    assert f"{notes}: 2 notes in exchange/undone" in server.run("import", "--undo", run, check=True).stdout
    assert server.texts("exchange/undone") == []
    assert re.search(rf"{run} .*: undone", server.run("import", "--list").stdout)
