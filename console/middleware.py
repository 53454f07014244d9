"""What every request passes."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, JsonResponse
from django_htmx.http import HttpResponseClientRedirect

from console.api.base import error_reply
from console.pages.handling import link
from console.pages.refusals import page_of_form
from memory import users
from memory.health.readiness import NO_DATABASE, why_not_ready

Handler = Callable[[HttpRequest], HttpResponseBase]

# plotly's WebGL traces compile their shaders' glue with eval, and its charts set inline styles.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"alive": True})


def ready(request: HttpRequest) -> JsonResponse:
    if cause := why_not_ready():
        refusal = JsonResponse({"ready": False, "cause": cause}, status=503)
        # Django would log an error for each probe of a process that is only starting.
        refusal._has_been_logged = cause != NO_DATABASE  # type: ignore[attr-defined]
        return refusal
    return JsonResponse({"ready": True})


PROBES = {"/healthz": alive, "/readyz": ready}


def probes(handle: Handler) -> Handler:
    """Ahead of the Host check and the TLS redirect: a container's probe comes by address, over plain HTTP."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        return PROBES.get(request.path, handle)(request)

    return middleware


def content_security_policy(handle: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = handle(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def api_errors(handle: Handler) -> Handler:
    """Refusals that come before any route (host, path, method) have the API's shape too."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path.startswith("/api/"):
            return handle(request)
        try:
            request.get_host()
        except DisallowedHost:
            return error_reply(
                400, "bad_host", "Host: not a name of this server. See HOLDFAST_ALLOWED_HOSTS."
            )
        response = handle(request)
        if response.status_code not in (404, 405) or "json" in response.get("Content-Type", ""):
            return response
        if response.status_code == 404:
            return error_reply(404, "not_found", "There is no such route. They are listed at /api/v1/docs.")
        refusal = error_reply(405, "method_not_allowed", f"This route takes {response['Allow']}.")
        refusal["Allow"] = response["Allow"]
        return refusal

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a sign-in, which gives it its grant. The API takes tokens instead, and never a cookie."""

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        if request.path.startswith("/api/"):
            return None
        if request.user.is_authenticated:
            request.auth = users.grant_for(request.user)  # type: ignore[attr-defined]
        redirect: HttpResponse | None = super().process_view(request, view_func, view_args, view_kwargs)  # type: ignore[assignment]
        from_htmx = request.headers.get("HX-Request")
        if redirect and (from_htmx or request.method == "POST"):
            # Onward to the page, not to its form's target or fragment. And htmx would swap the sign-in into a panel.
            answer = HttpResponseClientRedirect if from_htmx else HttpResponseRedirect
            return answer(link("signin", next=page_of_form(request)))
        return redirect
