"""The web processes of a deployment, whose jobs run in Celery's workers."""

import threading

import uvicorn
from django.conf import settings
from starlette.types import ASGIApp

from holdfast.server.boot import load_django
from holdfast.server.web.serving import uvicorn_settings

SECONDS_TO_STOP = 25


def serve(host: str, port: int, processes: int) -> None:
    options = uvicorn_settings(seconds_to_stop=SECONDS_TO_STOP)
    options["log_config"] = settings.LOGGING  # For the parent of several processes.
    uvicorn.run(
        f"{__name__}:start_process",
        factory=True,
        host=host,
        port=port,
        workers=processes,
        timeout_worker_healthcheck=120,
        **options,
    )


def start_process() -> ASGIApp:
    """It answers /healthz at once, and /readyz when it is warm."""
    load_django()
    from holdfast.server import warm_up
    from holdfast.server.web.application import Application
    from memory.health import readiness

    readiness.hold_back("It has just started.")
    application = Application()
    warm_up.load_code()
    threading.Thread(target=warm_up.join_deployment, name="warm-up", daemon=True).start()
    return application
