"""The one way to answer a refused form: its page comes back, filled in as it was sent, with the cause."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import Resolver404, resolve
from django.utils.http import url_has_allowed_host_and_scheme

from memory.errors import CallerError

_NOT_TYPED = ("csrfmiddlewaretoken", "once")
_MESSAGE_MARK = b'id="error-message"'


@dataclass(frozen=True)
class RefusedForm:
    """`base.html` shows the message, and `forms.js` puts the fields back."""

    message: str
    sent: dict[str, object]
    # What the browser's address becomes, so that a reload sends nothing again.
    address: str


def note_refusal(request: HttpRequest, error: CallerError, address: str = "") -> None:
    is_post = request.method == "POST"
    fields = request.POST if is_post else request.GET
    sent: dict[str, object] = {
        "method": "post" if is_post else "get",
        "action": request.path,
        "fields": {name: values for name, values in fields.lists() if name not in _NOT_TYPED},
        "field": getattr(error, "field", ""),
    }
    said = f"{'Nothing was changed.' if is_post else 'One field was not used.'} {error}"
    request.refused = RefusedForm(said, sent, address)  # type: ignore[attr-defined]


def refuse_form(request: HttpRequest, error: CallerError) -> HttpResponse:
    if request.headers.get("HX-Request"):  # The page is still there, with what was typed.
        return error_page(request, error)
    address = page_of_form(request)
    note_refusal(request, error, address)
    return _show_again(request, address, error)


def refuse_address(request: HttpRequest, error: CallerError) -> HttpResponse:
    """A mistyped filter is a refused form too: the page comes without that filter."""
    others = request.GET.copy()
    if request.headers.get("HX-Request") or not others.pop(getattr(error, "field", ""), None):
        return error_page(request, error)
    if not hasattr(request, "refused"):
        note_refusal(request, error)
    return _show_again(request, f"{request.path}?{others.urlencode()}", error)


def page_of_form(request: HttpRequest) -> str:
    """The page that a form was sent from, with its filters. Else the nearest page above the form's target."""
    came_from = request.headers.get("HX-Current-URL") or request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(came_from, allowed_hosts={request.get_host()}):
        parts = urlsplit(came_from)
        if _is_page(parts.path):
            return f"{parts.path}?{parts.query}".removesuffix("?")
    steps = request.path.strip("/").split("/")
    above = (f"/{'/'.join(steps[:length])}/" for length in range(len(steps), 0, -1))
    return next(filter(_is_page, above), "/")


def error_page(request: HttpRequest, error: CallerError) -> HttpResponse:
    heading = {403: "Not allowed", 404: "Not found"}.get(error.status, "That cannot be done")
    return render(request, "error.html", {"heading": heading, "message": str(error)}, status=error.status)


def _show_again(request: HttpRequest, address: str, error: CallerError) -> HttpResponse:
    path, _, query = address.partition("?")
    request.method, request.path, request.path_info, request.GET = "GET", path, path, QueryDict(query)
    request.resolver_match = match = resolve(path)
    with suppress(Http404):
        response: HttpResponse = match.func(request, **match.kwargs)
        # The page may be gone by now, or be a fragment or a download, which has no place for the message.
        if response.status_code in (200, error.status) and _MESSAGE_MARK in response.content:
            response.status_code = error.status
            return response
    return error_page(request, error)


def _is_page(path: str) -> bool:
    try:
        return getattr(resolve(path).func, "is_page", False)
    except Resolver404:
        return False
