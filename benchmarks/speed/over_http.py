"""Recall and capture against `holdfast up`, quiet and under load."""

import itertools
import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from django.conf import settings
from django.db.models import Max
from more_itertools import sliced

from benchmarks.speed import serving
from benchmarks.speed.corpus import Turn
from benchmarks.speed.figures import RUNS, Figure, median, milliseconds, p99
from benchmarks.speed.searching import float32_scan
from benchmarks.speed.store import SPACE
from memory.intake.capture import Incoming, capture
from memory.models import Memory, Snapshot

# The job runner takes a few seconds to start, on a core of its own.
WARMING_SECONDS = 5
QUIET_RECALLS = 1000
CROWD = 16
CROWD_SECONDS = 3
# A queue must last for this long before the server has started its second process.
SECOND_PROCESS_SECONDS = 15
CHANGES = 60
CAPTURES = 200
LOAD_SECONDS = 30
IMPORTED = 3000
ERASE_EVERY_SECONDS = 5


class Caller(serving.Client):
    beside_an_import = False

    def recall(self, query: str, conversation: str | None = None) -> None:
        reply = self.call("POST", "recall", space=SPACE, lane="bench", query=query, conversation=conversation)
        # Beside an import, what it has just brought is found by its words alone.
        notices = [
            each for each in reply["notices"] if not (self.beside_an_import and "keywords only until" in each)
        ]
        if reply["outcome"] not in ("packed", "below_floor", "already_given") or notices:
            raise SystemExit(f"The recall was not a whole one: {reply['outcome']} {reply['notices']}")

    def capture(self, turn: Turn, number: int) -> None:
        message = {"role": "user", "name": turn.speaker, "content": turn.text, "id": str(number)}
        self.call("POST", "capture", space=SPACE, lane="bench", conversation="live", messages=[message])

    def flush(self) -> None:
        self.call("POST", "flush", space=SPACE, wait=True, timeout=ERASE_EVERY_SECONDS)


def measure(queries: Sequence[str], turns: Sequence[Turn]) -> Iterator[Figure]:
    with serving.running() as server:
        api = Caller(server)
        _recalls_for(WARMING_SECONDS, api, queries[QUIET_RECALLS:])
        scans, rounds = [], []
        for asked in sliced(queries[:QUIET_RECALLS], QUIET_RECALLS // RUNS):
            scans.append(float32_scan())
            time.sleep(0.5)  # BLAS's threads spin for a while.
            rounds.append([milliseconds(api.recall, query) for query in asked])
        quiet = [each for times in rounds for each in times]
        ratio = median([median(times) / scan for times, scan in zip(rounds, scans, strict=True)])
        beside = f"a float32 scan of 140,000 vectors: {median(scans):.1f} ms (ratio {ratio:.2f})"
        what = "`live` recall over HTTP, packed and receipted"
        yield Figure(what, f"{median(quiet):.1f} ms", beside, "≤ 1.3 x the scan", ratio <= 1.3)
        yield _tail("its p99", quiet)
        yield _many_clients(server, queries)
        talking = [
            milliseconds(api.recall, query, f"talk-{n // 20}") for n, query in enumerate(queries[:200])
        ]
        yield Figure("the same within conversations of 20 turns", f"{median(talking):.1f} ms")
        yield from _after_changes(api, queries)
        yield _captures(api, turns)
        yield _under_load(server, queries, turns)


def _recalls_for(seconds: float, api: Caller, queries: Sequence[str]) -> list[float]:
    deadline = time.monotonic() + seconds
    asked = itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.cycle(queries))
    return [milliseconds(api.recall, query) for query in asked]


def _many_clients(server: serving.Server, queries: Sequence[str]) -> Figure:
    def a_second(clients: int, seconds: float = CROWD_SECONDS) -> float:
        def ask(number: int) -> int:
            return len(_recalls_for(seconds, Caller(server), queries[number::clients]))

        started = time.monotonic()
        with ThreadPoolExecutor(clients) as pool:
            return sum(pool.map(ask, range(clients))) / (time.monotonic() - started)

    a_second(CROWD, SECOND_PROCESS_SECONDS)
    alone, together = zip(*((a_second(1), a_second(CROWD)) for _ in range(RUNS)), strict=True)
    ratio = median([many / one for one, many in zip(alone, together, strict=True)])
    beside = f"one client: {median(alone):.0f} (ratio {ratio:.2f})"
    return Figure(
        f"recalls a second, {CROWD} clients", f"{median(together):.0f}", beside, "≥ 1.6 x", ratio >= 1.6
    )


