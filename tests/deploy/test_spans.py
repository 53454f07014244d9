"""Spans, as a collector on loopback receives them over OTLP."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from holdfast.server.checks import usable_tracing
from memory import tracing
from memory.extraction.trial import try_model
from tests.agents.examples import examples
from tests.support.openai_standin import MODEL, OpenAiStandIn, fails
from tests.support.processes import Server, eventually

pytestmark = pytest.mark.sqlite

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
TRACEPARENT = f"00-{TRACE}-{PARENT}-01"
RECALL = {"space": "acme-marmot", "lane": "chat", "conversation": "walrus", "query": "where is the ladder?"}


class Receiving(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/traces"
        self.server.received += self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Collector(ThreadingHTTPServer):
    received = b""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"

    def spans(self):
        tracing.provider_for(self.url).force_flush()
        sent = ExportTraceServiceRequest.FromString(self.received).resource_spans
        return {span.name: span for each in sent for scope in each.scope_spans for span in scope.spans}


@pytest.fixture
def collector(options):
    with Collector(("127.0.0.1", 0), Receiving) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        options(traces_url=server.url)
        yield server
        tracing.provider_for(server.url).force_flush()
        server.shutdown()


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


def test_a_recall_joins_its_callers_trace_and_its_receipt_keeps_the_id(api, collector):
    api.remember("The ladder is in the barn", space="acme-marmot")
    receipt = api.call("POST", "recall", RECALL, traceparent=TRACEPARENT).json()["receipt"]
    spans = collector.spans()
    request, search = spans["POST /api/v1/recall"], spans["search_memory"]
    assert (request.trace_id.hex(), request.parent_span_id.hex()) == (TRACE, PARENT)
    assert (search.trace_id.hex(), search.parent_span_id) == (TRACE, request.span_id)
    expected = {"gen_ai.memory.record.count": 1, "holdfast.lane": "chat", "holdfast.outcome": "packed"}
    assert attributes(search).items() >= (expected | {"holdfast.receipt.id": receipt}).items()
    assert api.get(f"receipts/{receipt}")["trace_id"] == TRACE
    assert spans["upsert_memory"].trace_id.hex() != TRACE


def test_no_span_holds_a_memory_a_query_a_name_or_the_words_of_a_fault(api, collector, monkeypatch):
    def fault(*arguments):
        raise ValueError("The ladder is in the barn")

    api.remember("The ladder is in the barn", space="acme-marmot")
    api.capture("The ladder is green.", space="acme-marmot", conversation="walrus")
    api.post("recall", **RECALL)
    api.get("conversations/walrus/messages?space=acme-marmot")
    assert api.call("GET", "walrus/ladder").status_code == 404
    monkeypatch.setattr("memory.recall.turn.pack", fault)
    assert api.call("POST", "recall", RECALL).status_code == 500
    spans = collector.spans()
    assert attributes(spans["search_memory"])["error.type"] == "ValueError"
    assert attributes(spans["create_memory"])["gen_ai.memory.record.count"] == 1
    assert [
        word for word in (b"ladder", b"marmot", b"walrus", api.token.encode()) if word in collector.received
    ] == []


def test_a_model_call_is_a_span_with_its_cause_and_without_its_words(store, collector, options, monkeypatch):
    with OpenAiStandIn() as model:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
            monkeypatch.setenv(name, model.environment()[name])
        options(model=f"openai:{MODEL}")
        model.script(fails(429, "Slow down, Juniper", code="slow_down"))
        try_model()
    assert attributes(collector.spans()[f"chat {MODEL}"])["error.type"] == "rate_limit"
    assert b"Juniper" not in collector.received


def test_nothing_is_sent_to_a_collector_that_only_the_shell_names(api, collector, options, monkeypatch):
    options(traces_url="")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    traced, untraced, garbled = (
        api.call("POST", "recall", RECALL, **headers).json()["receipt"]
        for headers in ({"traceparent": TRACEPARENT}, {}, {"traceparent": "00-nonsense"})
    )
    assert [api.get(f"receipts/{each}")["trace_id"] for each in (traced, untraced, garbled)] == [
        TRACE,
        None,
        None,
    ]
    with tracing.span("any") as span:
        assert not span.is_recording()
    assert collector.spans() == {}


def test_a_missing_extra_is_announced(options, monkeypatch):
    options(traces_url="http://127.0.0.1:4318")
    assert usable_tracing() == []
    monkeypatch.setattr(tracing, "find_spec", lambda name: None)
    assert "`otel` extra" in usable_tracing()[0].hint


def test_the_manuals_settings_for_a_local_model_and_a_collector_work_in_a_served_process(
    embedding_model, collector, tmp_path
):
    lines = "".join(examples("docs/extraction.md", "sh") + examples("docs/dashboards.md", "sh")).splitlines()
    local = " ".join(line for line in lines if "127.0.0.1" in line)
    with OpenAiStandIn() as model:
        local = local.replace("http://127.0.0.1:11434", model.url).replace(
            "http://127.0.0.1:4318", collector.url
        )
        variables = dict(re.findall(r"(\w+)=(\S+)", local.replace(":MODEL", f":{MODEL}")))
        with Server(tmp_path, **variables, OTEL_BSP_SCHEDULE_DELAY="50") as server:
            said = [{"type": "human", "content": "The van is blue."}]
            server.post("capture", space="s", lane="chat", conversation="c", messages=said)
            server.post("flush", space="s", wait=True)
            assert (
                server.get("memories?space=s&kind=fact")["items"][0]["text"]
                == "The user said: The van is blue."
            )
            eventually(lambda: {"create_memory", f"chat {MODEL}"} <= collector.spans().keys())
