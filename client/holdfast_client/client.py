"""The synchronous client."""

from __future__ import annotations  # Evaluating them would slow the start of every hook.

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from holdfast_client import transport
from holdfast_client.calls import Call, Calls
from holdfast_client.calls import new_key as new_key
from holdfast_client.location import Location, locate
from holdfast_client.replies import Filter, Memory

P = ParamSpec("P")
T = TypeVar("T")


def _sending(build: Callable[Concatenate[Calls, P], Call[T]]) -> Callable[Concatenate[Holdfast, P], T]:
    @wraps(build)
    def method(self: Holdfast, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._send(build(Calls(self.lane), *args, **kwargs))

    return method


class Holdfast:
    """A client of one server. Threads and forked processes can share it, and it needs no closing.

    `url` and `token` default to HOLDFAST_URL and HOLDFAST_TOKEN, then to the files in HOLDFAST_HOME. They are
    looked up at each call, so a long-lived client follows a server that restarts on another port.
    `timeout` is the most seconds that a call takes, retries included.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        lane: str = "python",
        timeout: float = 30.0,
        retries: int = 3,
    ) -> None:
        if timeout <= 0 or retries < 0:
            raise ValueError("timeout must be above 0, and retries 0 or more.")
        self._url = url
        self._token = token
        self.lane = lane
        self.timeout = timeout
        self.retries = retries

    @property
    def url(self) -> str:
        return self._locate().url

    def with_options(
        self, *, lane: str | None = None, timeout: float | None = None, retries: int | None = None
    ) -> Holdfast:
        """A client of the same server with another lane, timeout or number of retries."""
        return Holdfast(
            self._url,
            self._token,
            lane=self.lane if lane is None else lane,
            timeout=self.timeout if timeout is None else timeout,
            retries=self.retries if retries is None else retries,
        )

    def connects_like(self, other: Holdfast) -> bool:
        """Whether both clients were given the same address and token."""
        return (self._url, self._token) == (other._url, other._token)

    capture = _sending(Calls.capture)
    remember = _sending(Calls.remember)
    recall = _sending(Calls.recall)
    feedback = _sending(Calls.feedback)
    flush = _sending(Calls.flush)
    memory = _sending(Calls.memory)
    forget = _sending(Calls.forget)
    about = _sending(Calls.about)
    forget_many = _sending(Calls.forget_many)
    restore = _sending(Calls.restore)
    messages = _sending(Calls.messages)
    reset = _sending(Calls.reset)
    report_missed_turn = _sending(Calls.report_missed_turn)
    request = _sending(Calls.request)
    _page = _sending(Calls.page)

    def memories(
        self, space: str, *, filter: Filter | None = None, slot: str | None = None
    ) -> Iterator[Memory]:
        """Every current memory of a space, fetched a page at a time."""
        cursor = None
        while True:
            memories, cursor = self._page(space, filter, slot, cursor)
            yield from memories
            if cursor is None:
                return

    def download(self, path: str, *, params: Mapping[str, Any] | None = None) -> Iterator[bytes]:
        """GET a route and yield its reply in chunks. A reply that is cut short raises `Unreachable`."""
        call = Calls(self.lane).request("GET", path, params=params)
        return transport.stream(self._locate(), call, self.timeout)

    def _send(self, call: Call[T]) -> T:
        return transport.send(self._locate(), call, self.timeout, self.retries)

    def _locate(self) -> Location:
        return locate(self._url, self._token)
