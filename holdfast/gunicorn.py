"""For deployments that start gunicorn. It keeps the processes alive, and each serves as `holdfast serve` does."""

import os

from gunicorn.workers.gthread import ThreadWorker

from holdfast.server.logs import logging_settings


class Worker(ThreadWorker):  # type: ignore[misc]
    def run(self) -> None:
        import uvicorn

        from holdfast import wsgi
        from holdfast.server import deployed
        from holdfast.server.web.serving import uvicorn_settings

        # After the fork, since an inherited onnxruntime hangs.
        application = deployed.start_process()
        if self.wsgi is not wsgi.application or self.cfg.is_ssl:
            # A WSGI wrapper or TLS of the operator's own must not be passed over.
            super().run()
            return

        async def show_life() -> None:
            self.notify()
            server.should_exit |= os.getppid() != self.ppid

        options = uvicorn_settings(seconds_to_stop=deployed.SECONDS_TO_STOP)
        server = uvicorn.Server(
            uvicorn.Config(application, callback_notify=show_life, timeout_notify=1, **options)
        )
        server.run([listener.sock for listener in self.sockets])


workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
worker_class = f"{__name__}.Worker"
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
