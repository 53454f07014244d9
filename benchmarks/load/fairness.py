"""The same two callers on a quiet server, and then beside a noisy neighbour, under a cap on memory."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count, cycle
from multiprocessing import get_context
from typing import Any

import psutil

from benchmarks.load import neighbour
from benchmarks.load.traffic import megabytes
from benchmarks.speed import serving
from benchmarks.speed.corpus import Turn
from benchmarks.speed.figures import median, milliseconds, p99
from benchmarks.speed.serving import Client
from benchmarks.speed.store import SPACE
from memory.credentials import create_token
from tests.support.anthropic_standin import Answer, AnthropicStandIn, plausible

# For each process, and inherited by those that it starts. It counts threads' stacks and mapped snapshots too.
MEMORY_CAP = 2**30
BETWEEN_RECALLS = 0.05
MOST_TIMES_SLOWER = 3
RECALLABLE_SECONDS = 3


@dataclass
class Phase:
    recalls: list[float] = field(default_factory=list)
    # Seconds from a capture until a recall gives it.
    until_recallable: list[float] = field(default_factory=list)
    resident: list[float] = field(default_factory=list)


def run(seconds: float, turns: Sequence[Turn], queries: Sequence[str]) -> tuple[list[str], bool]:
    """The report, and whether the others were served as they should be."""
    texts, over = [turn.text for turn in turns], threading.Event()
    token = create_token("neighbour", neighbour.PREFIX, admin=True)[1]

    def model(request: Any) -> Any:
        if neighbour.POISON in json.dumps(request):
            return Answer(500, {"type": "error", "error": {"type": "api_error", "message": "Internal error"}})
        over.wait(seconds * ("van is blue" in json.dumps(request)))
        return plausible(request)

    with (
        AnthropicStandIn() as standin,
        serving.running(**standin.environment(), HOLDFAST_QUIET_SECONDS="3600") as server,
        ProcessPoolExecutor(1, get_context("spawn")) as elsewhere,
    ):
        standin.default = model
        slot = neighbour.furnish(Client(server), texts)
        while Client(server).call("GET", f"status?space={neighbour.PREFIX}/history")["space"]["pending"]:
            time.sleep(1)
        web = psutil.Process(server.pid)
        for process in (web, *web.children()):
            process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        asked, numbers = cycle(queries), count()
        _phase(server, asked, numbers, _for(seconds / 4))
        quiet = _phase(server, asked, numbers, _for(seconds))
        noise = elsewhere.submit(neighbour.make_noise, server, token, seconds, texts, slot)
        noisy = _phase(server, asked, numbers, noise.done)
        over.set()
        done, log = noise.result(), server.log.read_text().splitlines()
    lines = [
        "| | recalls | median, ms | p99, ms | capture to recall, s (slowest) | resident MB (peak) |",
        "|---" * 6 + "|",
    ]
    lines += [_row("quiet", quiet), _row("beside the neighbour", noisy), ""]
    lines += [f"{times} x {what}" for what, times in done.items()] + log
    ratio = p99(noisy.recalls) / p99(quiet.recalls)
    is_fair = ratio <= MOST_TIMES_SLOWER and max(noisy.until_recallable) <= RECALLABLE_SECONDS and not log
    return [
        *lines,
        f"The p99 is {ratio:.1f} times its quiet value.",
        "Passed." if is_fair else "Failed.",
    ], is_fair


def _for(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def _phase(
    server: serving.Server, asked: Iterator[str], numbers: Iterator[int], is_over: Callable[[], bool]
) -> Phase:
    phase, web = Phase(), psutil.Process(server.pid)

    def recalling(api: Client) -> None:
        while not is_over():
            body = {"space": SPACE, "lane": "other", "query": next(asked)}
            phase.recalls.append(
                milliseconds(api.request, "POST", "/api/v1/recall", json.dumps(body).encode())
            )
            time.sleep(BETWEEN_RECALLS)

    def capturing(api: Client) -> None:
        where = {"space": "other", "lane": "other"}
        while not is_over():
            crate, started = f"crate_{next(numbers)}x", time.monotonic()
            said = [{"role": "user", "content": f"I put {crate} on the top shelf."}]
            api.call("POST", "capture", **where, conversation=crate, messages=said)
            while crate not in api.call("POST", "recall", **where, query=f"Where is {crate}?")["block"]:
                time.sleep(0.2)
            phase.until_recallable.append(time.monotonic() - started)
            phase.resident.append(megabytes([web, *web.children(recursive=True)]))
            time.sleep(1)

    with ThreadPoolExecutor() as pool:
        for work in [pool.submit(caller, Client(server)) for caller in (recalling, capturing)]:
            work.result()
    return phase


def _row(name: str, phase: Phase) -> str:
    waits = f"{median(phase.until_recallable):.1f} ({max(phase.until_recallable):.1f})"
    times = f"{len(phase.recalls):,} | {median(phase.recalls):.0f} | {p99(phase.recalls):.0f}"
    return f"| {name} | {times} | {waits} | {median(phase.resident):.0f} ({max(phase.resident):.0f}) |"
