import importlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from memory.models import Space
from memory.watch import baseline, journal, questions, switch
from tests.watch.pottery import FACTS, store_notes


@pytest.fixture
def space(store):
    store_notes(text for text, _, _ in FACTS)
    return Space.objects.get(name="s")


@pytest.fixture
def watch(space):
    questions.add(space, [questions.Wanted(ask, text=words) for _, ask, words in FACTS])
    return switch.watch_of(space)


@pytest.fixture
def armed(watch):
    assert journal.run(watch, by="test").packed == len(FACTS)
    baseline.accept(watch, by="test")
    return watch


@pytest.fixture
def cli(store):
    def run(command, *arguments):
        app = importlib.import_module(f"holdfast.cli.{command}").app
        return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)

    return run


@pytest.fixture
def receiver(store, options, monkeypatch):
    """A webhook on loopback. It answers with `statuses` in turn, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status = server.statuses.pop(0) if server.statuses else 200
            if status == 200:
                server.bodies.append(json.loads(body or "{}"))
                server.authorization = self.headers["Authorization"]
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.bodies, server.statuses = [], []
    server.events = lambda: [body["event"] for body in server.bodies]
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    options(webhook_url=f"http://127.0.0.1:{server.server_port}/hooks/quince-7731")
    yield server
    server.shutdown()
    server.server_close()
