"""A writer that began before an erasure stores nothing more there, and is told."""

import os
import time

import pytest

from memory import purge
from memory.access import OPERATOR
from memory.exchange import batch, dropbox, mirror, uploads
from memory.models import Conversation, Message, Space

pytestmark = pytest.mark.usefixtures("keyword_only")


def note(number):
    return {"type": "note", "origin": f"n{number}", "text": f"Crate {number} holds quokkafern seeds."}


@pytest.mark.parametrize("path", ["spaces/user/7", "spaces/user?subtree=true"])
def test_case_53_an_upload_stops_when_its_space_is_erased(api, traces, monkeypatch, path):
    lines = "".join(f"Crate {number} holds quokkafern seeds.\n" for number in range(150)).encode()
    uploads.receive(OPERATOR, "quokkafern.txt", len(lines), [lines], "user/7", None)
    take = batch.import_notes.take

    def take_then_erase(*arguments):
        monkeypatch.setattr(batch.import_notes, "take", take)
        results = take(*arguments)
        api.delete(path)
        return results

    monkeypatch.setattr(batch.import_notes, "take", take_then_erase)
    uploads.import_uploads()
    assert not Space.objects.exists()
    [told] = uploads.recent(OPERATOR)
    assert "was erased after it began" in " ".join(told.report.details())
    assert traces("quokkafern", "user/7") == []


def test_case_53_an_import_over_the_api_is_stopped_also_after_the_purge_and_a_new_one_is_not(api):
    api.post("import", space="s", items=[note(1)], run="first")
    api.delete("spaces/s")
    purge.purge_owed()
    reply = api.call("POST", "import", {"space": "s", "items": [note(2)], "run": "first"})
    assert (reply.status_code, reply.json()["error"]["message"][:27]) == (409, "run: the import was stopped")
    assert not Space.objects.exists()
    assert api.post("import", space="s", items=[note(3)], run="second")["results"][0]["outcome"] == "added"


def test_an_import_skips_a_conversation_that_was_erased_while_it_ran(api, traces):
    def send(number, conversation):
        said = {"type": "message", "conversation": conversation, "id": str(number), "role": "user"}
        item = said | {"content": f"Crate {number} holds {conversation} seeds."}
        return api.post("import", space="s", items=[item], run="first")["results"][0]["outcome"]

    send(1, "poppy")
    api.delete("conversations/poppy?space=s")
    assert (send(2, "poppy"), send(3, "lupin")) == ("skipped", "added")
    assert traces("poppy seeds") == []


@pytest.mark.parametrize("erased", ["conversations/c?space=s", "spaces/s", "memories/{id}?erase=true"])
def test_case_53_a_reply_that_the_console_waited_for_is_not_kept(
    api, operator, model, while_the_model_answers, erased
):
    api.capture("The quokkafern seeds are in the shed.")
    memory = api.remember("Quokkafern seeds like frost.")["id"]
    while_the_model_answers(lambda: api.delete(erased.format(id=memory)))
    page = operator.post(
        f"/conversations/{Conversation.objects.get().id}/say/", {"text": "Where?"}, follow=True
    )
    assert "reply was not kept" in page.text
    assert not Message.objects.filter(role="assistant").exists()
    assert Space.objects.exists() == (erased != "spaces/s")
    assert Conversation.objects.get().erased == erased.startswith("conversations")


def test_lines_in_a_drop_box_go_with_their_space(api, traces, settings):
    api.remember("Bins go out on Tuesday.")
    registered = mirror.register(settings.HOLDFAST.home / "mirror", "s", scheduled=True, git=False)
    box = settings.HOLDFAST.home / "mirror" / "_inbox.md"
    box.write_text("- The quokkafern seeds are in the shed.\n")
    os.utime(box, (time.time() - 1,) * 2)
    api.delete("spaces/s")
    assert dropbox.take_from(registered) == 0
    assert (traces("quokkafern"), Space.objects.exists()) == ([], False)
