"""The watch, brief and doctor as an operator or a CI job meets them."""

import fcntl
import json
import os
import subprocess

import pytest
from django.conf import settings
from django.db import DatabaseError
from django.db.models import F

from memory import jobs
from memory.index import snapshots
from memory.models import DailyLog, Encoding
from tests.support.api import Api
from tests.support.processes import HOLDFAST


@pytest.fixture
def healthy(space):
    jobs.record_heartbeat("flush", every=2, seconds=0.1)
    settings.HOLDFAST.home.chmod(0o700)
    return space


def statuses(result):
    return {check["name"]: check["status"] for check in json.loads(result.stdout)["checks"]}


@pytest.mark.sqlite
def test_exit_codes_tell_the_states_apart(space, cli):
    def watch(*arguments):
        return cli("watch", *arguments, "--space", "s")

    assert watch("run").exit_code == 3
    assert "memories: 4" in watch("on").stdout
    assert watch("run").exit_code == 3
    assert watch("accept").exit_code == 0
    assert watch("run").exit_code == 0
    assert watch("run", "--profile", "lvie").exit_code == 2
    watch("on", "--budget", 120)
    regressed = watch("run")
    assert regressed.exit_code == 1
    assert "Retrieved 4 of 4, packed 0. Misses: 4 cut by budget." in regressed.stdout
    assert json.loads(watch("status", "--json").stdout)["state"] == "regressed"
    assert "reason: is needed" in watch("accept").stderr
    assert "Recall got worse" in cli("brief").stdout
    runs = json.loads(watch("journal", "--json").stdout)["runs"]
    assert [run["state"] for run in runs] == ["regressed", "holding", "not_armed"]
    assert "than 250 characters do: 4 of 4" in watch("tune", "--profile", "live").stdout


@pytest.mark.sqlite
def test_a_damaged_database_does_not_exit_like_a_regression(watch, cli, monkeypatch):
    def damaged(*arguments, **options):
        raise DatabaseError("database disk image is malformed")

    monkeypatch.setattr("memory.watch.journal.run", damaged)
    result = cli("watch", "run", "--space", "s")
    assert (result.exit_code, "holdfast doctor" in result.stderr) == (2, True)


@pytest.mark.sqlite
def test_questions_are_added_from_a_file_once(space, cli, tmp_path):
    file = tmp_path / "questions.yaml"
    assert "cannot be read" in cli("watch", "add", "--file", file, "--space", "s").stderr
    file.write_text("- {ask: 'Who delivers the clay?', text: Marlow}")
    assert "Added 1 of 1" in cli("watch", "add", "--file", file, "--space", "s").stdout
    assert "Added 0 of 1" in cli("watch", "add", "--file", file, "--space", "s").stdout


def test_the_api_runs_a_watch_from_question_to_baseline(space, api):
    asked = [
        {"ask": "Who delivers the clay?", "text": "Marlow"},
        {"ask": "How hot is the kiln?", "text": "1260"},
    ]
    assert len(api.post("watch/questions", space="s", questions=asked)["added"]) == 2
    assert api.post("watch/runs", space="s")["state"] == "not_armed"
    assert api.post("watch/baseline", space="s")["state"] == "holding"
    assert api.post("watch/runs", space="s", budget=120)["misses"]["cut_by_budget"] == 2
    assert api.get("watch?space=s")["state"] == "holding"
    assert len(api.get("watch/runs?space=s")["runs"]) == 2
    assert api.get("brief")["watches"][0]["packed"] == 2
    assert api.call("GET", "brief?day=2001-01-01").status_code == 404


@pytest.mark.sqlite
def test_the_api_holds_a_token_to_its_grant(armed):
    outsider, reader = Api(prefix="other"), Api(read_only=True)
    for path in ("watch?space=s", "watch/runs?space=s", "brief"):
        assert (outsider.call("GET", path).status_code, reader.call("GET", path).status_code) == (403, 200)
    for path, more in (("runs", {}), ("baseline", {}), ("questions", {"questions": []})):
        for caller in (outsider, reader):
            assert caller.call("POST", f"watch/{path}", {"space": "s", **more}).status_code == 403


def test_the_doctor_passes_a_healthy_store(healthy, cli):
    result = cli("doctor")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "No problems.")


@pytest.mark.sqlite
def test_the_doctor_waits_for_the_workers_of_a_server_that_is_starting(space, cli, monkeypatch):
    monkeypatch.setattr("memory.health.doctor.time.sleep", lambda _: jobs.record_heartbeat("flush", 2, 0.1))
    with (settings.HOLDFAST.home / "server.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert statuses(cli("doctor", "--json"))["workers"] == "ok"


@pytest.mark.sqlite
def test_the_doctor_repairs_what_is_derived(healthy, cli):
    snapshots.path_of(snapshots.fold(healthy)).unlink()
    Encoding.objects.filter(pk=Encoding.objects.first().pk).delete()
    for _ in range(2):
        assert statuses(cli("doctor", "--no-repair", "--json"))["index"] == "problem"
    repaired = cli("doctor")
    assert (repaired.exit_code, repaired.stdout.count("Repaired.")) == (0, 2)
    assert statuses(cli("doctor", "--no-repair", "--json"))["index"] == "ok"


@pytest.mark.sqlite
def test_the_doctor_finds_a_day_past_its_ceiling_a_stopped_server_and_an_open_home(healthy, cli):
    DailyLog.objects.update(size=F("ceiling") + 1, day="2020-02-02")
    (settings.HOLDFAST.home / "server.lock").touch()
    settings.HOLDFAST.home.chmod(0o755)
    result = cli("doctor", "--json")
    found = {name: status for name, status in statuses(result).items() if status != "ok"}
    assert (result.exit_code, found) == (
        1,
        {"settings": "warning", "workers": "problem", "ceiling": "problem"},
    )


@pytest.mark.parametrize(
    ("variables", "failing"), [({"HOLDFAST_TIMEZONE": "UTC"}, "settings"), ({}, "database")]
)
def test_the_doctor_says_what_it_could_not_check(tmp_path, variables, failing):
    (tmp_path / "holdfast.sqlite3").write_text("These words are no database." * 100)
    environment = os.environ | {"HOLDFAST_HOME": str(tmp_path)} | variables
    result = subprocess.run([HOLDFAST, "doctor", "--json"], env=environment, capture_output=True, text=True)
    assert (result.returncode, statuses(result)) == (1, {failing: "problem", "the rest": "skipped"})
