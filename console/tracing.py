"""Puts each API request into its caller's trace."""

from http import HTTPMethod

from django.http import HttpRequest, HttpResponseBase
from opentelemetry.trace import SpanKind

from console.middleware import Handler
from memory import tracing


def traced(handle: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path.startswith("/api/"):
            return handle(request)
        method = str(request.method) if request.method in HTTPMethod.__members__ else "_OTHER"
        with (
            tracing.continuing(request.META.get("HTTP_TRACEPARENT", "")),
            tracing.span(method, {"http.request.method": method}, SpanKind.SERVER) as span,
        ):
            response = handle(request)
            # The route's pattern: the path itself can name a space or a conversation.
            if request.resolver_match:
                span.update_name(f"{method} /{request.resolver_match.route}")
                span.set_attribute("http.route", f"/{request.resolver_match.route}")
            span.set_attribute("http.response.status_code", response.status_code)
            if response.status_code >= 500:
                tracing.mark_failed(span, str(response.status_code))
            return response

    return middleware
