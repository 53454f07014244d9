"""Readies a web process for its first request, and keeps it ready, so that no recall pays for either."""

import gc
import itertools
import logging
import sys
import threading
import time
import warnings

from django.db import Error, close_old_connections
from django.urls import get_resolver
from threadpoolctl import threadpool_limits

from memory.embedding import embedder, reranker
from memory.index import open_views
from workers import heap

log = logging.getLogger(__name__)

REFRESH_SECONDS = 0.5
# A recall lets go of the interpreter hundreds of times, in NumPy and the database. Beside a busy thread it
# waits this long to get it back, each time. Python's own value is 5 ms.
SWITCH_SECONDS = 0.0002


def warm_up() -> None:
    heap.share_between_threads()
    _ = get_resolver().url_patterns
    reranker.current()
    if model := embedder.current():
        model.probes.kinds(model.embed_query("warm")[None])
    try:
        open_views.open_largest()
    except Error:
        log.warning("no index was opened at the start: the database is unreachable")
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
