"""The product's own server and job runner, forked from a parent that has loaded everything."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from pathlib import Path
from unittest.mock import patch

from django.db import connections
from django.utils import timezone
from django.utils.module_loading import import_string

from benchmarks.crashes.boundaries import Tripwires
from holdfast.server import embedded as embedded_server
from memory.db import writing
from memory.embedding import embedder, transformer
from memory.index import warming
from memory.intake import inbox
from memory.models import Lease
from tests.support.api import Api
from workers import embedded, schedule

# The map and the watch only read memories, and one layout costs as much as a hundred kills.
QUEUES_LEFT_OUT = ("map", "watch")
POLL_SECONDS = 0.25
MEMORIES_PER_SNAPSHOT = 10
_LOADED_LATE = ("holdfast.wsgi", "memory.jobs")


class Launcher:
    """Stays on one thread, so that it can fork."""

    def __init__(self, tripwires: Tripwires, log: Path) -> None:
        self._tripwires, self._log = tripwires, log
        self._lifeline = os.pipe()
        _quicken()
        for module in _LOADED_LATE:
            import_module(module)
        for job in schedule.JOBS.values():
            import_string(job.function)
        status = embedder.prepare(progress=False)
        if not status.ready:
            raise SystemExit(status.message)
        _rehearse()
        assert threading.active_count() == 1, "a thread would not survive the forks"
        self._loaded_model = dict(vars(embedder.resolver))
        gc.freeze()

    def server(self, port: int) -> BaseProcess:
        def serve() -> None:
            # The runner is a victim of its own, and is forked like this one.
            with patch.object(embedded_server, "embedded_runner", nullcontext):
                embedded_server.serve(port, demo=False, open_browser=False)

        return self._victim(serve)

    def worker(self) -> BaseProcess:
        return self._victim(embedded.main)

    def fork(self, work: Callable[[], None]) -> BaseProcess:
        """A process that ends with this one."""

        def run() -> None:
            os.setsid()
            os.close(self._lifeline[1])
            sys.stdin = os.fdopen(self._lifeline[0])
            log = os.open(self._log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            os.dup2(log, sys.stderr.fileno())
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            threading.Thread(target=embedded.die_with_parent, daemon=True).start()
            work()

        connections.close_all()
        process = get_context("fork").Process(target=run, daemon=True)
        process.start()
        return process

    def _victim(self, work: Callable[[], None]) -> BaseProcess:
        def run() -> None:
            vars(embedder.resolver).update(self._loaded_model)
            let_leases_lapse()
            self._tripwires.install()
            work()

        return self.fork(run)


def _quicken() -> None:
    # A session with no threads of its own survives a fork, so the model is loaded once.
    transformer.MOST_THREADS = 1
    warming.SHORTEST_FOLD = MEMORIES_PER_SNAPSHOT
    for job in list(schedule.JOBS.values()):
        if job.poll:
            schedule.JOBS[job.name] = replace(job, poll=min(job.poll, POLL_SECONDS))
    queues = tuple(queue for queue in schedule.QUEUES if queue not in QUEUES_LEFT_OUT)
    patch.object(embedded, "QUEUES", queues).start()


def _rehearse() -> None:
    """Much is compiled or loaded at its first use, which each victim would otherwise pay for."""
    api = Api()
    api.client.defaults["HTTP_HOST"] = "localhost"
    api.capture("The ladder is in the garage.")
    note = api.remember("The bins go out on Tuesdays.")
    api.recall("bins")
    api.delete(f"memories/{note['id']}?erase=true")
    for job in schedule.JOBS.values():
        if job.queue not in QUEUES_LEFT_OUT:
            import_string(job.function)()


def let_leases_lapse() -> None:
    """As if the restart had taken minutes. Living holders lose theirs too, as a stalled process would."""
    with writing():
        named = Lease.objects.select_for_update(skip_locked=True)
        Lease.objects.filter(name__in=[lease.name for lease in named]).update(until=timezone.now())
        claimed = inbox.owed().exclude(lease="").select_for_update(skip_locked=True)
        inbox.owed().filter(id__in=[entry.id for entry in claimed]).update(leased_until=timezone.now())
