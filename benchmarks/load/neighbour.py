"""A caller who does everything that could stall the others, all at once. It runs in a process of its own."""

import json
import socket
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

from benchmarks.speed.serving import HOST, Client, Server

PREFIX = "noisy"
POISON = "This message breaks the model's server."
PAUSE_SECONDS = 2
FLUSHES = 16
IDLE_CONNECTIONS = 510
STALLED_BODIES = 20
VERSIONS = 1000
HISTORY = 5000


def furnish(api: Client, texts: Sequence[str]) -> int:
    """What it will erase and read back. Returns the id of the slot's last version."""
    api.call("PATCH", f"spaces/{PREFIX}/history", quotes=False)
    api.call("PATCH", f"spaces/{PREFIX}/small", daily_ceiling=1000)
    turns = [
        {"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts[:HISTORY])
    ]
    api.request("POST", "/api/v1/capture", _capture("history", turns))
    for version in range(VERSIONS):
        note = api.call(
            "POST", "remember", space=f"{PREFIX}/slot", lane=PREFIX, text=f"Port {version}", slot="port"
        )
    return int(note["id"])


def make_noise(server: Server, token: str, seconds: float, texts: Sequence[str], slot: int) -> Counter[str]:
    """How often it did what. Each reply must have the status that the manual gives."""
    deadline, done = time.monotonic() + seconds, Counter[str]()
    prose = " ".join(texts)
    long, huge = (prose * 3)[:2_000_000], (prose.encode("ascii", "ignore").decode() * 45)[:30_000_000]
    refused = {
        "a million empty messages": _capture("empty", [{}] * 1_000_000),
        "a message of 30 million characters": _capture("huge", [{"role": "user", "content": huge}]),
    }
    query = json.dumps({"space": f"{PREFIX}/slot", "lane": PREFIX, "query": huge}).encode()

    def again_and_again(what: str, act: Callable[[Client], object], pause: float = PAUSE_SECONDS) -> None:
        api = Client(server, token)
        while time.monotonic() < deadline:
            act(api)
            done[what] += 1
            time.sleep(min(pause, max(deadline - time.monotonic(), 0)))

    def sending(path: str, body: bytes, status: int) -> Callable[[Client], object]:
        return lambda api: api.request("POST", f"/api/v1/{path}", body, status)

    numbers = count()

    def tool_result(api: Client) -> None:
        block = {
            "type": "tool_result",
            "tool_use_id": f"t{(number := next(numbers))}",
            "content": long[:1_000_000],
        }
        body = _capture("small", [{"role": "user", "content": [block]}])
        api.request("POST", "/api/v1/capture", body, 200 if number < 8 else 403)

    history = f"/api/v1/conversations/c/messages?space={PREFIX}/history&budget=8000"
    acts: list[tuple[str, Callable[[Client], object], float]] = [
        *((what, sending("capture", body, 413), PAUSE_SECONDS) for what, body in refused.items()),
        ("a query of 30 MB", sending("recall", query, 200), PAUSE_SECONDS),
        ("a legal message of 2 million", sending("capture", _capture("long", [_user(long)]), 200), seconds),
        ("a tool result of 1 MB under a small ceiling", tool_result, PAUSE_SECONDS),
        ("reading back a long history", lambda api: api.request("GET", history), PAUSE_SECONDS),
        ("erasing a slot", lambda api: api.call("DELETE", f"memories/{slot}?erase=true"), seconds),
    ]
    with ExitStack() as held, ThreadPoolExecutor(len(acts)) as pool:
        _hold_connections(server, token, seconds, held)
        for work in [pool.submit(again_and_again, *act) for act in acts]:
            work.result()
    return done


def _hold_connections(server: Server, token: str, seconds: float, held: ExitStack) -> None:
    def begin(path: str, body: bytes, length: int, secret: str) -> socket.socket:
        connection = held.enter_context(socket.create_connection((HOST, server.port)))
        head = f"POST /api/v1/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
        connection.sendall(f"{head}Authorization: Bearer {secret}\r\n\r\n".encode() + body)
        return connection

    api = Client(server, token)
    for name, text in (("poison", POISON), ("slow", "The van is blue.")):
        api.request("POST", "/api/v1/capture", _capture(name, [_user(text)]))
        api.call("POST", "flush", space=f"{PREFIX}/{name}")
    waiting = json.dumps({"space": f"{PREFIX}/slow", "wait": True, "timeout": seconds}).encode()
    for leaving in [begin("flush", waiting, len(waiting), token) for _ in range(FLUSHES)][::4]:
        leaving.close()
    for _ in range(IDLE_CONNECTIONS):
        held.enter_context(socket.create_connection((HOST, server.port)))
    for _ in range(STALLED_BODIES):
        begin("capture", bytes(29_000_000), 30_000_000, "none")


def _user(text: str) -> dict[str, str]:
    return {"role": "user", "content": text}


def _capture(name: str, messages: Sequence[object]) -> bytes:
    body = {"space": f"{PREFIX}/{name}", "lane": PREFIX, "conversation": "c", "messages": messages}
    return json.dumps(body).encode()
