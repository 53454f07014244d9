"""Waking Celery workers from a thread of its own, so that no request ever waits for Redis."""

import logging
import os
import threading
import time
from functools import cache
from typing import Any

from django.apps import AppConfig
from django.conf import settings

from workers.schedule import JOBS

log = logging.getLogger(__name__)

# Wishes that arrive within this time become one message for each job.
GATHER_SECONDS = 0.1
RETRY_SECONDS = 2


class Waker:
    def __init__(self) -> None:
        self.wanted: set[str] = set()
        self.changed = threading.Condition()
        threading.Thread(target=self._send_for_ever, name="waker", daemon=True).start()

    def wake(self, job: str) -> None:
        with self.changed:
            self.wanted.add(job)
            self.changed.notify()

    def _send_for_ever(self) -> None:
        from kombu.exceptions import KombuError
        from redis import RedisError

        reachable = True
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.wanted)
                names, self.wanted = self.wanted, set()
            try:
                self._send(names)
                reachable = True
            except (KombuError, RedisError, OSError):
                # Dropped, not kept: beat's next tick finds the work.
                if reachable:
                    log.warning("Redis is unreachable: jobs wait until it is back")
                reachable = False
            time.sleep(GATHER_SECONDS if reachable else RETRY_SECONDS)

    def _send(self, names: set[str]) -> None:
        from workers.celery import MESSAGE_LIFETIME, TASK, app

        bounded = {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0}
        with app.connection_for_write(transport_options=bounded) as connection:
            for name in names:
                app.send_task(
                    TASK, [name], queue=JOBS[name].queue, expires=MESSAGE_LIFETIME, connection=connection
                )


@cache
def _waker(process_id: int) -> Waker:
    """One for each process: a thread does not survive a fork."""
    return Waker()


def on_work_owed(job: str, **details: Any) -> None:
    _waker(os.getpid()).wake(job)


class WorkersConfig(AppConfig):
    name = "workers"

    def ready(self) -> None:
        if settings.HOLDFAST.redis_url:
            from memory.jobs import work_owed

            work_owed.connect(on_work_owed)
