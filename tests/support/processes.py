"""Real Holdfast processes for tests."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

HOLDFAST = str(Path(sys.executable).with_name("holdfast"))
_OF_THE_TESTS = ("HOLDFAST_DATABASE_URL", "DJANGO_SETTINGS_MODULE")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=120, what=""):
    """The first true value of `condition`. The deadline only ends a hang: it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"never happened: {what or condition}"
        time.sleep(0.05)
    return value


class Http:
    """The API over a real socket. `call` gives the status and the JSON; `get` and `post` insist on 200."""

    def __init__(self, url, token=""):
        self.url, self.token = url, token

    def call(self, method, path, body=None, headers=None):
        request = urllib.request.Request(
            f"{self.url}/api/v1/{path}",
            data=None if body is None else json.dumps(body).encode(),
            method=method,
            headers={
                "Authorization": f"Bearer {self.token}",
                "Content-Type": "application/json",
                **(headers or {}),
            },
        )
        try:
            with OPENER.open(request, timeout=120) as reply:
                return reply.status, json.load(reply)
        except urllib.error.HTTPError as error:
            with error:
                return error.code, json.load(error)

    def get(self, path):
        return self._ok(*self.call("GET", path))

    def post(self, path, **body):
        return self._ok(*self.call("POST", path, body))

    def texts(self, space):
        found, page = [], {"next": ""}
        while page["next"] is not None:
            page = self.get(
                f"memories?space={space}&limit=1000" + (page["next"] and f"&cursor={page['next']}")
            )
            found += [item["text"] for item in page["items"]]
        return found

    def is_ready(self):
        try:
            with OPENER.open(f"{self.url}/readyz", timeout=10):
                return True
        except OSError:
            return False

    @staticmethod
    def _ok(status, body):
        assert status == 200, body
        return body


@asynccontextmanager
async def mcp_over_http(api, query, token=None, **options):
    """The SDK's own client, at a server's /mcp."""
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": f"Bearer {token or api.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
        Client(streamable_http_client(f"{api.url}/mcp?{query}", http_client=http), **options) as client,
    ):
        yield client


@cache
def migrated_home():
    """Empty databases, since migrating takes longer than most tests."""
    home = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_THE_TESTS}
    opening = "from holdfast.server.boot import open_store; open_store()"
    subprocess.run([sys.executable, "-c", opening], env=inherited | {"HOLDFAST_HOME": str(home)}, check=True)
    for path in home.iterdir():
        if ".sqlite3" not in path.name and path.is_file():
            path.unlink()
    return home


class Server(Http):
    """`holdfast up` on SQLite, in a home of its own. Use it in a `with`; `start` again after `stop` to restart."""

    def __init__(self, folder, *arguments, program=HOLDFAST, first_start=False, **variables):
        self.is_migrated = (
            not first_start and program == HOLDFAST and "HOLDFAST_DATABASE_URL" not in variables
        )
        self.folder, self.arguments, self.program = Path(folder), arguments, program
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home, self.log, self.port = self.folder / "home", self.folder / "server.log", free_port()
        inherited = {name: value for name, value in os.environ.items() if name not in _OF_THE_TESTS}
        self.environment = inherited | {"HOLDFAST_HOME": str(self.home)} | variables
        super().__init__(f"http://127.0.0.1:{self.port}")

    def start(self):
        if self.is_migrated and not self.home.exists():
            shutil.copytree(migrated_home(), self.home)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, "up", "--port", str(self.port), "--no-open", *self.arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        try:
            eventually(lambda: self.process.poll() is not None or self.is_ready(), 300, "the server's start")
            assert self.process.poll() is None, self.log.read_text()
        except BaseException:
            self.stop(signal.SIGKILL)
            raise
        self.token = (self.home / "token").read_text().strip()
        return self

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(60)

    def run(self, *arguments, **options):
        """A `holdfast` command in this server's environment."""
        defaults = {
            "env": self.environment,
            "cwd": self.folder,
            "capture_output": True,
            "text": True,
            "timeout": 300,
        }
        return subprocess.run([self.program, *arguments], **(defaults | options))

    def __enter__(self):
        return self.start()

    def __exit__(self, *details):
        self.stop()
