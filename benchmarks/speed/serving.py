"""`holdfast up` on the store that this process has open, and a plain HTTP client for it."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings

HOST = "127.0.0.1"
PATIENCE_SECONDS = 120


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    log: Path


class Client:
    """One connection, so each thread needs its own. The API goes by the token, pages by the cookie."""

    def __init__(self, server: Server, token: str = "") -> None:
        self._connection = http.client.HTTPConnection(HOST, server.port, timeout=PATIENCE_SECONDS)
        token = token or (settings.HOLDFAST.home / "token").read_text().strip()
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, method: str, path: str, **body: object) -> Any:
        return json.loads(
            self.request(method, f"/api/v1/{path}", json.dumps(body).encode() if body else None)
        )

    def request(self, method: str, path: str, body: bytes | None = None, status: int = 200) -> bytes:
        try:
            self._connection.request(method, path, body, self._headers)
            reply = self._connection.getresponse()
            content = reply.read()
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            raise Refused(f"{method} {path} got no reply: {error!r}") from error
        if reply.status != status:
            raise Refused(f"{method} {path} gave {reply.status}: {content[:200]!r}")
        for cookie in reply.headers.get_all("Set-Cookie", []):
            if cookie.startswith(settings.SESSION_COOKIE_NAME):
                self._headers["Cookie"] = cookie.partition(";")[0]
        return content


@contextmanager
def running(**variables: str) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "holdfast", "up", "--no-open", "--port", str(port)]
    log = settings.HOLDFAST.home / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=errors
        ) as process,
    ):
        try:
            while not _is_ready(port):
                if process.poll() is not None:
                    raise SystemExit(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.2)
            yield Server(port, process.pid, log)
        finally:
            process.terminate()


def _is_ready(port: int) -> bool:
    with suppress(OSError), closing(http.client.HTTPConnection(HOST, port, timeout=60)) as connection:
        connection.request("GET", "/readyz")
        return connection.getresponse().status == 200
    return False
