"""The calls of the HTTP API as methods."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

from holdfast_client import transport
from holdfast_client.errors import Unreachable
from holdfast_client.location import locate
from holdfast_client.replies import (
    Captured,
    Filter,
    Flushed,
    Json,
    Memory,
    Message,
    Metadata,
    Recalled,
    Remembered,
    Time,
)

T = TypeVar("T")


def new_key() -> str:
    return os.urandom(16).hex()


class Holdfast:
    """A connection to one server. It keeps no state, so threads and forked processes can share it.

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
        return locate(self._url, self._token).url

    def with_options(
        self, *, lane: str | None = None, timeout: float | None = None, retries: int | None = None
    ) -> "Holdfast":
        """A client of the same server with another lane, timeout or number of retries."""
        return Holdfast(
            self._url,
            self._token,
            lane=self.lane if lane is None else lane,
            timeout=self.timeout if timeout is None else timeout,
            retries=self.retries if retries is None else retries,
        )

    def connects_like(self, other: "Holdfast") -> bool:
        """Whether both clients were given the same address and token."""
        return (self._url, self._token) == (other._url, other._token)

    def capture(
        self,
        space: str,
        conversation: str,
        messages: Sequence[Message],
        *,
        metadata: Metadata | None = None,
        key: str | None = None,
    ) -> Captured:
        """Store messages of a conversation. They become recallable a moment later."""
        body = _given(
            space=space, lane=self.lane, conversation=conversation, messages=list(messages), metadata=metadata
        )
        return _read(Captured.read, self.request("POST", "capture", body, key=key or new_key()))

    def remember(
        self,
        space: str,
        text: str,
        *,
        category: str | None = None,
        metadata: Metadata | None = None,
        at: Time | None = None,
        expires_at: Time | None = None,
        pinned: bool | None = None,
        slot: str | None = None,
        replaces: int | None = None,
        wait: bool = True,
        key: str | None = None,
    ) -> Remembered:
        """Store a note. Check `outcome`: a note can be refused or deferred."""
        body = _given(
            space=space,
            lane=self.lane,
            text=text,
            category=category,
            metadata=metadata,
            at=at,
            expires_at=expires_at,
            pinned=pinned,
            slot=slot,
            replaces=replaces,
            wait=wait,
        )
        return _read(Remembered.read, self.request("POST", "remember", body, key=key or new_key()))

    def recall(
        self,
        space: str,
        query: str = "",
        *,
        profile: str | None = None,
        budget: int | None = None,
        also: Sequence[str] = (),
        conversation: str | None = None,
        filter: Filter | None = None,
        as_of: Time | None = None,
        key: str | None = None,
    ) -> Recalled:
        """The block for a prompt. `key` names the turn, for `report_missed_turn`."""
        body = _given(
            space=space,
            lane=self.lane,
            query=query,
            profile=profile,
            budget=budget,
            also=[also] if isinstance(also, str) else list(also) or None,
            conversation=conversation,
            filter=filter or None,
            as_of=as_of,
        )
        # Never repeated once sent: a second recall would leave out what the lost one counted as given.
        return _read(Recalled.read, self._send(transport.Call("POST", "recall", body, key=key)))

    def flush(self, space: str, *, wait: bool = True, timeout: float = 60.0) -> Flushed:
        """Promote what waits in a space, and count what is left after at most `timeout` seconds."""
        body = {"space": space, "wait": wait, "timeout": timeout}
        call = transport.Call("POST", "flush", body, repeatable=True)
        return _read(Flushed.read, self._send(call, timeout + self.timeout))

    def memories(
        self, space: str, *, filter: Filter | None = None, slot: str | None = None
    ) -> Iterator[Memory]:
        """Every current memory of a space, fetched a page at a time."""
        params = {**(filter or {}), "space": space, "slot": slot}
        while True:
            page = self.request("GET", "memories", params=params)
            yield from (_read(Memory.read, item) for item in page["items"])
            if page["next"] is None:
                return
            params["cursor"] = page["next"]

    def memory(self, memory_id: int) -> Memory:
        """One memory. Its sources and history are in `raw`."""
        return _read(Memory.read, self.request("GET", f"memories/{memory_id:d}"))

    def forget(self, memory_id: int, *, erase: bool = False) -> None:
        """Retire a memory, which `restore` undoes, or erase it for good."""
        self.request("DELETE", f"memories/{memory_id:d}", params={"erase": erase})

    def about(self, space: str, subject: str) -> list[Memory]:
        """What a space holds on a subject, echoes included. It changes nothing."""
        items = self.request("POST", "forget", {"space": space, "about": subject})["items"]
        return [_read(Memory.read, item) for item in items]

    def forget_many(self, space: str, ids: Sequence[int], *, erase: bool = False) -> None:
        self.request("POST", "forget", {"space": space, "ids": list(ids), "erase": erase})

    def restore(self, memory_id: int) -> None:
        self.request("POST", f"memories/{memory_id:d}/restore")

    def messages(self, space: str, conversation: str, *, budget: int | None = None) -> list[Json]:
        """A captured conversation, ready to be continued with the Anthropic Messages API."""
        path = f"conversations/{quote(conversation, safe='')}/messages"
        return list(self.request("GET", path, params={"space": space, "budget": budget})["messages"])

    def reset(self, space: str, conversation: str) -> None:
        """Say that a conversation lost its context, so that recall may repeat what it gave before."""
        path = f"conversations/{quote(conversation, safe='')}/reset"
        self._send(transport.Call("POST", path, {"space": space}, repeatable=True))

    def report_missed_turn(self, space: str, *, at: Time, key: str, conversation: str | None = None) -> None:
        """Give its receipt to a turn that went without memory as the server could not be reached."""
        body = _given(space=space, lane=self.lane, conversation=conversation, at=at, key=key)
        self._send(transport.Call("POST", "receipts", body, repeatable=True))

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Any:
        """Call any route under /api/v1/ and return its JSON.

        A request that may have arrived is sent again only if it is a GET or has an idempotency `key`.
        """
        repeatable = method == "GET" or key is not None
        return self._send(transport.Call(method, path, body, params, key, repeatable))

    def download(self, path: str, *, params: Mapping[str, Any] | None = None) -> Iterator[bytes]:
        """GET a route and yield its reply in chunks. A reply that is cut short raises `Unreachable`."""
        call = transport.Call("GET", path, params=params)
        return transport.stream(locate(self._url, self._token), call, self.timeout)

    def _send(self, call: transport.Call, timeout: float | None = None) -> Any:
        return transport.send(locate(self._url, self._token), call, timeout or self.timeout, self.retries)


def _given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _read(reader: Callable[[Json], T], raw: Any) -> T:
    try:
        return reader(raw)
    except (KeyError, TypeError, ValueError) as error:
        raise Unreachable(f"The reply is not one that Holdfast gives ({error!r}).") from error
