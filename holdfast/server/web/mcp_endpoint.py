"""MCP over streamable HTTP, stateless. Its tools call the API within this process, under the caller's token."""

import asyncio
from contextvars import ContextVar
from typing import TypeVar

import httpx2
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp, Receive, Scope, Send

from holdfast.agents import mcp_server
from holdfast.agents.mcp_server import Tools
from holdfast_client import Holdfast
from holdfast_client.attempts import api_error, timed_out
from holdfast_client.calls import Call

T = TypeVar("T")

_OWN_ADDRESS = "http://localhost"

_tools: ContextVar[Tools] = ContextVar("tools")
_server = mcp_server.build_for_many(_tools.get)


class InProcess(Holdfast):
    """A client for the SDK's tool threads. It uses no socket, so it needs no address and works behind any proxy."""

    def __init__(self, application: ASGIApp, token: str, lane: str) -> None:
        super().__init__(_OWN_ADDRESS, token, lane=lane, retries=0)
        self._transport, self._loop = httpx2.ASGITransport(application), asyncio.get_running_loop()

    def _send(self, call: Call[T]) -> T:
        server = self._locate()
        request = httpx2.Request(
            call.method,
            server.url + call.target(server),
            headers=call.headers(server),
            content=call.content(),
        )
        try:
            reply = asyncio.run_coroutine_threadsafe(self._ask(request), self._loop).result(self.timeout)
        except TimeoutError:
            raise timed_out(server, self.timeout) from None
        if reply.status_code >= 300:
            raise api_error(server, reply.status_code, reply.reason_phrase, None, reply.content)
        return call.result(server, reply.content)

    async def _ask(self, request: httpx2.Request) -> httpx2.Response:
        reply = await self._transport.handle_async_request(request)
        await reply.aread()
        return reply


async def serve(
    application: ASGIApp,
    scope: Scope,
    receive: Receive,
    send: Send,
    *,
    token: str,
    space: str,
    person: str | None,
    lane: str,
) -> None:
    _tools.set(Tools(InProcess(application, token, lane), space, person))
    # `mcp_door` has checked Host and Origin, against Django's list of names.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = _server.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)
    # With no sessions, a manager for each request costs little and leaves nothing to stop.
    async with _server.session_manager.run():
        await app(scope, receive, send)
