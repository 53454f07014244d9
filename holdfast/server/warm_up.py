"""Readies a web process for its first request, and keeps it ready, so that no recall pays for either."""

import gc
import itertools
import logging
import sys
import threading
import time
import warnings
from collections.abc import Callable

from django.db import Error, close_old_connections, connections
from django.urls import get_resolver
from threadpoolctl import threadpool_limits

from holdfast.server import checks, secret_key
from memory.embedding import embedder, reranker
from memory.extraction import ledger
from memory.health import readiness
from memory.index import open_views
from memory.models import Encoding
from workers import heap, machine

log = logging.getLogger(__name__)

REFRESH_SECONDS = 0.5
RETRY_SECONDS = 2
# A recall lets go of the interpreter hundreds of times, in NumPy and the database. Beside a busy thread it
# waits this long to get it back, each time. Python's own value is 5 ms.
SWITCH_SECONDS = 0.0002


def load_code() -> None:
    """Before the first request, since threads that import the same packages at once can deadlock."""
    heap.keep_small()
    _ = get_resolver().url_patterns


def join_deployment() -> None:
    """Fetch what a new machine lacks. Until then, /readyz says what that is."""
    for warning in checks.startup_warnings():
        log.warning(warning)
    machine.keep_local_copies_clean()
    readiness.hold_back("It is fetching or loading its models.")
    prepare_models(log.warning, progress=False)
    while True:
        try:
            readiness.hold_back("It is fetching the indexes of the largest spaces.")
            secret_key.agree()
            ledger.note_start()
            # With no vectors in the store, every machine goes by keywords.
            if embedder.status().cause == "fetch_failed" and Encoding.objects.exists():
                readiness.hold_back("It could not fetch the embedding model, and tries again.")
            elif open_views.open_largest():
                break
        except Error:
            readiness.hold_back(readiness.NO_DATABASE)
        connections.close_all()
        time.sleep(RETRY_SECONDS)
    warm_up()
    connections.close_all()
    readiness.release()


def prepare_models(say: Callable[[str], None], *, progress: bool) -> None:
    statuses = [embedder.prepare(progress=progress), reranker.prepare(progress=progress)]
    for status in statuses:
        if status.message and status.cause != "off":
            say(status.message)
    if statuses[0].cause == "fetch_failed":
        machine.fetch_embedder()


def warm_up() -> None:
    if model := embedder.current():
        model.probes.kinds(model.embed_query("warm")[None])
    sys.setswitchinterval(SWITCH_SECONDS)
    # A recall's products are small, and BLAS threads spin after each on a core that others need.
    threadpool_limits(1, user_api="blas")
    # Now and then BLAS raises this flag for a small product of finite numbers.
    warnings.filterwarnings("ignore", "invalid value encountered in matmul", RuntimeWarning)
    # Or each full collection would stop all requests while it walks everything that was imported.
    gc.collect()
    gc.freeze()
    threading.Thread(target=_keep_warm, name="keep-warm", daemon=True).start()


def _keep_warm() -> None:
    failing = False
    for tick in itertools.count():
        time.sleep(REFRESH_SECONDS)
        if tick % round(heap.TRIM_SECONDS / REFRESH_SECONDS) == 0:
            heap.trim()
        try:
            reranker.current()
            open_views.refresh()
            failing = False
        except (Error, OSError):
            if not failing:
                log.warning("the open indexes were not refreshed", exc_info=True)
            failing = True
            close_old_connections()
