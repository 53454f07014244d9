"""The ASGI application: who may send how much, and on which threads Django answers.

Django's own ASGI handler reads a body before it asks who sent it, and opens a thread and a database connection
for each request.
"""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from functools import partial
from importlib import import_module
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth
from django.core.handlers.asgi import ASGIRequest
from django.db import DatabaseError, close_old_connections
from django.http import HttpResponse, HttpResponseBase, HttpResponseRedirect
from starlette.types import Receive, Scope, Send

from console.api.base import error_reply, token_of
from console.api.root import api
from console.api.waiting import WaitingResponse
from console.middleware import PROBES
from console.pages.handling import link
from holdfast.server.web import mcp_door
from holdfast.server.web.bodies import Body, ClientGone, check_size, own_thread, send_stream, send_whole
from holdfast.server.web.handler import Handler
from holdfast.server.web.helper import Helper, HelperDied, Work
from holdfast.server.web.recall_queue import RecallQueue
from holdfast.server.web.turns import FairPool, PerCaller
from memory import credentials
from memory.errors import CallerError
from memory.predicates import throttles
from memory.predicates.json_size import check_value_count
from memory.predicates.limits import BODY_BYTES, MCP_BODY_BYTES, REQUEST_BYTES, SHORT_BODY_BYTES

log = logging.getLogger(__name__)

RECALL_PATH = "/api/v1/recall"
# What an agent's turn or a health check waits for. Nothing else runs on their threads.
TURN_PATHS = frozenset({RECALL_PATH, "/api/v1/capture", "/api/v1/remember", *PROBES})
# Between the two, a body is not kept waiting while the helper starts.
HELPED_FROM_BYTES, ONLY_HELPED_FROM_BYTES = 2**19, 2**22


