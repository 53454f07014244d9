import json

import pytest
from django.conf import settings
from django.contrib.auth.models import User

from memory.formats.records import Title
from memory.intake import erasure
from memory.models import Conversation, Message, Space
from tests.exchange import made_up_files
from tests.exchange.importing import as_lines, bring, exported
from tests.exchange.reading import only, records_in, written
from tests.support.traces import places_with

SAID = ["We fly to Portugal on the third of May", "The hotel is near the castle"]


@pytest.fixture
def chat(api, keyword_only, tmp_path):
    def titled(title, said=SAID, **options):
        messages = [{"role": "user", "content": text} for text in said]
        content = json.dumps({"id": "c1", "title": title, "messages": messages})
        bring(api, written(tmp_path, "chat.json", content), **options)
        return Conversation.objects.get(space__name="s", name="c1")

    return titled


@pytest.mark.parametrize("reader", made_up_files.TITLED)
def test_each_format_gives_its_title(reader, tmp_path):
    records = records_in(written(tmp_path, *reader(SAID)[:2]))
    [title] = only(Title, records)
    assert title.text == "Trip to Lisbon"
    assert {record.conversation for record in records if hasattr(record, "role")} == {title.conversation}


def test_a_summary_is_a_title_only_of_the_session_that_it_sums_up(tmp_path):
    lines = [
        {"type": "summary", "summary": "Trip to Lisbon", "leafUuid": "u1"},
        {"type": "summary", "summary": "Another session", "leafUuid": "elsewhere"},
        {"type": "user", "uuid": "u1", "message": {"content": SAID[0]}},
    ]
    assert only(Title, records_in(written(tmp_path, "s.jsonl", as_lines(lines)))) == [
        Title("s", "Trip to Lisbon")
    ]


def test_a_summary_in_a_later_transcript_titles_the_earlier_one(tmp_path):
    written(tmp_path, "a.jsonl", as_lines([{"type": "user", "uuid": "u1", "message": {"content": SAID[0]}}]))
    written(
        tmp_path, "b.jsonl", as_lines([{"type": "summary", "summary": "Trip to Lisbon", "leafUuid": "u1"}])
    )
    assert only(Title, records_in(tmp_path)) == [Title("a", "Trip to Lisbon")]


def test_case_49_the_title_shows_and_can_be_searched(chat, client):
    client.force_login(User.objects.create(username="operator", is_staff=True, is_superuser=True))
    conversation = chat("<i>Trip</i> to Lisbon")
    for page in (
        "/conversations/?space=s",
        "/conversations/?space=s&q=lisbon",
        f"/conversations/{conversation.id}/",
    ):
        assert "&lt;i&gt;Trip&lt;/i&gt; to " in client.get(page).text, page
    assert "No conversation matches" in client.get("/conversations/?space=s&q=porto").text


def test_a_conversation_imported_without_its_title_gets_it_and_an_export_carries_it(api, chat, tmp_path):
    assert [chat(title).title for title in ("", "Trip to Lisbon")] == [None, "Trip to Lisbon"]
    bring(api, written(tmp_path, "export.jsonl", exported(api)), "copy")
    assert Conversation.objects.get(space__name="copy").title == "Trip to Lisbon"


def test_a_title_is_redacted_and_then_cut(chat):
    title = chat(f"Trip <private>marmot</private>\n{'far ' * 45}ghp_{'a1B2' * 9} {'away ' * 20}").title
    assert len(title) == 200 and title.startswith("Trip far") and "[redacted]" in title


def test_an_erased_conversations_title_is_gone_for_good(api, chat):
    chat("Trip to Lisbon")
    api.delete("conversations/c1?space=s")
    api.flush()
    assert chat("Trip to Lisbon", [*SAID, "The tram is yellow"]).title == ""
    assert places_with("Lisbon", settings.HOLDFAST.home) == []


def test_a_title_goes_with_the_words_that_it_repeats(api, chat):
    chat("We fly to Portugal on…")
    api.delete(f"memories/{api.memories()[0]['id']}?erase=true")
    assert chat("We fly to Portugal on…").title == ""


def test_a_title_expires_with_the_last_message(chat):
    conversation, titles = chat("Trip to Lisbon"), []
    for message in Message.objects.all():
        erasure.expire_messages(Space.objects.get(), [message.id])
        conversation.refresh_from_db()
        titles.append(conversation.title)
    assert titles == ["Trip to Lisbon", ""]
