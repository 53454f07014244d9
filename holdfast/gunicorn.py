"""gunicorn's settings for a deployment. WEB_CONCURRENCY sets the number of processes."""

import os
from typing import Any

from holdfast.server.logs import logging_settings

workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
worker_class = "gthread"
threads = 8
timeout = 120
# gunicorn's most. A Chinese character takes nine bytes of an address.
limit_request_line = 8190
control_socket_disable = True

logconfig_dict = logging_settings("warning")
logconfig_dict["loggers"] |= {
    "gunicorn.error": {"level": "INFO", "handlers": [], "propagate": True},
    # URLs can hold queries and sign-in codes.
    "gunicorn.access": {"level": "ERROR", "handlers": [], "propagate": False},
}


def post_worker_init(worker: Any) -> None:
    """After the fork, since an inherited onnxruntime hangs, and before the first request."""
    from django.db import DatabaseError, connections

    from holdfast.server.checks import startup_warnings
    from holdfast.server.warm_up import warm_up
    from memory.extraction import ledger

    for warning in startup_warnings():
        worker.log.warning(warning)
    warm_up()
    try:
        ledger.note_start()
    except DatabaseError:
        # Failing here would make gunicorn give up, where waiting for the database is enough.
        worker.log.warning("the database is unreachable at start")
    connections.close_all()
