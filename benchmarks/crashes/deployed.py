"""Kills at random in the services of docker-compose.yml, each in a home of its own, with the same writers and audit."""

import os
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from benchmarks.crashes.trial import SETTINGS, Plan, Report
from benchmarks.crashes.writers import Writer
from holdfast.server.boot import open_store
from tests.support.anthropic_standin import AnthropicStandIn
from tests.support.environment import isolate
from tests.support.services import Postgres, Redis
from tests.support.stack import Stack

SERVICES = ("web", "worker-flush", "worker-model", "worker-upkeep", "worker-slow", "beat")
MEAN_SECONDS_BETWEEN = 1.0
# Otherwise one process of a worker dies, which its parent replaces. A whole service takes seconds to start.
SHARE_THAT_TAKES_A_SERVICE = 0.15
SHARE_THAT_EMPTIES_REDIS = 0.1
SECONDS_TO_SETTLE = 400


def run(plan: Plan) -> Report:
    """It loads Django on the stack's database, so it needs a process in which that has not been done."""
    plan.files.mkdir(parents=True)
    with Postgres() as postgres, Redis() as redis, AnthropicStandIn() as model:
        os.environ |= {"TEST_DATABASE_URL": postgres.url}
        isolate(os.environ, plan.files)
        os.environ |= model.environment() | SETTINGS
        open_store()
        with Stack(plan.files, postgres, redis, WEB_CONCURRENCY="1") as stack:
            return _trial(plan, stack)


def _trial(plan: Plan, stack: Stack) -> Report:
    from benchmarks.crashes import audit, killing

    started, is_over = time.monotonic(), False
    killing.furnish(plan)
    stack.up(*SERVICES)
    drop_box = plan.files / "mirror" / "_inbox.md"
    writers = [
        Writer(plan.seed, n, stack.api(), drop_box, killing.purges_keep_up) for n in range(killing.WRITERS)
    ]
    with ThreadPoolExecutor(len(writers)) as pool:
        writing = pool.map(lambda writer: writer.run(lambda: not is_over), writers)
        try:
            _kill(stack, plan)
        finally:
            is_over = True
        journals = list(writing)
    writes = [write for journal in journals for write in journal.writes]
    findings = [("stalled", name) for name in _left_after_waiting(stack, audit.still_owed)]
    findings += [("reply", complaint) for journal in journals for complaint in journal.complaints]
    _snapshot_every_space()
    time.sleep(10)  # For each machine's sweep.
    findings += audit.audit(writes, plan.files)
    return Report(
        kills=Counter(random=plan.kills),
        boundaries=set(),
        writes=Counter(write.fate.value for write in writes),
        resent=sum(journal.resent for journal in journals),
        findings=findings or audit.overlooked_plants(writes),
        seconds=time.monotonic() - started,
    )


def _kill(stack: Stack, plan: Plan) -> None:
    from benchmarks.crashes.victims import let_leases_lapse

    dice, killed = random.Random(plan.seed), 0
    while killed < plan.kills:
        time.sleep(dice.expovariate(1 / MEAN_SECONDS_BETWEEN))
        _restart_what_has_ended(stack)
        name = dice.choice(SERVICES)
        if dice.random() < SHARE_THAT_TAKES_A_SERVICE:
            stack.kill(name)
            stack.start(name)
        elif children := psutil.Process(stack.running[name].pid).children():
            with suppress(psutil.NoSuchProcess):
                dice.choice(children).kill()
        else:
            continue
        killed += 1
        let_leases_lapse()
        if dice.random() < SHARE_THAT_EMPTIES_REDIS:
            stack.redis.client.flushall()
            _snapshot_every_space()


def _snapshot_every_space() -> None:
    """These are too small to get one by themselves."""
    from memory.index import snapshots
    from memory.models import Space

    for space in Space.objects.all():
        snapshots.fold(space)
    snapshots.sweep_copies()


def _restart_what_has_ended(stack: Stack) -> None:
    """As Compose does. Celery gives up if a process dies while the worker starts."""
    for name in [name for name, process in stack.running.items() if process.poll() is not None]:
        stack.kill(name)
        stack.start(name)


def _left_after_waiting(stack: Stack, owed: Callable[[], list[str]]) -> list[str]:
    deadline = time.monotonic() + SECONDS_TO_SETTLE
    while (left := owed()) and time.monotonic() < deadline:
        _restart_what_has_ended(stack)
        time.sleep(1)
    return left
