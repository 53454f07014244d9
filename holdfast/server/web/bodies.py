"""Receiving a request's body, and sending a reply's."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO

from django.db import connections
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from starlette.types import Message, Receive, Send

from memory.errors import CallerError, TooLarge
from memory.predicates.limits import IDLE_SECONDS, SHORT_BODY_BYTES, STALLED_SECONDS

PIECE_BYTES = 2**16
# Before each piece of a long body. That allows about 100 MB a second, and leaves the interpreter to the others.
PAUSE_SECONDS = 0.002


class ClientGone(Exception):
    pass


class Stalled(CallerError):
    status = 408
    code = "stalled"


class Body:
    def __init__(self, receive: Receive, pace: asyncio.Lock) -> None:
        """All long bodies take turns at `pace`."""
        self._receive, self._pace = receive, pace
        self.size, self.is_whole = 0, False

    async def read_into(self, file: IO[bytes], *, until: int) -> None:
        """Stops at its end, or as soon as it is longer than `until`."""
        while not self.is_whole and self.size <= until:
            file.write(await self._next_piece())

    async def discard(self) -> None:
        """Most clients send everything before they read, and would take a closed connection for an outage."""
        with suppress(Stalled):
            while not self.is_whole:
                await self._next_piece()

    def again(self, content: bytes) -> Receive:
        """For another application, which is to read what has been read here."""
        unread: list[Message] = [{"type": "http.request", "body": content}]

        async def receive() -> Message:
            return unread.pop() if unread else await self._receive()

        return receive

    async def until_client_is_gone(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def _next_piece(self) -> bytes:
        if self.size > SHORT_BODY_BYTES:
            async with self._pace:
                await asyncio.sleep(PAUSE_SECONDS)
        try:
            async with asyncio.timeout(STALLED_SECONDS):
                message = await self._receive()
        except TimeoutError:
            self.is_whole = True  # No more of it is waited for.
            raise Stalled(f"body: nothing of it arrived for {STALLED_SECONDS} s") from None
        if message["type"] == "http.disconnect":
            raise ClientGone
        piece: bytes = message.get("body", b"")
        self.size, self.is_whole = self.size + len(piece), not message.get("more_body", False)
        return piece


def check_size(size: int, most: int) -> None:
    if size > most:
        raise TooLarge(f"body: must be at most {most:,} bytes")


async def send_whole(response: HttpResponse, body: Body, send: Send) -> None:
    response.headers.setdefault("Content-Length", str(len(response.content)))
    await _send_head(response, send)
    await send({"type": "http.response.body", "body": response.content, "more_body": not body.is_whole})
    if not body.is_whole:
        await body.discard()
        await send({"type": "http.response.body"})


@contextmanager
def own_thread() -> Iterator[Executor]:
    """For an export, which reads in one transaction for as long as its reader takes."""
    thread = ThreadPoolExecutor(1, "download")
    try:
        yield thread
    finally:
        thread.submit(connections.close_all)
        thread.shutdown(wait=False)


async def send_stream(
    response: HttpResponseBase, body: Body, send: Send, thread: Executor | None = None
) -> None:
    """Without a `thread`, any may read the next piece."""
    assert isinstance(response, StreamingHttpResponse)
    loop, pieces = asyncio.get_running_loop(), iter(response)

    def gathered() -> bytes:
        found = bytearray()
        while len(found) < PIECE_BYTES and (piece := next(pieces, None)) is not None:
            found += piece
        return bytes(found)

    gone = asyncio.create_task(body.until_client_is_gone())
    try:
        await _send_head(response, send)
        while piece := await loop.run_in_executor(thread, gathered):
            async with asyncio.timeout(IDLE_SECONDS):
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            if gone.done():
                raise ClientGone
        await send({"type": "http.response.body"})
    finally:
        gone.cancel()
        loop.run_in_executor(thread, response.close)


async def _send_head(response: HttpResponseBase, send: Send) -> None:
    cookies = (("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values())
    headers = [(name.encode(), value.encode("latin-1")) for name, value in (*response.items(), *cookies)]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
