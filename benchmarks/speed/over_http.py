"""Recall and capture against `holdfast up`, quiet and under load."""

import http.client
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db.models import Max

from benchmarks.speed.corpus import Turn
from benchmarks.speed.figures import Figure, median, milliseconds, p99
from benchmarks.speed.searching import float32_scan
from benchmarks.speed.store import SPACE
from memory.intake.capture import Incoming, capture
from memory.models.memories import Memory
from memory.models.vectors import Snapshot

QUIET_RECALLS = 500
CHANGES = 40
CAPTURES = 200
LOAD_SECONDS = 30
IMPORTED = 3000
ERASE_EVERY_SECONDS = 3


class Api:
    def __init__(self, port: int) -> None:
        self.port = port
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        token = (settings.HOLDFAST.home / "token").read_text().strip()
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, method: str, path: str, **body: object) -> Any:
        self._connection.request(
            method, f"/api/v1/{path}", json.dumps(body).encode() if body else None, self._headers
        )
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise SystemExit(f"{method} {path} gave {reply.status}: {content[:300]!r}")
        return json.loads(content or b"null")

    def recall(self, query: str) -> None:
        reply = self.call("POST", "recall", space=SPACE, lane="bench", query=query)
        if reply["outcome"] not in ("packed", "below_floor") or reply["notices"]:
            raise SystemExit(f"The recall was not a whole one: {reply['outcome']} {reply['notices']}")

    def capture(self, turn: Turn, number: int) -> None:
        message = {"role": "user", "name": turn.speaker, "content": turn.text, "id": str(number)}
        self.call("POST", "capture", space=SPACE, lane="bench", conversation="live", messages=[message])


def measure(queries: Sequence[str], turns: Sequence[Turn]) -> Iterator[Figure]:
    scan = float32_scan()
    with _server() as api:
        for query in queries[-50:]:
            api.recall(query)
        quiet = [milliseconds(api.recall, query) for query in queries[:QUIET_RECALLS]]
        usual = median(quiet)
        beside = f"a float32 scan of 140,000 vectors: {scan:.1f} ms"
        what = "`live` recall over HTTP, packed and receipted"
        yield Figure(what, f"{usual:.1f} ms", beside, "≤ 2 x the scan", usual <= 2 * scan)
        yield _tail("its p99", quiet, "")
        yield from _after_changes(api, queries)
        yield _captures(api, turns)
        yield _under_load(api, queries, turns)


def _tail(what: str, times: Sequence[float], note: str) -> Figure:
    beside = f"median {median(times):.1f} ms of {len(times):,} recalls{note}"
    return Figure(what, f"{p99(times):.1f} ms", beside, "≤ 4 x the median", p99(times) <= 4 * median(times))


def _after_changes(api: Api, queries: Sequence[str]) -> Iterator[Figure]:
    times: dict[str, list[float]] = {"write": [], "delete": [], "none": []}
    for number, query in enumerate(queries[:CHANGES]):
        stored = api.call(
            "POST", "remember", space=SPACE, lane="bench", text=f"Crate {number} is on shelf {number}"
        )
        times["write"].append(milliseconds(api.recall, query))
        api.call("DELETE", f"memories/{stored['id']}")
        times["delete"].append(milliseconds(api.recall, query))
        times["none"].append(milliseconds(api.recall, query))
    usual = median(times["none"])
    for change in ("write", "delete"):
        first = median(times[change])
        beside = f"with no change: {usual:.1f} ms"
        yield Figure(
            f"first recall after a {change}", f"{first:.1f} ms", beside, "within 5 ms", first <= usual + 5
        )


def _captures(api: Api, turns: Sequence[Turn]) -> Figure:
    with (settings.HOLDFAST.home / "fsync-probe").open("wb", buffering=0) as file:
        sync = median(
            [milliseconds(lambda: (file.write(bytes(4096)), os.fsync(file.fileno()))) for _ in range(50)]
        )
    ours = median([milliseconds(api.capture, turn, number) for number, turn in enumerate(turns[:CAPTURES])])
    api.call("POST", "flush", space=SPACE, wait=True)
    beside = f"one fsync: {sync:.1f} ms"
    return Figure(
        "capture over HTTP, durable", f"{ours:.1f} ms", beside, "≤ 5 ms + one fsync", ours <= 5 + sync
    )


def _under_load(api: Api, queries: Sequence[str], turns: Sequence[Turn]) -> Figure:
    for start in range(0, IMPORTED, 100):
        messages = [Incoming("user", turn.text, name=turn.speaker) for turn in turns[start : start + 100]]
        capture(SPACE, f"import-{start}", messages, lane="import", writer="import", bulk=True)
    memories, snapshot = Memory.objects.count(), _last_snapshot()
    doomed = list(
        Memory.objects.filter(space__name=SPACE, kind="note", state="current").values_list("id")[:100]
    )
    stop, times = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(_write_and_erase, Api(api.port), turns, [id_ for (id_,) in doomed], stop)
        deadline = time.monotonic() + LOAD_SECONDS
        try:
            for query in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.cycle(queries)):
                times.append(milliseconds(api.recall, query))
        finally:
            stop.set()
    note = (
        f", during {Memory.objects.count() - memories:,} promotions, {writer.result()} erasures "
        f"and {_last_snapshot() - snapshot} snapshot swaps"
    )
    return _tail("its p99 under load", times, note)


def _write_and_erase(api: Api, turns: Sequence[Turn], doomed: list[int], stop: threading.Event) -> int:
    erased = number = 0
    while not stop.wait(0.2):
        api.capture(turns[-number - 1], CAPTURES + number)
        if number % (5 * ERASE_EVERY_SECONDS) == 0:
            api.call("DELETE", f"memories/{doomed[erased]}?erase=true")
            erased += 1
        number += 1
    return erased


def _last_snapshot() -> int:
    return int(Snapshot.objects.aggregate(last=Max("id"))["last"])


@contextmanager
def _server() -> Iterator[Api]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-c",
        "from holdfast.cli import main; main()",
        "up",
        "--no-open",
        "--port",
        str(port),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(port):
                if server.poll() is not None:
                    raise SystemExit("The server did not start.")
                time.sleep(0.2)
            yield Api(port)
        finally:
            server.send_signal(signal.SIGTERM)


def _is_ready(port: int) -> bool:
    with suppress(OSError):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", "/readyz")
        return connection.getresponse().status == 200
    return False
