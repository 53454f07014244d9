from datetime import timedelta

import pytest
from django.utils import timezone

from memory.index import snapshots
from memory.intake import jobs, remember
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft
from memory.models import Erasure, Memory, Message, Space
from tests.support.traces import places_with

SAID = "My locker word is quokkafern."


@pytest.fixture
def traces(settings, store):
    return lambda: places_with("quokkafern", settings.HOLDFAST.home)


@pytest.fixture
def talk(api, traces):
    """A conversation, a fact drawn from it, a snapshot and a receipt."""
    api.capture(
        {"role": "user", "content": SAID, "id": "1"},
        {"role": "user", "content": "Biscuit is my dog.", "id": "2"},
    )
    fact = Draft(
        "The user's locker word is quokkafern", kind="fact", message_ids=(Message.objects.get(position=0).id,)
    )
    remember.submit("s", [fact], lane="chat", writer="test")
    api.flush()
    snapshots.fold(Space.objects.get())
    assert "quokkafern" in api.recall("locker word")["block"]
    assert traces()
    return {memory["kind"]: memory["id"] for memory in api.memories() if "quokkafern" in memory["text"]}


@pytest.mark.parametrize("kind", ["quote", "fact"])
def test_erasing_a_memory_leaves_its_text_nowhere(api, talk, traces, kind):
    assert api.delete(f"memories/{talk[kind]}?erase=true")["text"] == ""
    assert "quokkafern" not in api.recall("locker word")["block"]
    assert api.post("flush", space="s")["pending"] == 1
    assert api.flush()["pending"] == 0
    assert traces() == []
    assert api.texts() == ["Biscuit is my dog."]


@pytest.mark.parametrize("path", ["conversations/c?space=s", "spaces/s"])
def test_erasing_a_conversation_or_a_space_leaves_its_text_nowhere(api, talk, traces, path):
    api.remember("Bins go out on Tuesday", space="other")
    api.capture("Say quokkafern at the desk.")
    api.recall("is it quokkafern?", conversation="c")
    api.delete(path)
    assert api.texts() == []
    assert api.flush()["pending"] == 0
    assert traces() == []
    assert api.texts("other") == ["Bins go out on Tuesday"]


def test_an_erased_space_starts_afresh(api, talk):
    api.delete("spaces/s")
    api.remember("Bins go out on Tuesday")
    assert api.call("GET", f"memories/{talk['fact']}").status_code == 404
    api.flush()
    assert api.texts() == ["Bins go out on Tuesday"]
    assert Space.with_erased.count() == Memory.objects.count() == 1


@pytest.mark.parametrize("by_the_first_release", [False, True])
def test_an_import_does_not_bring_erased_text_back_but_a_person_can(api, talk, by_the_first_release):
    api.delete(f"memories/{talk['quote']}?erase=true")
    if by_the_first_release:  # It left tombstones, but no fingerprints.
        Erasure.objects.all().delete()
    assert api.capture({"role": "user", "content": SAID, "id": "1"})["repeated"] == 1
    capture("s", "copy", [Incoming("user", SAID)], lane="import", bulk=True)
    remember.submit("s", [Draft(SAID)], lane="import", writer="import", bulk=True)
    api.flush()
    assert api.texts() == ["Biscuit is my dog."]
    assert not Message.objects.filter(text=SAID).exists()
    assert api.remember(SAID)["outcome"] == "stored"


def test_erasing_one_passage_keeps_the_rest_of_its_message(api, traces):
    api.capture(
        f"{'The hedge wants cutting before the birds nest. ' * 15}\n\n{SAID} {'It opens the far locker. ' * 20}"
    )
    api.flush()
    api.delete(f"memories/{api.memories()[1]['id']}?erase=true")
    api.flush()
    assert traces() == []
    assert Message.objects.get().text.startswith(api.texts()[0])


def test_messages_end_with_their_retention_time_and_facts_stay(api, talk, monkeypatch):
    api.patch("spaces/s", message_days=30)
    jobs.apply_retention()
    assert len(api.texts()) == 3
    later = timezone.now() + timedelta(days=31)
    monkeypatch.setattr(timezone, "now", lambda: later)
    jobs.apply_retention()
    assert [memory["kind"] for memory in api.memories()] == ["fact"]
    assert set(Message.objects.values_list("text", flat=True)) == {""}


def test_a_notes_words_go_from_wherever_they_were_repeated(api, traces):
    text = "Mein Wort für den Spind:\nquokkafern, kleingeschrieben."
    note = api.remember(text)["id"]
    block = api.recall("Wort für den Spind")["block"]
    result = [{"type": "tool_result", "tool_use_id": "t1", "content": [{"type": "text", "text": block}]}]
    api.capture(f"{block}\nBiscuit is my dog.", {"role": "user", "content": result}, f"Merke: {text}")
    api.flush()
    api.capture(f"{text} Das gilt weiter.")
    api.delete(f"memories/{note}?erase=true")
    api.flush()
    assert traces() == []
    assert api.texts() == ["Biscuit is my dog.", "[erased]. Das gilt weiter."]


def test_earlier_versions_go_with_a_memory_and_later_ones_stay(api, traces):
    first = api.remember(SAID)["id"]
    second = api.patch(f"memories/{first}", text="My locker word is a plant.")["id"]
    api.patch(f"memories/{second}", text="My locker has a key.")
    api.delete(f"memories/{second}?erase=true")
    api.flush()
    assert (traces(), api.texts()) == ([], ["My locker has a key."])