def _tail(what: str, times: Sequence[float], note: str = "") -> Figure:
    beside = f"median {median(times):.1f} ms and slowest {max(times):.0f} ms of {len(times):,}{note}"
    return Figure(what, f"{p99(times):.1f} ms", beside, "≤ 4 x the median", p99(times) <= 4 * median(times))


def _after_changes(api: Caller, queries: Sequence[str]) -> Iterator[Figure]:
    times: dict[str, list[float]] = {"write": [], "delete": [], "none": []}
    for number in range(CHANGES):
        # Each query is asked once in each state, but never twice running, which would find warm caches.
        none, write, delete = (queries[(number + shift * CHANGES // 3) % CHANGES] for shift in range(3))
        times["none"].append(milliseconds(api.recall, none))
        text = f"Crate {number} is on shelf {number}"
        stored = api.call("POST", "remember", space=SPACE, lane="bench", text=text)
        times["write"].append(milliseconds(api.recall, write))
        api.call("DELETE", f"memories/{stored['id']}")
        times["delete"].append(milliseconds(api.recall, delete))
    usual = median(times["none"])
    for change in ("write", "delete"):
        first = median(times[change])
        beside = f"with no change: {usual:.1f} ms"
        yield Figure(
            f"first recall after a {change}", f"{first:.1f} ms", beside, "within 5 ms", first <= usual + 5
        )


def _captures(api: Caller, turns: Sequence[Turn]) -> Figure:
    with (settings.HOLDFAST.home / "fsync-probe").open("wb", buffering=0) as file:
        sync = median([milliseconds(_append_durably, file) for _ in range(50)])
    ours = median([milliseconds(api.capture, turn, number) for number, turn in enumerate(turns[:CAPTURES])])
    api.flush()
    beside = f"one fsync: {sync:.1f} ms"
    return Figure(
        "capture over HTTP, durable", f"{ours:.1f} ms", beside, "≤ 5 ms + one fsync", ours <= 5 + sync
    )


def _append_durably(file: BinaryIO) -> None:
    file.write(bytes(4096))
    os.fsync(file.fileno())


def _under_load(server: serving.Server, queries: Sequence[str], turns: Sequence[Turn]) -> Figure:
    for start in range(0, IMPORTED, 100):
        messages = [Incoming("user", turn.text, name=turn.speaker) for turn in turns[start : start + 100]]
        capture(SPACE, f"import-{start}", messages, lane="import", writer="import", bulk=True)
    memories, snapshot = Memory.objects.count(), _last_snapshot()
    notes = Memory.objects.filter(space__name=SPACE, kind="note", state="current")
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        capturing = pool.submit(_keep_capturing, Caller(server), turns, stop)
        erasing = pool.submit(_keep_erasing, Caller(server), [note.id for note in notes[:100]], stop)
        try:
            asking = Caller(server)
            asking.beside_an_import = True
            times = _recalls_for(LOAD_SECONDS, asking, queries)
        finally:
            stop.set()
        promoted, swaps = Memory.objects.count() - memories, _last_snapshot() - snapshot
    note = f", during {capturing.result()} captures, {promoted:,} promotions, "
    note += f"{erasing.result()} erasures and {swaps} snapshot swaps"
    return _tail("recall over HTTP under load, p99", times, note)


def _keep_capturing(api: Caller, turns: Sequence[Turn], stop: threading.Event) -> int:
    captured = 0
    while not stop.wait(0.2):
        captured += 1
        api.capture(turns[-captured], CAPTURES + captured)
    return captured


def _keep_erasing(api: Caller, doomed: list[int], stop: threading.Event) -> int:
    """Each erasure is followed by a flush that waits."""
    erased = 0
    while not stop.is_set():
        due = time.monotonic() + ERASE_EVERY_SECONDS
        api.call("DELETE", f"memories/{doomed[erased]}?erase=true")
        erased += 1
        api.flush()
        stop.wait(due - time.monotonic())
    return erased


def _last_snapshot() -> int:
    return int(Snapshot.objects.aggregate(last=Max("id"))["last"])
