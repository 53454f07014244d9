"""The embedded server: one web process, and one child for the jobs."""

import errno
import fcntl
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import uvicorn
from django.conf import settings
from django.db import connection

from holdfast.server import checks, secret_key, warm_up
from holdfast.server.boot import open_store
from holdfast.server.web.application import Application
from holdfast.server.web.serving import uvicorn_settings
from memory import credentials, leases, tracing
from memory.extraction import ledger
from memory.files import replacing
from memory.index import open_views
from memory.intake import inbox
from workers import machine
from workers.embedded import embedded_runner

SECONDS_TO_STOP = 3


def serve(port: int | None, *, demo: bool, open_browser: bool) -> None:
    home: Path = settings.HOLDFAST.home
    port = settings.HOLDFAST.port if port is None else port
    checks.require(checks.writable_home)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # nohup keeps its meaning.
            signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listener(port) as listener, _only_server(home):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        _prepare_store(home, address)
        for warning in checks.startup_warnings():
            print(warning, file=sys.stderr, flush=True)
        warm_up.load_code()
        warm_up.prepare_models(partial(print, file=sys.stderr, flush=True), progress=True)
        if demo:
            from memory.sample.load import load

            print(load().value, flush=True)
        open_views.open_largest()
        options = uvicorn_settings(seconds_to_stop=SECONDS_TO_STOP)
        server = uvicorn.Server(uvicorn.Config(Application(is_only_process=True), **options))
        warm_up.warm_up()
        machine.keep_local_copies_clean()
        listener.listen(server.config.backlog)
        with embedded_runner():
            link = sign_in_link()
            print(f"\nHoldfast is running at {address}. Ctrl-C stops it.", flush=True)
            print(f"  Sign in (once):  {link}\n  API token:       {home / 'token'}\n", flush=True)
            if open_browser and _has_screen():
                # A link of its own, so that the printed one still works.
                threading.Thread(target=webbrowser.open, args=(sign_in_link(),), daemon=True).start()
            with suppress(KeyboardInterrupt):
                server.run([listener])
        # A request may still be at work. Python's own exit would wait for its thread, or end it inside the
        # embedder, which aborts.
        tracing.send_what_is_left()
        os._exit(0)


def sign_in_link() -> str:
    """To the public address, or else to where the server last listened."""
    options = settings.HOLDFAST
    recorded = options.home / "url"
    local = recorded.read_text().strip() if recorded.exists() else f"http://127.0.0.1:{options.port}"
    return f"{(options.public_url or local).rstrip('/')}/signin/link?code={credentials.create_login_code()}"


@contextmanager
def _listener(port: int) -> Iterator[socket.socket]:
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(("127.0.0.1", port))
        except OSError as error:
            taken = error.errno == errno.EADDRINUSE
            cause = "is already in use" if taken else f"cannot be used ({error.strerror})"
            raise SystemExit(f"Port {port} {cause}. Choose another with --port.") from None
        yield listener


@contextmanager
def _only_server(home: Path) -> Iterator[None]:
    with open(home / "server.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SystemExit(
                f"Holdfast is already running on {home}. `holdfast login-link` signs you in."
            ) from None
        yield


def _prepare_store(home: Path, address: str) -> None:
    open_store()
    if connection.vendor == "sqlite":
        leases.release_all()
        inbox.release_all()
    secret_key.agree()
    ledger.note_start()
    token = home / "token"
    if not (
        token.exists() and credentials.grant_for(token.read_text(errors="replace").strip(), is_use=False)
    ):
        with replacing(token) as file:
            file.write(credentials.create_token("local", admin=True)[1].encode())
    with replacing(home / "url") as file:
        file.write(address.encode())


def _has_screen() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
