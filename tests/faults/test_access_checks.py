"""One good request for each route, sent with tokens that must not get it through."""

import pytest

from tests.support.api import Api
from tests.support.requests import operations

pytestmark = pytest.mark.sqlite
THEIRS = {"space": "theirs"}
TURN = THEIRS | {"lane": "chat"}
NOTE = "The zebrafinch is ringed."
READS = [
    ("GET", "conversations/{name}/messages?space=theirs", None),
    ("GET", "import/lines?space=theirs&path=notes", None),
    ("GET", "imports/{run}", None),
    ("GET", "export?space=theirs", None),
    ("GET", "graph?space=theirs", None),
    ("GET", "lanes?space=theirs", None),
    ("GET", "memories?space=theirs", None),
    ("GET", "memories/{id}", None),
    ("GET", "memories/{id}/summary", None),
    ("GET", "receipts/{receipt}", None),
    ("GET", "receipts/{receipt}/why-not?memory={own_id}", None),
    ("GET", "receipts/{own_receipt}/why-not?memory={id}", None),
    ("GET", "status?space=theirs", None),
    ("GET", "spaces?prefix=theirs", None),
    ("GET", "watch?space=theirs", None),
    ("GET", "watch/runs?space=theirs", None),
    ("GET", "brief", None),
    ("GET", "extraction", None),
    ("POST", "recall", TURN | {"query": "zebrafinch"}),
    ("POST", "recall", {"space": "mine", "lane": "chat", "query": "zebrafinch", "also": ["theirs"]}),
    ("POST", "receipts", TURN),
    ("POST", "forget", THEIRS | {"about": "zebrafinch"}),
    ("GET", "export?space=theirs&subtree=true", None),
    ("POST", "conversations/{name}/reset", THEIRS),
]
# These list what the token may see.
LISTS = [("GET", "imports", None)]
WRITES = [
    ("POST", "capture", TURN | {"conversation": "talk", "messages": []}),
    ("POST", "remember", TURN | {"text": NOTE}),
    ("POST", "flush", THEIRS),
    ("POST", "import", THEIRS | {"items": []}),
    ("POST", "imports/{run}/undo", None),
    ("POST", "watch/questions", THEIRS | {"questions": []}),
    ("POST", "watch/runs", THEIRS),
    ("POST", "watch/baseline", THEIRS | {"reason": "A test"}),
    ("PATCH", "memories/{id}", {"pinned": True}),
    ("DELETE", "memories/{id}", None),
    ("POST", "memories/{id}/restore", None),
    ("PATCH", "spaces/{space}", {"quotes": True}),
    ("DELETE", "conversations/{name}?space=theirs", None),
    ("POST", "forget", THEIRS | {"ids": []}),
    ("DELETE", "spaces/{space}", None),
    ("DELETE", "spaces/{space}?subtree=true", None),
]


@pytest.fixture
def answers(api):
    """The statuses that a client gets, by request."""
    known = {
        "space": "theirs",
        "name": "talk",
        "run": "first",
        "id": api.remember(NOTE, space="theirs")["id"],
        "own_id": api.remember("The ladder is in the garage.", space="mine")["id"],
        "receipt": api.recall("zebrafinch", space="theirs", lane="zebrafinch")["receipt"],
        "own_receipt": api.recall("ladder", space="mine")["receipt"],
    }
    note = {"type": "note", "origin": "o", "text": "The wren is shy."}
    api.post("import", space="theirs", items=[note], run="first", files="zebrafinch.md")
    api.capture(NOTE, space="theirs", conversation="talk")
    api.post("watch/questions", space="theirs", questions=[{"ask": "Who is ringed?", "memory": known["id"]}])
    return lambda client, requests: [
        (method, path, client.call(method, path.format(**known), body).status_code)
        for method, path, body in requests
    ]


def test_the_requests_are_good_and_cover_every_route(api, answers):
    assert [answer for answer in answers(api, READS + LISTS + WRITES) if answer[2] != 200] == []

    def shape(method, path):
        return method, *("{}" if part.startswith("{") else part for part in path.partition("?")[0].split("/"))

    assert {shape(*route[:2]) for route in operations()} == {
        shape(*sent[:2]) for sent in READS + LISTS + WRITES
    }


def test_a_reading_token_gets_every_read_through_and_no_write(answers):
    reader = Api(read_only=True)
    assert [answer for answer in answers(reader, WRITES) if answer[2] != 403] == []
    assert [answer for answer in answers(reader, READS) if answer[2] != 200] == []


def test_a_token_for_another_space_gets_no_request_through_and_lists_only_its_own(answers):
    limited = Api("mine")
    assert [answer for answer in answers(limited, READS + WRITES) if answer[2] not in (403, 404)] == []
    assert limited.call("PATCH", "spaces/mine", {"daily_ceiling": 10**9}).status_code == 403
    for path in ("spaces", "export", "lanes", "imports"):
        listed = limited.call("GET", path).getvalue()
        assert b"theirs" not in listed and b"zebrafinch" not in listed
    assert limited.get("status")["spaces"] == 1
