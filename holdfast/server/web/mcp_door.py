"""Who may use /mcp, and for which space. It is decided before any of the request's body is read."""

from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port, validate_host
from ninja.errors import AuthenticationError
from starlette.types import ASGIApp, Receive, Scope, Send

from console.api.base import error_reply, token_of
from console.api.root import api
from memory.access import allowed_name
from memory.credentials import grant_for
from memory.errors import Forbidden, Invalid
from memory.predicates.throttles import check_rate
from memory.predicates.validation import checked_lane

PATH = "/mcp"
PARAMETERS = ("space", "person", "lane")

# Serves the request, given the application whose API the tools call.
Admitted = Callable[[ASGIApp, Scope, Receive, Send], Awaitable[None]]


def admit(request: HttpRequest) -> Admitted | HttpResponse:
    close_old_connections()
    try:
        return _admit(request)
    except DisallowedHost:
        return error_reply(421, "bad_host", "Host: not a name of this server. See HOLDFAST_ALLOWED_HOSTS.")
    except Exception as error:  # noqa: BLE001 - the API's handlers log it, and word the reply
        return api.on_exception(request, error)


def _admit(request: HttpRequest) -> Admitted:
    request.get_host()
    if (origin := request.headers.get("Origin")) and not _is_own(origin):
        raise Forbidden("Origin: not a name of this server. See HOLDFAST_ALLOWED_HOSTS.")
    token = token_of(request)
    if not (grant := grant_for(token)):
        raise AuthenticationError
    check_rate(token)
    for name in request.GET.keys() - PARAMETERS:
        raise Invalid(name, "unknown field")
    if not request.GET.get("space"):
        raise Invalid("space", f"is required, as in {PATH}?space=NAME")
    space, person = str(allowed_name(grant, request.GET["space"])), request.GET.get("person")
    person = str(allowed_name(grant, person, field="person")) if person else None
    lane = checked_lane(request.GET.get("lane", "mcp"))
    # Here, on a thread: the SDK takes a second to import, and most servers never need it.
    from holdfast.server.web import mcp_endpoint

    return partial(mcp_endpoint.serve, token=token, space=space, person=person, lane=lane)


def _is_own(origin: str) -> bool:
    try:
        host, _ = split_domain_port(urlsplit(origin).netloc)
    except ValueError:
        return False
    return bool(host) and validate_host(host, settings.ALLOWED_HOSTS)
