"""OpenTelemetry spans. They hold names of operations and numbers: no memory, query, space or conversation."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings
from opentelemetry import context, trace
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from memory import __version__
from memory.predicates.limits import LABEL_LENGTH, NAME_LENGTH
from memory.predicates.redaction import clean_name

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

Attributes = Mapping[str, str | int | float | bool]

# It bounds how long a process waits, as it stops, for a collector that is down.
EXPORT_SECONDS = 3


@contextmanager
def span(
    name: str, attributes: Attributes | None = None, kind: SpanKind = SpanKind.INTERNAL
) -> Iterator[Span]:
    tracer = _tracer(settings.HOLDFAST.traces_url)
    if tracer is None:
        yield trace.INVALID_SPAN
        return
    # An exception's own words can quote a memory, so only its type is kept.
    with tracer.start_as_current_span(
        name, kind=kind, attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current
        except Exception as error:
            mark_failed(current, type(error).__name__)
            raise


@contextmanager
def memory_span(operation: str, lane: str) -> Iterator[Span]:
    """`operation` is one of those that OpenTelemetry's GenAI conventions name for a memory."""
    with span(operation, {"gen_ai.operation.name": operation}) as current:
        if current.is_recording():
            current.set_attribute("holdfast.lane", clean_name(lane[:NAME_LENGTH])[:LABEL_LENGTH])
        yield current


def mark_failed(failed: Span, cause: str) -> None:
    failed.set_attribute("error.type", cause)
    failed.set_status(StatusCode.ERROR)


@contextmanager
def continuing(traceparent: str) -> Iterator[None]:
    """Within the caller's trace, if the header names one. It needs no collector: receipts keep the id anyway."""
    token = context.attach(TraceContextTextMapPropagator().extract({"traceparent": traceparent}))
    try:
        yield
    finally:
        context.detach(token)


def current_trace_id() -> str | None:
    current = trace.get_current_span().get_span_context()
    return trace.format_trace_id(current.trace_id) if current.is_valid else None


def can_export() -> bool:
    try:
        return all(map(find_spec, ("opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http")))
    except ModuleNotFoundError:
        return False


def send_what_is_left() -> None:
    """For a process that ends without Python's exit handlers."""
    if _tracer(url := settings.HOLDFAST.traces_url):
        provider_for(url).shutdown()


@cache
def provider_for(url: str) -> "TracerProvider":
    """Not the global provider, which would also send the spans of libraries, with whatever those put in them."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk import trace as sdk
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    endpoint = url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1/traces"
    service = {
        "service.name": os.environ.get("OTEL_SERVICE_NAME") or "holdfast",
        "service.version": __version__,
    }
    provider = sdk.TracerProvider(resource=Resource.create(service))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=EXPORT_SECONDS)))
    return provider


@cache
def _tracer(url: str) -> Tracer | None:
    """A missing extra is announced by a check at the start."""
    return provider_for(url).get_tracer("holdfast", __version__) if url and can_export() else None