class Application:
    def __init__(self, *, is_only_process: bool = False) -> None:
        self._django, self._helper = Handler(), Helper(Work.LONG_BODIES)
        self._recall = RecallQueue(self._django.respond).respond if is_only_process else self._django.respond
        self._turns = FairPool("turn", throttles.THREADS_FOR_TURNS)
        self._rest = FairPool("request", throttles.THREADS_FOR_THE_REST)
        self._long = FairPool("long-body", throttles.THREADS_FOR_LONG_BODIES)
        self._flushes = FairPool("flush", throttles.THREADS_FOR_FLUSHES)
        self._helping = FairPool("helper", throttles.Threads(1, 1))
        self._downloads = asyncio.Semaphore(throttles.THREADS_FOR_DOWNLOADS.in_all)
        self._own_downloads = PerCaller(throttles.THREADS_FOR_DOWNLOADS.for_one_caller)
        self._mcp_calls = PerCaller(throttles.MCP_CALLS_AT_ONCE)
        self._waiting = Counter[str]()
        self._pace = asyncio.Lock()
        self._long_bodies = PerCaller(throttles.LONG_BODIES_HELD)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = Body(receive, self._pace)
        with suppress(ClientGone):
            try:
                await self._serve(_head_of(scope), body, send)
            except CallerError as error:
                await send_whole(error_reply(error.status, error.code, str(error)), body, send)

    async def _serve(self, head: ASGIRequest, body: Body, send: Send) -> None:
        if head.path.removesuffix("/") == mcp_door.PATH:
            await self._serve_mcp(head, body, send)
            return
        response = await self._answer(head, body)
        if isinstance(response, WaitingResponse):
            await self._wait_for(response, head, body)
        if isinstance(response, HttpResponse):
            await send_whole(response, body, send)
        elif head.path.startswith(settings.STATIC_URL):
            await send_stream(response, body, send)
        else:
            async with self._own_downloads[_caller(head)], self._downloads:
                with own_thread() as thread:
                    await send_stream(response, body, send, thread)

    async def _serve_mcp(self, head: ASGIRequest, body: Body, send: Send) -> None:
        admitted = await self._rest.run(_caller(head), partial(mcp_door.admit, head))
        if isinstance(admitted, HttpResponse):
            await send_whole(admitted, body, send)
            return
        check_size(_stated_size(head), MCP_BODY_BYTES)
        async with self._mcp_calls[_caller(head)]:
            await body.read_into(file := BytesIO(), until=MCP_BODY_BYTES)
            check_size(body.size, MCP_BODY_BYTES)
            check_value_count(file.getvalue())
            await admitted(self, {**head.scope, "path": mcp_door.PATH}, body.again(file.getvalue()), send)

    async def _answer(self, head: ASGIRequest, body: Body) -> HttpResponseBase:
        caller = _caller(head)
        # Kept in memory, so that a body reaches no file before its credentials are removed. Uploads are longer.
        with SpooledTemporaryFile(2 * BODY_BYTES) as file:
            respond = partial(self._django.respond, head.scope, file)
            if _stated_size(head) <= SHORT_BODY_BYTES:
                await body.read_into(file, until=SHORT_BODY_BYTES)
            if body.is_whole and head.path == RECALL_PATH:
                return await self._turns.run(caller, partial(self._recall, head.scope, file))
            if body.is_whole:
                return await (self._turns if head.path in TURN_PATHS else self._rest).run(caller, respond)
            if refusal := await self._rest.run(caller, partial(self._refusal_of_a_stranger, head)):
                return refusal
            most = BODY_BYTES if _is_for_the_api(head) else REQUEST_BYTES
            check_size(_stated_size(head), most)
            async with self._long_bodies[caller]:
                await body.read_into(file, until=most)
                check_size(body.size, most)
                return await self._ask_the_helper(head, file, body.size) or await self._long.run(
                    caller, respond
                )

    async def _ask_the_helper(self, head: ASGIRequest, file: IO[bytes], size: int) -> HttpResponse | None:
        # A flush and a download answer bit by bit, which only this process can.
        is_movable = _is_for_the_api(head) and head.method == "POST" and head.path != "/api/v1/flush"
        if not is_movable or size <= HELPED_FROM_BYTES:
            return None
        ask = partial(
            self._helper.respond, head.scope, file, wait_for_its_start=size > ONLY_HELPED_FROM_BYTES
        )
        try:
            return await self._helping.run(_caller(head), ask)
        except HelperDied:
            log.exception("the process for long requests died")
            return error_reply(503, "unavailable", "The process that had this request died. Try again.")

    def _refusal_of_a_stranger(self, head: ASGIRequest) -> HttpResponseBase | None:
        """None for the holder of a token or of a session."""
        close_old_connections()
        with suppress(DatabaseError):  # Then the request is answered as if it had no body.
            if not _is_for_the_api(head):
                sessions = import_module(settings.SESSION_ENGINE)
                head.session = sessions.SessionStore(head.COOKIES.get(settings.SESSION_COOKIE_NAME))
                is_known = auth.get_user(head).is_authenticated
                return None if is_known else HttpResponseRedirect(link("signin", next=head.path))
            if credentials.grant_for(token_of(head), is_use=False):
                return None
        return self._django.respond(head.scope, BytesIO())

    async def _wait_for(self, response: WaitingResponse, head: ASGIRequest, body: Body) -> None:
        gone, caller = asyncio.create_task(body.until_client_is_gone()), _caller(head)
        self._waiting[caller] += 1
        try:
            while (pause := await self._flushes.run(caller, partial(_advance, response, head))) is not None:
                pause = pause and pause + throttles.extra_pause(self._waiting[caller])
                if (await asyncio.wait([gone], timeout=pause))[0]:
                    raise ClientGone
        except asyncio.CancelledError:
            response.become(error_reply(503, "unavailable", "The server is stopping. The work stays owed."))
        finally:
            gone.cancel()
            self._waiting -= Counter([caller])


def _head_of(scope: Scope) -> ASGIRequest:
    """The request without its body, which comes later if it is wanted."""
    try:
        if not scope["path"].startswith("/"):  # A proxy may send the whole URL.
            scope = {**scope, "path": urlsplit(scope["path"]).path or "/"}
        return ASGIRequest(scope, BytesIO())
    except (ValueError, LookupError):
        raise CallerError("The request's address or Content-Type cannot be read.") from None


def _stated_size(head: ASGIRequest) -> int:
    return int(head.META.get("CONTENT_LENGTH", "0"))


def _advance(response: WaitingResponse, head: ASGIRequest) -> float | None:
    close_old_connections()
    try:
        return response.advance()
    except Exception as error:  # noqa: BLE001 - the API's handlers log it, and word the reply
        response.become(api.on_exception(head, error))
        return None


def _caller(head: ASGIRequest) -> str:
    """Not checked yet. A made-up one gets no further than its refusal."""
    return token_of(head) or head.COOKIES.get(settings.SESSION_COOKIE_NAME, "")


def _is_for_the_api(head: ASGIRequest) -> bool:
    return head.path.startswith("/api/")
