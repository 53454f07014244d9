import html

import pytest
from django.contrib.auth import get_user_model
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from memory.health import brief
from memory.health.alerts import send_alerts
from memory.watch import questions, switch
from tests.watch.pottery import memory_with, run_now, store_notes

pytestmark = pytest.mark.sqlite

MARKUP = "<img src=x onerror=alert(1)>"


class Pages:
    def __init__(self):
        self.client = Client(headers={"Referer": "http://testserver/watch/?space=s"})
        self.client.force_login(get_user_model().objects.create(username="operator"))

    def get(self, path):
        reply = self.client.get(path)
        assert reply.status_code == 200
        return reply.content.decode()

    def post(self, action, **fields):
        reply = self.client.post(f"/watch/{action}/", {"space": "s", **fields}, follow=True)
        assert reply.status_code == 200 or "Nothing was changed" in reply.text
        return html.unescape(reply.content.decode())


@pytest.fixture
def pages(store):
    return Pages()


def test_an_empty_installation_teaches_the_next_step(pages):
    assert "There is no space yet" in pages.get("/watch/")
    assert "No space is watched" in pages.get("/brief/")


def test_from_suggestions_to_a_regression_and_a_new_baseline(space, pages):
    assert "Watch these" in pages.get("/watch/?space=s")
    ticked = [memory_with(words).id for words in ("1260", "Marlow", "nine people")]
    assert "Added 3 questions" in pages.post("adopt", memory=ticked)
    assert "<h2>Holding</h2>" in pages.post("accept")
    assert "budget: must be a whole number" in pages.post("configure", profile="live", budget="lots")
    pages.post("configure", profile="live", budget="120")
    page = pages.post("run")
    assert "<h2>Regressed</h2>" in page
    assert 'data-chart="watch-history"' in page
    assert "reason: is needed" in pages.post("accept")
    assert "The prompt is full" in pages.post("accept", reason="The prompt is full")
    assert 'data-chart="watch-tuning"' in pages.get("/watch/tuning/?space=s")
    assert "It is switched off" in pages.post("configure", off="")


def test_a_receipts_page_adds_its_turn_to_the_watch(space, api, pages):
    receipt = api.recall("Which firm brings our clay?")["receipt"]
    assert 'action="/watch/expect/"' in pages.get(f"/receipts/{receipt}/")
    assert "Which firm brings our clay?" in pages.post(
        "expect", receipt=receipt, memory=memory_with("Marlow").id
    )
    assert "memory: must be a whole number" in pages.post("expect", receipt=receipt, memory="x")


def test_questions_are_uploaded_and_removed(space, pages):
    assert "neither YAML nor JSON" in pages.post("add", file=SimpleUploadedFile("q.yaml", b"- a: b: c"))
    file = SimpleUploadedFile("q.yaml", b"- {ask: Who brings clay, text: Marlow}")
    assert "Who brings clay" in pages.post("add", file=file)
    assert "Who brings clay" not in pages.post("remove", question=questions.questions_of(space)[0].id)


def test_text_stays_text(space, pages):
    store_notes([f"The banner holds {MARKUP} by mistake."])
    shown = [pages.get("/watch/?space=s")]
    questions.add(space, [questions.Wanted(f"What about {MARKUP}?", text=MARKUP)])
    assert run_now(switch.watch_of(space)).packed == 1
    send_alerts()
    brief.keep(brief.compose())
    shown += map(pages.get, ("/watch/?space=s", "/brief/", f"/brief/?day={timezone.localdate()}"))
    for page in shown:
        assert MARKUP not in page
        assert html.escape(MARKUP) in page


def test_bad_addresses_are_refused(watch, pages):
    paths = ("/watch/?space=s&run=0", "/watch/?space=s&run=x", "/brief/?day=2001-01-01", "/brief/?day=x")
    assert [pages.client.get(path).status_code for path in paths] == [404, 422, 404, 422]


def test_the_webhook_can_be_tried_from_the_brief(receiver, pages):
    reply = pages.client.post("/brief/test-webhook/", follow=True)
    assert (b"took the test message" in reply.content, receiver.events()) == (True, ["test"])
