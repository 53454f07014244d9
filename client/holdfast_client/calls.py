"""The calls of the HTTP API as values, which the synchronous and the asynchronous client both send."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, Generic, Literal, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from holdfast_client.errors import Unreachable
from holdfast_client.location import Location
from holdfast_client.replies import (
    Captured,
    Filter,
    Flushed,
    Json,
    Memory,
    Metadata,
    Recalled,
    Remembered,
    Time,
)

T = TypeVar("T")


def new_key() -> str:
    return os.urandom(16).hex()


class Call(NamedTuple, Generic[T]):
    method: str
    path: str
    reader: Callable[[Any], T]
    body: Any = None
    params: Mapping[str, Any] | None = None
    key: str | None = None
    repeatable: bool = False
    # How long the server was asked to wait, on top of the client's timeout.
    extra_seconds: float = 0

    def target(self, server: Location) -> str:
        params = {name: _parameter(value) for name, value in (self.params or {}).items() if value is not None}
        query = "?" + urlencode(params, doseq=True, errors="replace") if params else ""
        return f"{server.prefix}/api/v1/{self.path}{query}"

    def headers(self, server: Location) -> dict[str, str]:
        return _given(
            **{
                "Authorization": f"Bearer {server.token}",
                "User-Agent": "holdfast-client",
                "Idempotency-Key": self.key or None,
                "Content-Type": None if self.body is None else "application/json",
            }
        )

    def content(self) -> bytes | None:
        return None if self.body is None else _as_json(self.body).encode()

    def result(self, server: Location, content: bytes) -> T:
        try:
            raw = json.loads(content) if content else None
        except ValueError:
            raise Unreachable(
                f"What answers at {server.url} is not Holdfast: its reply is not JSON."
            ) from None
        try:
            return self.reader(raw)
        except (KeyError, TypeError, ValueError) as error:
            raise Unreachable(f"The reply is not one that Holdfast gives ({error!r}).") from error


class Page(NamedTuple):
    memories: list[Memory]
    cursor: str | None


class Calls:
    def __init__(self, lane: str) -> None:
        self.lane = lane

    def capture(
        self,
        space: str,
        conversation: str,
        messages: Sequence[Any],
        *,
        metadata: Metadata | None = None,
        key: str | None = None,
    ) -> Call[Captured]:
        """Store messages, as Anthropic, OpenAI or LangChain give them. They become recallable a moment later."""
        body = _given(
            space=space, lane=self.lane, conversation=conversation, messages=list(messages), metadata=metadata
        )
        return Call("POST", "capture", Captured.read, body, key=key or new_key(), repeatable=True)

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
    ) -> Call[Remembered]:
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
        return Call("POST", "remember", Remembered.read, body, key=key or new_key(), repeatable=True)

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
    ) -> Call[Recalled]:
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
        # Not repeatable: a second recall would leave out what the lost one counted as given.
        return Call("POST", "recall", Recalled.read, body, key=key)

    def feedback(
        self,
        receipt: int | str,
        verdict: Literal["helped", "irrelevant", "wrong", "missing"],
        *,
        memory: int | None = None,
        note: str | None = None,
    ) -> Call[Json]:
        """Say whether a recall's block, or one memory of it, helped. `wrong` puts the memory up for review."""
        body = _given(verdict=verdict, memory=memory, note=note)
        return Call("POST", f"receipts/{int(receipt)}/feedback", dict, body, repeatable=True)

    def flush(self, space: str, *, wait: bool = True, timeout: float = 60.0) -> Call[Flushed]:
        """Promote what waits in a space, and count what is left after at most `timeout` seconds."""
        body = {"space": space, "wait": wait, "timeout": timeout}
        return Call("POST", "flush", Flushed.read, body, repeatable=True, extra_seconds=timeout)

    def page(self, space: str, filter: Filter | None, slot: str | None, cursor: str | None) -> Call[Page]:
        def read(raw: Json) -> Page:
            return Page([Memory.read(item) for item in raw["items"]], raw["next"])

        params = {**(filter or {}), "space": space, "slot": slot, "cursor": cursor}
        return Call("GET", "memories", read, params=params, repeatable=True)

    def memory(self, memory_id: int) -> Call[Memory]:
        """One memory. Its sources and history are in `raw`."""
        return Call("GET", f"memories/{memory_id:d}", Memory.read, repeatable=True)

    def forget(self, memory_id: int, *, erase: bool = False) -> Call[None]:
        """Retire a memory, which `restore` undoes, or erase it for good."""
        return Call("DELETE", f"memories/{memory_id:d}", _nothing, params={"erase": erase})

    def about(self, space: str, subject: str) -> Call[list[Memory]]:
        """What a space holds on a subject, echoes included. It changes nothing."""

        def read(raw: Json) -> list[Memory]:
            return [Memory.read(item) for item in raw["items"]]

        return Call("POST", "forget", read, {"space": space, "about": subject}, repeatable=True)

    def forget_many(self, space: str, ids: Sequence[int], *, erase: bool = False) -> Call[None]:
        return Call("POST", "forget", _nothing, {"space": space, "ids": list(ids), "erase": erase})

    def restore(self, memory_id: int) -> Call[None]:
        return Call("POST", f"memories/{memory_id:d}/restore", _nothing)

    def messages(
        self, space: str, conversation: str, *, budget: int | None = None, format: str | None = None
    ) -> Call[list[Json]]:
        """A captured conversation, ready to be continued with the API named in `format`, or Anthropic's."""
        path = f"conversations/{quote(conversation, safe='')}/messages"
        params = {"space": space, "budget": budget, "format": format}
        return Call("GET", path, lambda raw: list(raw["messages"]), params=params, repeatable=True)

    def reset(self, space: str, conversation: str) -> Call[None]:
        """Say that a conversation lost its context, so that recall may repeat what it gave before."""
        path = f"conversations/{quote(conversation, safe='')}/reset"
        return Call("POST", path, _nothing, {"space": space}, repeatable=True)

    def report_missed_turn(
        self, space: str, *, at: Time, key: str, conversation: str | None = None
    ) -> Call[None]:
        """Give its receipt to a turn that went without memory as the server could not be reached."""
        body = _given(space=space, lane=self.lane, conversation=conversation, at=at, key=key)
        return Call("POST", "receipts", _nothing, body, repeatable=True)

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Call[Any]:
        """Call any route under /api/v1/ and return its JSON.

        A request that may have arrived is sent again only if it is a GET or has an idempotency `key`.
        """
        return Call(method, path, lambda raw: raw, body, params, key, method == "GET" or key is not None)


def _as_json(value: Any) -> str:
    return json.dumps(value, default=_plain)


def _nothing(raw: Any) -> None:
    return None


def _given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _parameter(value: Any) -> Any:
    if isinstance(value, bool | Mapping):
        return _as_json(value)
    return value.isoformat() if isinstance(value, date) else value


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):  # A message or a content block of an SDK.
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
