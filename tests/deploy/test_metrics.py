import shutil
import subprocess

import pytest
import yaml
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import Api
from tests.support.environment import ROOT
from workers.schedule import Job, run_round


def test_metrics_need_a_token_for_the_whole_installation(store):
    assert Client().get("/metrics").status_code == 401
    assert Api("user/4").client.get("/metrics").status_code == 403
    assert Api(read_only=True).client.get("/metrics").status_code == 200


def test_metrics_show_a_starved_lane_a_waiting_inbox_and_a_failing_job_but_no_space(api, options):
    options(daily_ceiling=100)
    api.remember("The ladder is in the barn", space="acme-secret")
    api.capture("The drill is in the shed.", space="acme-secret")
    for _ in range(30):
        api.recall("where is the ladder?", space="acme-secret")
        api.recall("where is the ladder?", space="acme-typo", lane="schedule")
    run_round(Job("broken", "memory.nowhere", "upkeep", every=60))
    text = api.client.get("/metrics").content.decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    value = {
        (sample.name.removeprefix("holdfast_"), *sample.labels.values()): sample.value for sample in samples
    }
    assert [value[name, "schedule"] for name in ("lane_turns", "lane_empty_turns", "lane_starved")] == [
        30,
        30,
        1,
    ]
    assert [value[name, "chat"] for name in ("lane_turns", "lane_empty_turns", "lane_starved")] == [30, 0, 0]
    assert value["inbox_entries", "pending"] == value["job_failing", "broken"] == 1
    assert value["ceiling_used_ratio",] == 0.25
    assert value["inbox_age_seconds",] > 0 and value["recall_seconds", "50"] > 0
    assert ("ledger_conversations", "parked") in value
    assert "acme" not in text


@pytest.mark.skipif(
    not shutil.which("promtool"), reason="promtool is not installed: `apt install prometheus`."
)
def test_the_alert_rules_fire_for_a_starved_lane_and_a_stuck_inbox(tmp_path):
    series = {
        'holdfast_lane_starved{lane="schedule"}': "1x30",
        'holdfast_lane_starved{lane="chat"}': "0x30",
        "holdfast_inbox_age_seconds": "0+60x30",
    }
    firing = 'count by (alertname, lane) (ALERTS{alertstate="firing"})'
    expected = ['{alertname="HoldfastLaneStarved", lane="schedule"}', '{alertname="HoldfastInboxStuck"}']
    case = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [
            {"expr": firing, "eval_time": "4m", "exp_samples": []},
            {
                "expr": firing,
                "eval_time": "20m",
                "exp_samples": [{"labels": one, "value": 1} for one in expected],
            },
        ],
    }
    cases = tmp_path / "cases.yml"
    cases.write_text(yaml.safe_dump({"rule_files": [str(ROOT / "deploy" / "alerts.yml")], "tests": [case]}))
    done = subprocess.run(["promtool", "test", "rules", cases], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
