import shutil
import subprocess

import pytest
import yaml
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from memory.receipts.lanes import rollup, running_totals
from memory.receipts.purge import delete_receipts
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
    rollup.roll_up()
    value = figures(api)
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
    assert "acme" not in str(value)


def figures(api):
    text = api.client.get("/metrics").content.decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(each.name.removeprefix("holdfast_"), *each.labels.values()): each.value for each in samples}


def test_counters_count_each_turn_once_and_never_go_down(api):
    api.remember("The ladder is in the barn")
    [block] = {api.recall("where is the ladder?")["block"] for _ in range(3)}
    api.recall("where is the ladder?", space="mistyped")
    rollup.roll_up()
    rollup.roll_up()
    delete_receipts("s")
    value = figures(api)
    assert (value["turns_total", "chat", "packed"], value["turns_total", "chat", "unknown_space"]) == (3, 1)
    assert value["recall_duration_seconds_count", "live"] == 4
    assert value["block_characters_sum", "live"] == 3 * len(block)
    assert (
        value["block_characters_bucket", "250.0", "live"]
        == value["block_characters_bucket", "+Inf", "live"]
        == 3
    )


def test_lanes_past_the_limit_share_one_series(api, monkeypatch):
    monkeypatch.setattr(running_totals, "LANES_IN_METRICS", 2)
    for lane in "abcda":
        api.recall("anything", lane=lane)
        rollup.roll_up()
    turns = {key[1]: count for key, count in figures(api).items() if key[0] == "turns_total"}
    assert turns == {"a": 2, "b": 1, "(other)": 2}


@pytest.mark.skipif(
    not shutil.which("promtool"), reason="promtool is not installed: `apt install prometheus`."
)
def test_the_alert_rules_fire_for_a_starved_lane_a_stuck_inbox_and_a_paused_model(tmp_path):
    series = {
        'holdfast_lane_starved{lane="schedule"}': "1x30",
        'holdfast_lane_starved{lane="chat"}': "0x30",
        "holdfast_inbox_age_seconds": "0+60x30",
        'holdfast_model_state{state="needs_person"}': "1x30",
    }
    firing = 'count by (alertname, lane) (ALERTS{alertstate="firing"})'
    expected = ['{alertname="HoldfastLaneStarved", lane="schedule"}', '{alertname="HoldfastInboxStuck"}']
    expected.append('{alertname="HoldfastModelNeedsPerson"}')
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
