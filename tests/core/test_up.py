"""`holdfast up`, as a real process."""

import http.cookiejar
import os
import re
import signal
import socket
import stat
import urllib.request
from pathlib import Path

import psutil
import pytest

from tests.support.processes import Server, eventually


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_capture_becomes_recallable_without_a_flush(server):
    message = {"role": "user", "content": "The ladder is in the garage."}
    server.post("capture", space="up/auto", lane="chat", conversation="c", messages=[message])
    eventually(
        lambda: "garage" in server.post("recall", space="up/auto", lane="ide", query="ladder")["block"]
    )


def test_the_printed_link_signs_in_and_the_token_file_is_private(server):
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    )
    for printed in (server.log.read_text(), server.run("login-link").stdout):
        with browser.open(re.search(r"http\S+code=\S+", printed)[0]) as page:
            assert page.url == f"{server.url}/"
    assert stat.S_IMODE((server.home / "token").stat().st_mode) == 0o600


def test_a_taken_port_and_a_second_server_get_plain_messages(server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = server.run("up", "--no-open", "--port", str(port))
    assert (refused.returncode, refused.stderr) == (
        1,
        f"Port {port} is already in use. Choose another with --port.\n",
    )
    assert "already running" in server.run("up", "--no-open", "--port", "0").stderr


def test_tokens_and_settings_are_managed_from_the_command_line(server):
    secret = server.run("token", "--name", "reports", "--prefix", "up/limited", "--read-only").stdout.strip()
    as_limited = {"Authorization": f"Bearer {secret}"}
    assert [
        server.call("GET", f"memories?space=up/{name}", headers=as_limited)[0] for name in ("limited", "x")
    ] == [200, 403]
    [row] = [line for line in server.run("token", "list").stdout.splitlines() if "reports" in line]
    server.run("token", "revoke", row.split()[0])
    assert server.call("GET", "spaces", headers=as_limited)[0] == 401
    assert "2,048 bytes" in server.run("space", "--space", "up/small", "--ceiling", "2KB").stdout


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_no_process_is_left_behind(embedding_model, tmp_path, how):
    server = Server(tmp_path).start()
    children = eventually(lambda: psutil.Process(server.process.pid).children(recursive=True))
    assert server.stop(how) == (0 if how == signal.SIGINT else -how)
    eventually(lambda: all(map(is_gone, children)))
    assert "Traceback" not in server.log.read_text()


def test_without_the_model_it_says_why_runs_on_keywords_and_catches_up(embedding_model, tmp_path):
    models = tmp_path / "models"
    with Server(tmp_path, HOLDFAST_MODELS_DIR=str(models), HF_HUB_OFFLINE="1", first_start=True) as server:
        assert "keyword" in server.log.read_text()
        server.post("remember", space="s", lane="chat", text="The physician's surgery opens at nine")
        reply = server.post("recall", space="s", lane="chat", query="surgery")
        assert reply["block"] and not server.get(f"receipts/{reply['receipt']}")["semantic"]
        models.mkdir(exist_ok=True)
        for folder in Path(os.environ["HOLDFAST_MODELS_DIR"]).glob("Xenova*"):
            if (models / folder.name).exists():
                (models / folder.name).rename(tmp_path / "failed-download")
            (models / folder.name).symlink_to(folder)
        eventually(
            lambda: server.post("recall", space="s", lane="chat", query="when can I see a doctor?")["block"]
        )
