from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from memory import spaces
from memory.extraction.jobs import extract
from memory.health import brief
from memory.health.alerts import send_alerts
from memory.health.brief import write_brief
from memory.health.findings import findings
from memory.intake import changes, erasure
from memory.jobs import record_heartbeat
from memory.models import Alert, Event, JobRun, KeptBrief, Memory, Watch, WatchRun
from memory.purge import purge_owed
from memory.watch import bench, journal, switch
from tests.support.anthropic_standin import AnthropicStandIn, fails
from tests.watch.pottery import memory_with, store_notes


def severities():
    return {each.key: each.severity for each in findings() if each.severity != "note"}


def move_to_yesterday():
    yesterday = timezone.localtime().replace(hour=12) - timedelta(days=1)
    Memory.objects.update(recorded_at=yesterday)
    Event.objects.update(at=yesterday)


def test_a_healthy_installation_needs_no_attention(armed):
    record_heartbeat("flush", every=2, seconds=0.1)
    assert findings() == []
    assert brief.compose().headline == "Nothing needs attention."


@pytest.mark.sqlite
def test_with_no_watch_the_brief_does_not_claim_that_all_is_well(space):
    assert "not watched" in brief.compose().headline


def test_starved_and_silent_lanes_are_found(space, api):
    for number in range(40):
        api.recall(f"Who delivers clay {number}?", space="typo", lane="cron")
    api.capture(*(f"Crate {number} is on shelf {number}." for number in range(10)), lane="mail")
    assert severities() == {"lane-starved:cron": "problem", "lane-silent:mail": "warning"}


def test_jobs_that_stopped_or_fail_are_found(store):
    record_heartbeat("flush", every=2, seconds=0.1)
    JobRun.objects.update(finished_at=timezone.now() - timedelta(hours=1))
    record_heartbeat("map", every=2, seconds=0.1, error="MemoryError")
    stopped, failing = findings()
    assert stopped.sentence.startswith("1 job has not run since")
    assert stopped.sentence.endswith("flush.")
    assert "map failed on its last run (MemoryError)" in failing.sentence


def test_the_ceiling_warns_above_80_percent_and_is_a_problem_once_live_entries_wait(space, api):
    used = spaces.day_of("s").size
    spaces.configure("s", daily_ceiling=int(used / 0.79))
    assert severities() == {}
    spaces.configure("s", daily_ceiling=used + 5)
    assert severities() == {"ceiling": "warning"}
    assert api.remember("The new wheel arrives on Friday.")["outcome"] == "deferred"
    assert severities() == {"ceiling": "problem"}


@pytest.mark.sqlite
def test_a_missing_embedder_is_a_problem(keyword_only):
    assert severities() == {"embedder": "problem"}


@pytest.mark.parametrize(
    ("status", "kind", "severity"),
    [(429, "rate_limit_error", "note"), (401, "authentication_error", "problem")],
)
@pytest.mark.sqlite
def test_extraction_is_an_alert_only_when_it_needs_a_person(
    api, options, monkeypatch, status, kind, severity
):
    with AnthropicStandIn() as model:
        for name, value in model.environment().items():
            monkeypatch.setenv(name, value)
        options(model=model.environment()["HOLDFAST_MODEL"], quiet_seconds=0)
        model.default = lambda request: fails(status, kind, "No.", retry_after=600)
        api.capture("We replaced the boiler yesterday, and it cost a lot.")
        for _ in range(3):
            extract()
    (finding,) = [each for each in findings() if each.key == "model"]
    assert finding.severity == severity
    assert brief.compose().extraction.waiting == 1


def test_the_brief_tells_what_was_learned_and_revised_yesterday(space):
    old = memory_with("1260")
    new = changes.edit(old, "test", text="The gas kiln is fired to 1280 degrees.")
    move_to_yesterday()
    store_notes(["The studio closes at six."])
    written = brief.compose()
    (learned,) = written.learned
    assert (learned.notes, learned.revised, len(learned.examples)) == (5, 1, 3)
    assert (learned.revisions[0].old, learned.revisions[0].new) == (old.id, new.id)
    assert written.learned_today[0].examples == [memory_with("closes at six").id]
    assert brief.compose("other").learned == []


def test_the_job_runs_the_watch_first_and_keeps_one_brief_a_day(armed, options):
    options(brief_hour=0)
    switch.switch_on(armed.space, budget=120)
    while write_brief():
        pass
    switch.switch_off(armed.space)
    write_brief()
    assert [line.state for line in brief.read(timezone.localdate()).watches] == ["regressed"]


@pytest.mark.sqlite
def test_no_brief_is_kept_before_its_hour(store, options):
    options(brief_hour=timezone.localtime().hour + 2)
    write_brief()
    assert not KeptBrief.objects.exists()


def test_a_kept_brief_and_alerts_give_up_what_is_erased(watch):
    move_to_yesterday()
    brief.keep(brief.compose())
    send_alerts()
    assert Alert.objects.filter(space="s").exists()
    assert "Marlow" in str(brief.read(timezone.localdate()).as_json())
    erasure.erase_memory(memory_with("Marlow"), "test")
    assert "Marlow" not in str(brief.read(timezone.localdate()).as_json())
    erasure.erase_space(watch.space)
    purge_owed()
    assert "'s'" not in str(KeptBrief.objects.get().body)
    assert not Alert.objects.filter(space="s").exists()


def test_a_watch_runs_when_due_and_again_before_the_brief(watch, options):
    brief_at = timezone.localtime().replace(minute=0, second=0, microsecond=0) + timedelta(hours=2)
    options(brief_hour=brief_at.hour)
    journal.run_watches()
    journal.run_watches()
    assert WatchRun.objects.get().by == "schedule"
    assert Watch.objects.get().due_at == brief_at - journal.BEFORE_THE_BRIEF


@pytest.mark.sqlite
def test_a_watch_that_is_off_neither_runs_nor_alerts(watch):
    switch.switch_off(watch.space)
    journal.run_watches()
    assert (WatchRun.objects.count(), severities()) == (0, {})


@pytest.mark.sqlite
def test_a_watch_that_fails_does_not_hold_up_the_others(watch):
    with patch.object(bench, "search", side_effect=OSError), pytest.raises(OSError):
        journal.run_watches()
    assert journal.run_watches() is False
    assert journal.standing(watch).state == "not_armed"
