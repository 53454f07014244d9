"""HTTP on asyncio's streams. The standard library has no such client, but it writes and parses the heads."""

import asyncio
import io
from collections.abc import AsyncIterator
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead, RemoteDisconnected
from typing import Any, TypeVar

from holdfast_client.attempts import Attempts, api_error, broken, may_resend, never_sent, timed_out
from holdfast_client.calls import Call
from holdfast_client.errors import HoldfastError
from holdfast_client.location import Location
from holdfast_client.pool import Pool, tls
from holdfast_client.transport import CHUNK_BYTES

FAULTS = (OSError, HTTPException, asyncio.IncompleteReadError, asyncio.LimitOverrunError)

T = TypeVar("T")


class _Buffer:
    """Stands where http.client expects a socket."""

    def __init__(self, received: bytes = b"") -> None:
        self._received = received
        self.sent = bytearray()

    def sendall(self, data: bytes) -> None:
        self.sent += data

    def makefile(self, mode: str) -> io.BytesIO:
        return io.BytesIO(self._received)


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._loop = asyncio.get_running_loop()

    def is_open(self) -> bool:
        is_ours = self._loop is asyncio.get_running_loop()
        return is_ours and not (self._reader.at_eof() or self._writer.is_closing())

    def close(self) -> None:
        # With its loop closed, the socket is left to the garbage collector.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._writer.transport.abort)

    async def ask(self, server: Location, call: Call[Any]) -> HTTPResponse:
        """Send a request, and read the head of its reply."""
        request = HTTPConnection(server.host, server.port)
        request.default_port = 443 if server.secure else 80
        request.sock = buffer = _Buffer()
        request.request(call.method, call.target(server), call.content(), call.headers(server))
        # Not drained: a server that refuses a large body answers before it has read it.
        self._writer.write(buffer.sent)
        try:
            head = await self._reader.readuntil(b"\r\n\r\n")
        except asyncio.IncompleteReadError as error:
            if error.partial:
                raise
            raise RemoteDisconnected("Remote end closed connection without response") from None
        response = HTTPResponse(_Buffer(head), method=call.method)  # type: ignore[arg-type]
        response.begin()
        return response

    async def body(self, response: HTTPResponse) -> AsyncIterator[bytes]:
        if response.chunked:
            while size := await self._chunk_size():
                yield (await self._reader.readexactly(size + 2))[:-2]
            while await self._reader.readuntil(b"\r\n") != b"\r\n":
                pass  # Trailers.
        elif (left := response.length) is None:
            while piece := await self._reader.read(CHUNK_BYTES):
                yield piece
        else:
            while left:
                if not (piece := await self._reader.read(min(left, CHUNK_BYTES))):
                    raise IncompleteRead(b"", left)
                left -= len(piece)
                yield piece

    async def read(self, server: Location, response: HTTPResponse) -> bytes:
        content = b"".join([piece async for piece in self.body(response)])
        if response.status >= 300:
            raise api_error(server, response.status, response.reason, response.getheader("Location"), content)
        return content

    async def _chunk_size(self) -> int:
        line = await self._reader.readuntil(b"\r\n")
        with suppress(ValueError):
            if (size := int(line.partition(b";")[0], 16)) >= 0:
                return size
        raise HTTPException("a chunk has no size")


async def send(pool: Pool[Connection], server: Location, call: Call[T], timeout: float, retries: int) -> T:
    """Make a call within `timeout` seconds over all attempts."""
    attempts = Attempts(server, call, timeout, retries)
    while True:
        try:
            async with asyncio.timeout(attempts.seconds_left):
                return await _attempt(pool, server, call)
        except (HoldfastError, TimeoutError) as error:
            await asyncio.sleep(attempts.pause_after(error))


async def stream(server: Location, call: Call[Any], timeout: float) -> AsyncIterator[bytes]:
    """Yield a reply as it arrives. Here `timeout` bounds each silence, since a download may be long."""
    connection = None
    try:
        async with asyncio.timeout(timeout):
            connection = await _connect(server)
            response = await connection.ask(server, call)
            if response.status >= 300:
                await connection.read(server, response)
        pieces = connection.body(response)
        while piece := await asyncio.wait_for(anext(pieces, b""), timeout):
            yield piece
    except TimeoutError:
        raise timed_out(server, timeout) from None
    except FAULTS as error:
        raise broken(server, error) from error
    finally:
        if connection:
            connection.close()


async def _attempt(pool: Pool[Connection], server: Location, call: Call[T]) -> T:
    try:
        if kept := pool.take(server.address):
            try:
                return await _exchange(pool, kept, server, call)
            except ConnectionError:
                if not may_resend(call):
                    raise
        return await _exchange(pool, await _connect(server), server, call)
    except FAULTS as error:
        raise broken(server, error) from error


async def _exchange(pool: Pool[Connection], connection: Connection, server: Location, call: Call[T]) -> T:
    try:
        response = await connection.ask(server, call)
        content = await connection.read(server, response)
    except BaseException:
        connection.close()  # Also when cancelled: the next call must not get this one's reply.
        raise
    if response.will_close:
        connection.close()
    else:
        pool.put(server.address, connection)
    return call.result(server, content)


async def _connect(server: Location) -> Connection:
    try:
        streams = await asyncio.open_connection(
            server.host, server.port, ssl=tls() if server.secure else None
        )
    except (OSError, UnicodeError) as error:
        raise never_sent(server, error) from error
    return Connection(*streams)
