"""uvicorn's settings, which every way of starting the web server shares."""

import asyncio
import resource
import socket
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from memory.predicates.limits import HEADER_BYTES, IDLE_SECONDS

OPEN_FILES = 10_240


class Connection(H11Protocol):
    """uvicorn closes an idle connection only after a reply. This one may also not be silent before its first."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # asyncio skips this for most listeners. A reply's body would wait 40 ms for its head to be acknowledged.
        with suppress(OSError):  # A Unix socket has no such option.
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._close_if_it_stays_idle()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle is None or self.cycle.response_complete:
            self._close_if_it_stays_idle()

    def _unsupported_upgrade_warning(self) -> None:
        """Java's client offers HTTP/2 with each request, and is answered in HTTP/1.1 as it should be."""

    def _close_if_it_stays_idle(self) -> None:
        self._unset_keepalive_if_required()
        self.timeout_keep_alive_task = self.loop.call_later(self.timeout_keep_alive, self.transport.close)


def uvicorn_settings(*, seconds_to_stop: int) -> dict[str, Any]:
    _allow_many_connections()
    return {
        "interface": "asgi3",
        "loop": "asyncio",
        "http": Connection,
        "ws": "none",
        "lifespan": "off",
        "log_config": None,
        # URLs can hold queries and sign-in codes.
        "access_log": False,
        # HOLDFAST_PUBLIC_URL decides whether a proxy's headers are believed.
        "proxy_headers": False,
        "server_header": False,
        "h11_max_incomplete_event_size": HEADER_BYTES,
        "timeout_keep_alive": IDLE_SECONDS,
        "timeout_graceful_shutdown": seconds_to_stop,
    }


def _allow_many_connections() -> None:
    """Each takes a file descriptor, of which a process may have as few as 256 unless it asks."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(hard, OPEN_FILES) if hard > 0 else OPEN_FILES, hard)
            )
