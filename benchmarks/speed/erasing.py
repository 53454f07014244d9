"""Captures beside erasures and their purges, against `holdfast up` on the large store."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from benchmarks.speed import serving
from benchmarks.speed.corpus import Turn
from benchmarks.speed.figures import Figure, median, milliseconds, p99
from benchmarks.speed.over_http import WARMING_SECONDS
from benchmarks.speed.store import SPACE
from memory.db import sqlite_write_lock
from memory.models import Memory, Purge

ERASURES = 8
PAUSE_SECONDS = 0.02
QUIET_SECONDS = 15


def captures_beside_erasures(turns: Sequence[Turn]) -> Iterator[Figure]:
    current = Memory.objects.filter(space__name=SPACE, state="current").values_list("id", flat=True)
    doomed = [key for kind in ("note", "quote") for key in current.filter(kind=kind)[: ERASURES // 2]]
    calls: list[float] = []
    purges: list[float] = []

    def erase() -> None:
        api = serving.Client(server)
        for key in doomed:
            calls.append(milliseconds(api.call, "DELETE", f"memories/{key}?erase=true"))
            purges.append(milliseconds(_wait_for_purges))

    with serving.running() as server:
        time.sleep(WARMING_SECONDS)
        serving.Client(server).call("POST", "recall", space=SPACE, lane="bench", query="Is the index open?")
        quiet = _captures_during(lambda: time.sleep(QUIET_SECONDS), server, turns)
        erasing = _captures_during(erase, server, turns[len(quiet) :])
        if (verdict := _integrity()) != "ok":
            raise SystemExit(f"The database is damaged: {verdict}")
        rewriting = _captures_during(_rewrite, server, turns[::-1])
    beside = (
        f"median {median(erasing):.0f} ms and slowest {max(erasing):,.0f} ms of {len(erasing):,}. "
        f"With no erasure: p99 {p99(quiet):.0f} ms. Beside one VACUUM: slowest {max(rewriting):,.0f} ms"
    )
    yield Figure(
        "capture beside erasures, p99", f"{p99(erasing):.0f} ms", beside, "< 100 ms", p99(erasing) < 100
    )
    yield Figure(
        "an erasure's reply, and its purge", f"{median(calls):,.0f} ms, {median(purges) / 1000:.1f} s"
    )


def _captures_during(work: Callable[[], None], server: serving.Server, turns: Sequence[Turn]) -> list[float]:
    api, done, times = serving.Client(server), threading.Event(), list[float]()
    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        working.add_done_callback(lambda _: done.set())
        while not done.wait(PAUSE_SECONDS):
            # Many captures make the p99 telling. If each gave a quote, the embedder would take a whole core.
            said = turns[len(times) % len(turns)].text if len(times) % 10 == 0 else "Thanks!"
            message = {"role": "user", "content": said, "id": str(time.time_ns())}
            body = {"space": SPACE, "lane": "bench", "conversation": "live", "messages": [message]}
            times.append(milliseconds(lambda body=body: api.call("POST", "capture", **body)))
        working.result()
    return times


def _wait_for_purges() -> None:
    while Purge.objects.exists():
        time.sleep(0.1)


def _rewrite() -> None:
    with sqlite_write_lock("default"), connection.cursor() as cursor:
        cursor.execute("VACUUM")


def _integrity() -> str:
    database: sqlite3.Connection = connection.connection
    return str(database.execute("PRAGMA integrity_check").fetchone()[0])
