import pytest
from django.db.models import F

from memory.exchange import backup
from memory.extraction.jobs import extract
from memory.health import brief
from memory.health.alerts import send_alerts
from memory.intake import erasure
from memory.models import Alert, Conversation, DefinedProfile, Memory, Refusal, Space, TurnReceipt, Watch
from memory.purge import purge_owed
from memory.receipts import review
from memory.receipts.lanes.report import report
from memory.sample import load, script
from memory.sample.load import Loaded
from memory.watch import journal
from memory.watch.questions import Wanted
from tests.support.anthropic_standin import AnthropicStandIn
from tests.watch.pottery import store_notes


@pytest.fixture
def small(keyword_only, monkeypatch):
    """The same loading, with less to wait for."""
    notes, conversations, turns = script.notes, script.conversations, script.turns
    monkeypatch.setattr(script, "notes", lambda now: [(lane, some[:2]) for lane, some in notes(now)])
    monkeypatch.setattr(script, "conversations", lambda now: list(conversations(now))[:2])
    monkeypatch.setattr(script, "turns", lambda now: turns(now)[::20])
    monkeypatch.setattr(script, "questions", lambda: [Wanted("Anything?", Memory.objects.latest("id").id)])
    monkeypatch.setattr(load, "WATCH_WEEK", {0: None})


@pytest.mark.sqlite
def test_the_sample_shows_the_product_and_troubles_nobody(receiver, options, monkeypatch, cli):
    with AnthropicStandIn() as model:
        for name, value in model.environment().items():
            monkeypatch.setenv(name, value)
        options(model=model.environment()["HOLDFAST_MODEL"], quiet_seconds=0)
        assert load.load() is Loaded.NOW
        for _ in range(3):
            extract()
        assert model.requests == []

    assert Memory.objects.filter(metadata__source="model-written sample").count() == 302
    assert Memory.objects.filter(state="revised").count() == 15
    assert set(Refusal.objects.values_list("cause", flat=True)) == {"tool_output"}
    assert Conversation.objects.filter(opened_by="assistant").count() == 1

    assert not Memory.objects.exclude(recorded_at=F("first_at")).exists()
    assert [each.notes for each in brief.compose().learned] == [6]

    week = report("sample", 7)
    assert (len(week.lanes), week.total.turns) == (5, TurnReceipt.objects.count())
    assert [(lane.name, lane.main_cause) for lane in week.troubled] == [("nightly-report", "unknown_space")]
    space = Space.objects.get().id
    assert 0 < sum(lane.usage.used for lane in week.lanes) < sum(lane.usage.judged for lane in week.lanes)
    assert review.marked_wrong(space) and review.never_used(space)
    assert DefinedProfile.objects.get().prefix == "sample"
    watch = Watch.objects.get()
    assert journal.standing(watch).state == "holding"
    assert watch.runs.filter(state="regressed").count() == 1

    send_alerts()
    assert (Alert.objects.get().key, receiver.bodies) == ("lane-starved:nightly-report", [])
    assert "ok       lanes" in cli("doctor").stdout


@pytest.mark.sqlite
def test_a_load_that_was_cut_short_finishes_without_doubling(small, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(load, "_set_watch", interrupt)
        load.load()
    before = Memory.objects.count(), TurnReceipt.objects.count()
    assert (load.load(), load.load()) == (Loaded.NOW, Loaded.BEFORE)
    assert (Memory.objects.count(), TurnReceipt.objects.count()) == before


def test_removal_takes_all_of_the_sample_and_nothing_else(small, api, cli):
    load.load()
    api.remember("The boat is moored at pier seven.", space="sample/mine")
    api.recall("Where is the boat?", space="sample/mine")
    assert "removed" in cli("sample", "remove").stdout
    assert [space.name for space in Space.objects.all()] == ["sample/mine"]
    assert [lane.name for lane in report().lanes] == ["chat"]
    assert (Memory.objects.count(), Watch.objects.count(), DefinedProfile.objects.count()) == (1, 0, 0)
    assert load.load() is Loaded.REMOVED

    assert cli("sample", "load").exit_code == 0
    erasure.erase_space(Space.objects.get(name="sample"))
    purge_owed()
    assert TurnReceipt.objects.count() == 1


def test_the_sample_is_still_the_sample_after_a_restore(small, cli, tmp_path):
    load.load()
    backup.back_up(tmp_path / "backup.zip")
    backup.restore(tmp_path / "backup.zip")
    assert "removed" in cli("sample", "remove").stdout
    assert (Space.objects.count(), TurnReceipt.objects.count()) == (0, 0)


def test_a_users_own_space_named_sample_is_left_alone(store):
    store_notes(["Sample 14 is in the freezer."], space="sample")
    assert (load.load(), load.remove()) == (Loaded.NAME_TAKEN, False)
    assert Memory.objects.get().text == "Sample 14 is in the freezer."
