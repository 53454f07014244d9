"""The API object: authentication, parsing, the shape of errors, and the routers."""

import errno
import json
import logging
import re
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer

from console.api import (
    episodes,
    exchange,
    extraction,
    graph,
    intake,
    lanes,
    listings,
    memories,
    recall,
    spaces,
    tokens,
    tool_files,
    watch,
)
from console.api.base import error_reply, token_of
from console.api.parameters import check_parameters
from memory.access import Grant
from memory.credentials import expired_at, grant_for
from memory.errors import CallerError, Invalid, Throttled, TooLarge
from memory.predicates.json_size import check_value_count
from memory.predicates.redaction import without_surrogates
from memory.predicates.throttles import check_rate
from memory.predicates.validation import check_nesting

log = logging.getLogger(__name__)

_UNION_MEMBER = re.compile(r"str|int|float|bool|[\w-]+\[.*\]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Grant | None:
        grant = grant_for(token)
        if grant:
            check_rate(token)
            check_parameters(api, request)
        return grant


class JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        try:
            check_value_count(request.body)
            text = request.body.decode("utf-8-sig")
            body = json.loads(text)
        except RequestDataTooBig:
            raise TooLarge(f"body: must be at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes") from None
        except RecursionError:
            raise Invalid("body", "is nested too deeply") from None
        except ValueError as error:
            raise CallerError(f"body: is not valid UTF-8 JSON ({error})") from None
        if not isinstance(body, dict):
            raise Invalid("body", "must be a JSON object")
        check_nesting(body, "body")
        return dict(without_surrogates(body)) if _ESCAPED_SURROGATE.search(text) else body


api = NinjaAPI(
    title="Holdfast",
    version="1",
    description="A self-hosted memory for AI agents. Send `Authorization: Bearer <token>`.",
    urls_namespace="api",
    auth=TokenAuth(),
    parser=JsonParser(),
    docs=Swagger(settings={"validatorUrl": None}),
)


@api.exception_handler(CallerError)
def _caller_error(request: HttpRequest, error: CallerError) -> HttpResponse:
    reply = error_reply(error.status, error.code, str(error))
    if isinstance(error, Throttled):
        reply["Retry-After"] = "1"
    return reply


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = []
    for problem in error.errors[:5]:
        where, *steps = problem["loc"]
        # The first step of a body, or of grouped parameters, names the view's argument.
        steps = steps[1:] if where == "body" or len(steps) > 1 else steps
        # Pydantic also names each member of a union that it tried.
        field = ".".join(str(step) for step in steps if not _UNION_MEMBER.fullmatch(str(step))) or where
        problems.append(
            f"{field}: {'unknown field' if problem['type'] == 'extra_forbidden' else problem['msg']}"
        )
    return error_reply(Invalid.status, Invalid.code, "; ".join(dict.fromkeys(problems)))


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    said = "Send a valid token as `Authorization: Bearer <token>`."
    if expiry := expired_at(token_of(request)):
        said = f"This token expired at {expiry.isoformat(timespec='seconds')}. Ask an admin for a new one."
    reply = error_reply(401, "unauthenticated", said)
    reply["WWW-Authenticate"] = "Bearer"
    return reply


@api.exception_handler(HttpError)
def _http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, CallerError):  # ninja wraps whatever the parser raises.
        return _caller_error(request, error.__cause__)
    return error_reply(error.status_code, CallerError.code, str(error))


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return error_reply(404, "not_found", "There is no such thing.")


@api.exception_handler(Exception)
def _fault(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent):
        return error_reply(
            413, TooLarge.code, f"body: must be at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes"
        )
    log.error("request failed", exc_info=error)
    if cause := _why_unavailable(error):
        return error_reply(503, "unavailable", f"The store did not take the request: {cause}. Try again.")
    return error_reply(500, "internal", "Holdfast failed. The server's log says where.")


def _why_unavailable(error: Exception) -> str:
    full = "its disk is full or failing"
    if isinstance(error, OperationalError | InterfaceError):
        # SQLite reports a quota, or no room for its WAL's index, as an I/O error.
        return full if re.search("is full|No space|disk I/O", str(error)) else "it is unreachable or busy"
    return full if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else ""


# `spaces` comes last: its `conversations/{name}` would take the longer paths for names with a slash.
for _routes in (
    intake,
    recall,
    memories,
    episodes,
    lanes,
    graph,
    extraction,
    exchange,
    watch,
    tool_files,
    listings,
    tokens,
    spaces,
):
    api.add_router("", _routes.router)
