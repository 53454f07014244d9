import re

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from memory.access import OPERATOR
from memory.exchange import uploads
from tests.exchange.reading import FIXTURES


@pytest.fixture
def send(client, keyword_only):
    client.force_login(User.objects.create(username="operator", is_staff=True, is_superuser=True))

    def upload(name, content, into="s"):
        return client.post("/upload/", {"files": SimpleUploadedFile(name, content), "into": into})

    return upload


def kept_files():
    return list((settings.HOLDFAST.home / "uploads").glob("*"))


@pytest.mark.parametrize("round_seconds", [60, -1])
def test_an_upload_is_imported_in_one_round_or_many(api, client, send, monkeypatch, round_seconds):
    monkeypatch.setattr(uploads, "ROUND_SECONDS", round_seconds)
    monkeypatch.setattr(uploads, "WORK_PER_RESUMING", 0)
    assert (
        send("<b>chat.jsonl", (FIXTURES / "claude_code.jsonl").read_bytes() + b'{"type": "us').status_code
        == 302
    )
    assert "Waiting for a worker" in client.get("/upload/").text
    while uploads.import_uploads():
        pass
    api.flush()
    page = client.get("/upload/").text
    assert "Added 8 messages; 0 already there; 5 skipped; 1 unreadable." in page
    assert (
        "Read 1 Claude Code file." in page and "&lt;b&gt;chat.jsonl:14: the last line is half-written" in page
    )
    assert "The dashboard listens on port 7001." in api.texts()
    assert kept_files() == []


@pytest.mark.sqlite
def test_a_bad_space_name_keeps_no_file(send):
    reply = send("notes.txt", b"The van is blue", into="a//b")
    assert (reply.status_code, kept_files()) == (422, [])


@pytest.mark.sqlite
def test_an_upload_needs_a_signed_in_operator(client, store):
    assert client.post("/upload/", {"files": SimpleUploadedFile("n.txt", b"Tea")}).status_code in (
        302,
        401,
        403,
    )
    assert uploads.recent(OPERATOR) == []


def test_erasing_a_space_discards_the_uploads_made_before(api, send):
    api.remember("The kiln is fired on Fridays")
    send("notes.txt", b"The van is blue")
    api.delete("spaces/s")
    send("later.txt", b"The shed is red")
    api.flush()
    assert (len(kept_files()), [each.upload.name for each in uploads.recent(OPERATOR)]) == (
        1,
        ["later.txt", uploads.STOPPED_NAME],
    )


def test_the_report_follows_the_flush_and_undoes_the_import(api, client, send):
    send("notes.md", b"- The van is blue\n- the van is BLUE\n")
    uploads.import_uploads()
    assert "Added nothing; 2 waiting for the flush;" in client.get("/upload/").text
    api.flush()
    page = client.get("/upload/").text
    assert "Added 1 note; 1 merged;" in page and 'hx-trigger="every 1s"' not in page
    page = client.post(re.search(r"/upload/\w+/undo/", page)[0], follow=True).text
    assert ("What it stored was taken back." in page, api.texts()) == (True, [])


@pytest.mark.sqlite
def test_case_48_an_upload_is_refused_as_what_it_is(client, send):
    send("greet.py", b"import os\nprint(os.name)\n")
    uploads.import_uploads()
    assert "Refused: greet.py: this is Python source code" in client.get("/upload/").text
