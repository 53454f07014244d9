"""What each machine of a deployment does for itself, since a job runs on only one of them."""

import logging
import threading
import time

from django.db import Error, connections

from memory import shared_files
from memory.embedding import embedder
from memory.exchange import uploads
from memory.index import snapshots

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3
FETCH_AGAIN_SECONDS = 300


def keep_local_copies_clean() -> None:
    """This is how a purge reaches the files of every machine."""
    if shared_files.place():
        threading.Thread(target=_sweep_for_ever, name="sweep", daemon=True).start()


def fetch_embedder() -> None:
    """Without loading it, which most workers never need to."""

    def until_it_is_there() -> None:
        while not embedder.resolver.fetch_if_absent():
            time.sleep(FETCH_AGAIN_SECONDS)

    threading.Thread(target=until_it_is_there, name="fetch", daemon=True).start()


def _sweep_for_ever() -> None:
    failing = False
    while True:
        try:
            snapshots.sweep_copies()
            uploads.sweep_copies()
            failing = False
        except (Error, OSError):
            if not failing:
                log.warning("the local copies were not swept", exc_info=True)
            failing = True
        connections.close_all()
        time.sleep(SWEEP_SECONDS)
