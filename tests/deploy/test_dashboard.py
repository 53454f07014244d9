"""The Grafana dashboard's queries, on a real Prometheus that scrapes Holdfast as the manual says."""

import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from wsgiref.simple_server import WSGIRequestHandler, make_server

import httpx2
import pytest
import yaml
from django.core.wsgi import get_wsgi_application
from django.db import connections

from memory.extraction.jobs import PROBE
from memory.jobs import record_heartbeat
from memory.llm import gateway
from memory.predicates.model_budget import Purpose
from memory.receipts.lanes.rollup import roll_up
from tests.support.environment import ROOT
from tests.support.openai_standin import MODEL, OpenAiStandIn
from tests.support.processes import eventually, free_port

pytestmark = [
    pytest.mark.sqlite,
    pytest.mark.skipif(not shutil.which("prometheus"), reason="`apt install prometheus` is needed."),
]

PANELS = json.loads((ROOT / "deploy/grafana-dashboard.json").read_text())["panels"]
QUERIES = {
    (panel["title"], target["refId"]): target for panel in PANELS for target in panel.get("targets", ())
}


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    def serve():
        server.serve_forever(0.02)
        connections.close_all()

    with make_server("127.0.0.1", 0, get_wsgi_application(), handler_class=Quiet) as server:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def prometheus_scraping(port, token, folder):
    config = yaml.safe_load(
        re.search(r"```yaml\n(.*?)```", (ROOT / "docs/dashboards.md").read_text(), re.S)[1]
    )
    shutil.copy(ROOT / "deploy/alerts.yml", folder)
    (folder / "token").write_text(token)
    [job] = config["scrape_configs"]
    job["authorization"]["credentials_file"] = "token"
    # Two instances that tell the same figures, as two web servers do.
    job["static_configs"] = [
        {"targets": [f"127.0.0.1:{port}"], "labels": {"instance": name}} for name in "ab"
    ]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config | {"global": {"scrape_interval": "1s"}}))
    address = f"127.0.0.1:{free_port()}"
    process = subprocess.Popen(
        [
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={address}",
        ],
        cwd=folder,
        stderr=subprocess.DEVNULL,
    )

    def query(expression, at=None):
        assert process.poll() is None
        expression = expression.replace("$job", job["job_name"]).replace("$__rate_interval", "5m")
        try:
            reply = httpx2.get(
                f"http://{address}/api/v1/query",
                params={"query": expression} | ({"time": at} if at else {}),
                trust_env=False,
            )
        except httpx2.ConnectError:
            return []
        assert reply.status_code in (200, 503), reply.text
        return reply.json()["data"]["result"] if reply.status_code == 200 else []

    try:
        yield query
    finally:
        process.kill()
        process.wait()


def test_every_panel_shows_what_happened_and_two_instances_do_not_double_it(
    api, options, monkeypatch, tmp_path
):
    def traffic():
        for _ in range(3):
            api.recall("where is the ladder?")
        api.recall("who won the cup in 1974?")
        api.recall("where is the ladder?", space="mistyped", lane="schedule")
        assert isinstance(gateway.ask(Purpose.CHAT, PROBE), str)
        roll_up()

    def scraped(turns):
        """The moment at which Prometheus had these from both instances."""
        results = query(f'holdfast_turns_total{{lane="schedule"}} == {turns}')
        return len(results) == 2 and results[0]["value"][0]

    with OpenAiStandIn() as model, serving() as port, prometheus_scraping(port, api.token, tmp_path) as query:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
            monkeypatch.setenv(name, model.environment()[name])
        options(model=f"openai:{MODEL}")
        api.remember("The ladder is in the barn")
        api.capture("The drill is in the shed.")
        record_heartbeat("mirror", 10, 0.1, "OSError")
        for turns in (1, 2):
            traffic()
            moment = eventually(lambda turns=turns: scraped(turns), what="a scrape")

        shown = {}
        for (title, _), target in QUERIES.items():
            results = query(target["expr"], moment)
            assert results, title
            for result in results:
                legend = target.get("legendFormat", "").replace("{{", "{").replace("}}", "}")
                shown[title, legend.format(**result["metric"])] = float(result["value"][1])
        each = query('60 * rate(holdfast_turns_total{lane="schedule"}[5m])', moment)

    assert all(figure >= 0 for figure in shown.values())  # Which also rules out NaN.
    assert shown["Share of turns that got memory", "chat"] == pytest.approx(0.75, abs=0.05)
    assert shown["Share of turns that got memory", "schedule"] == 0
    assert shown["Turns a minute, by lane", "schedule"] == pytest.approx(
        max(float(r["value"][1]) for r in each)
    )
    assert shown["Empty turns a minute, by cause", "unknown_space"] > 0
    assert 0 < shown["Recall time", "live, median"] <= shown["Recall time", "live, 95th percentile"]
    assert shown["Mean block size", "live"] == pytest.approx(
        len(api.recall("where is the ladder?")["block"]), rel=0.2
    )
    assert shown["Calls a minute, by outcome", "ok"] > 0
    assert shown["Jobs in trouble", ""] == shown["Inbox", "pending"] == 1
