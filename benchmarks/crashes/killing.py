"""One trial, in a process whose environment names an empty store: write, kill, let it settle, audit."""

import random
import signal
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import psutil
from django.db import connection

from benchmarks.crashes import audit
from benchmarks.crashes.boundaries import Tripwires
from benchmarks.crashes.trial import Plan, Report
from benchmarks.crashes.victims import Launcher
from benchmarks.crashes.writers import MIRRORED_SPACE, Journal, Writer
from memory import credentials, spaces
from memory.db import writing
from memory.exchange import mirror
from memory.extraction import ledger
from memory.models import Purge
from tests.support.processes import Http, free_port

WRITERS = 3
MEAN_LIFETIME = 0.3
# Of the random kills. With no process left, SQLite has to recover from its WAL.
SHARE_THAT_TAKES_ALL = 0.15
MOST_PURGES_OWED = 4
# These only end a hang.
SECONDS_TO_SWEEP = 900
SECONDS_TO_SETTLE = 300


@dataclass(frozen=True)
class Victim:
    process: BaseProcess
    start: Callable[[], BaseProcess]
    # In seconds of its own CPU time, so that it gets as far on a busy machine as on an idle one.
    lifetime: float

    def is_due(self) -> bool:
        used = psutil.Process(self.process.pid).cpu_times()
        return bool(used.user + used.system >= self.lifetime)


class Victims:
    """Kills each process at a random moment, and starts it again as soon as it is dead."""

    def __init__(self, starts: list[Callable[[], BaseProcess]], seed: int) -> None:
        self._random = random.Random(seed)
        self._running = [self._started(start) for start in starts]
        self.killed = self.at_random = 0
        self.findings: list[audit.Finding] = []

    def tend(self, seconds: float, *, kill: bool) -> None:
        wait([victim.process.sentinel for victim in self._running], seconds)
        alive = [victim for victim in self._running if victim.process.is_alive()]
        if kill and (due := [victim for victim in alive if victim.is_due()]):
            doomed = alive if self._random.random() < SHARE_THAT_TAKES_ALL else due
            _end(doomed)
            self.at_random += len(doomed)
        for place, victim in enumerate(self._running):
            process = victim.process
            status = process.exitcode  # Once: it may die between two looks.
            if status == -signal.SIGKILL:
                self.killed += 1
            elif status is not None:
                self.findings.append(("process", f"one ended by itself, with status {status}"))
            else:
                continue
            process.close()
            self._running[place] = self._started(victim.start)

    def stop(self) -> None:
        _end(self._running)

    def _started(self, start: Callable[[], BaseProcess]) -> Victim:
        return Victim(start(), start, self._random.expovariate(1 / MEAN_LIFETIME))


def _end(victims: list[Victim]) -> None:
    for victim in victims:
        victim.process.kill()
    for victim in victims:
        victim.process.join()


def run(plan: Plan) -> Report:
    started, port = time.monotonic(), free_port()
    api = Http(f"http://127.0.0.1:{port}", furnish(plan))
    shared = get_context("fork")
    tripwires = Tripwires(plan.folder / "tripped", shared.RawValue("i", 1), plan.only_essential)
    tripwires.folder.mkdir()
    launcher = Launcher(tripwires, plan.log)
    # Two workers compete on PostgreSQL, as in a deployment.
    workers = [launcher.worker] * (1 if connection.vendor == "sqlite" else 2)
    victims = Victims([partial(launcher.server, port), *workers], plan.seed)
    journals_in, journals_out = shared.Pipe(duplex=False)
    launcher.fork(partial(_write, plan, api, tripwires, journals_out))
    journals_out.close()
    try:
        findings = _kill(plan, victims, tripwires)
        tripwires.sweep.value = 0
        findings += _settle(victims, lambda: [] if journals_in.poll() else ["a writer's request"])
        journals: list[Journal] = journals_in.recv() if journals_in.poll() else []
        findings += _settle(victims, audit.still_owed)
    finally:
        victims.stop()
    writes = [write for journal in journals for write in journal.writes]
    findings += victims.findings
    findings += [("reply", complaint) for journal in journals for complaint in journal.complaints]
    findings += audit.audit(writes, plan.files)
    tripped = tripwires.tripped()
    return Report(
        kills=Counter(boundary.area for boundary in tripped) + Counter(random=victims.killed - len(tripped)),
        boundaries=set(tripped),
        writes=Counter(write.fate.value for write in writes),
        resent=sum(journal.resent for journal in journals),
        findings=findings or audit.overlooked_plants(writes),
        seconds=time.monotonic() - started,
    )


def furnish(plan: Plan) -> str:
    ledger.note_start()
    with writing():
        spaces.lock_for_write(MIRRORED_SPACE)
    mirror.register(plan.files / "mirror", MIRRORED_SPACE, scheduled=True, git=False)
    return credentials.create_token("writers")[1]


def _write(plan: Plan, api: Http, tripwires: Tripwires, journals: Connection) -> None:
    drop_box = plan.files / "mirror" / "_inbox.md"
    writers = [Writer(plan.seed, number, api, drop_box, purges_keep_up) for number in range(WRITERS)]
    with ThreadPoolExecutor(WRITERS) as pool:
        journals.send(list(pool.map(lambda writer: writer.run(lambda: tripwires.sweep.value > 0), writers)))


def purges_keep_up() -> bool:
    """A purge that is killed starts again, so a long queue of them would make each of its kills slow."""
    with closing(connection):
        return Purge.objects.count() < MOST_PURGES_OWED


def _kill(plan: Plan, victims: Victims, tripwires: Tripwires) -> list[audit.Finding]:
    """Sweep after sweep. Each one's random kills come first, so that the longest jobs then reach their end."""
    while True:
        enough_at_random = victims.at_random + plan.random_kills_per_sweep
        deadline = time.monotonic() + SECONDS_TO_SWEEP
        while victims.at_random < enough_at_random or tripwires.unreached():
            if victims.findings or (victims.killed >= plan.kills and tripwires.sweep.value > 1):
                return []
            if time.monotonic() > deadline:
                return [("unreached", str(boundary)) for boundary in sorted(tripwires.unreached())]
            at_random = victims.at_random < enough_at_random
            victims.tend(0.03 if at_random else 0.5, kill=at_random)
        if victims.killed >= plan.kills:
            return []
        tripwires.sweep.value += 1


def _settle(victims: Victims, owed: Callable[[], list[str]]) -> list[audit.Finding]:
    """Nobody asks for a flush: what is owed must get done by itself."""
    deadline = time.monotonic() + SECONDS_TO_SETTLE
    while left := owed():
        if time.monotonic() > deadline:
            return [("stalled", name) for name in left]
        victims.tend(0.2, kill=False)
    return []
