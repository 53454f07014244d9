"""Runs the users against a real server, and watches its memory and its log."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks.load import users
from benchmarks.speed import serving
from benchmarks.speed.corpus import Turn
from benchmarks.speed.serving import Client
from benchmarks.speed.store import SPACE
from memory.models import InboxEntry

AGENTS = 6
SAMPLES = 120
BOTH = "both, shared pages counted once"


@dataclass(frozen=True)
class Outcome:
    seconds: float
    tally: users.Tally
    # Resident megabytes at even steps, for each process by name.
    memory: dict[str, list[float]]
    log: list[str]
    # Of the messages that were acknowledged, how many a flush has dealt with.
    promoted: int


def run(seconds: float, turns: Sequence[Turn], queries: Sequence[str]) -> Outcome:
    tally, stop = users.Tally(), threading.Event()
    with serving.running() as server:
        everyone = [users.agent(Client(server), tally, seed, turns, queries) for seed in range(AGENTS)]
        everyone += [
            users.curator(Client(server), tally, turns),
            users.operator(Client(server), tally, queries),
        ]
        with ThreadPoolExecutor(len(everyone)) as pool:
            working = [pool.submit(_keep_going, user, stop) for user in everyone]
            try:
                memory = _watch_memory(psutil.Process(server.pid), seconds)
            finally:
                stop.set()
        for user in working:
            user.result()
        Client(server).call("POST", "flush", space=SPACE, wait=True)
        log = server.log.read_text().splitlines()
    done = InboxEntry.objects.filter(lane=users.LANE, message__isnull=False, done_at__isnull=False)
    return Outcome(seconds, tally, memory, log, done.count())


def _keep_going(user: users.User, stop: threading.Event) -> None:
    while not stop.wait(next(user)):
        pass


def _watch_memory(web: psutil.Process, seconds: float) -> dict[str, list[float]]:
    memory: dict[str, list[float]] = {"web": [], "jobs": [], BOTH: []}
    for _ in range(SAMPLES):
        time.sleep(seconds / SAMPLES)
        memory["web"].append(megabytes([web]))
        memory["jobs"].append(megabytes(jobs := web.children(recursive=True)))
        memory[BOTH].append(megabytes([web, *jobs], shared_once=True))
    return memory


def megabytes(processes: list[psutil.Process], *, shared_once: bool = False) -> float:
    """`shared_once` splits each page between the processes that map it, as only Linux can."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # A layout's process may have just ended.
            total += process.memory_full_info().pss if shared_once else process.memory_info().rss
    return total / 1e6
