"""One good request for each route, sent with tokens that must not get it through."""

import pytest

from memory.credentials import create_token
from memory.models import Memory
from tests.support.api import Api

pytestmark = pytest.mark.sqlite
THEIRS = {"space": "theirs"}
TURN = THEIRS | {"lane": "chat"}
NOTE = "The zebrafinch is ringed."
EXPORTS = [("GET", "export?space=theirs", None), ("GET", "export?space=theirs&subtree=true", None)]
INSTALLATION_READS = [("GET", "brief", None), ("GET", "extraction", None)]
READS = [
    ("GET", "conversations?space=theirs", None),
    ("GET", "conversations/{name}/messages?space=theirs", None),
    ("GET", "import/lines?space=theirs&path=notes", None),
    ("GET", "imports/{run}", None),
    *EXPORTS,
    ("GET", "files?space=theirs", None),
    ("GET", "graph?space=theirs", None),
    ("GET", "lanes?space=theirs", None),
    ("GET", "memories?space=theirs", None),
    ("GET", "memories/{id}", None),
    ("GET", "memories/{id}/summary", None),
    ("GET", "memories/{id}/around", None),
    ("GET", "episodes?space=theirs", None),
    ("GET", "receipts?space=theirs", None),
    ("GET", "receipts/{receipt}", None),
    ("GET", "receipts/{receipt}/why-not?memory={own_id}", None),
    ("GET", "receipts/{own_receipt}/why-not?memory={id}", None),
    ("GET", "status?space=theirs", None),
    ("GET", "spaces?prefix=theirs", None),
    ("GET", "watch?space=theirs", None),
    ("GET", "watch/runs?space=theirs", None),
    *INSTALLATION_READS,
    ("POST", "recall", TURN | {"query": "zebrafinch"}),
    ("POST", "recall", {"space": "mine", "lane": "chat", "query": "zebrafinch", "also": ["theirs"]}),
    ("POST", "receipts", TURN),
    ("POST", "forget", THEIRS | {"about": "zebrafinch"}),
    ("GET", "export?space=theirs&subtree=true", None),
    ("POST", "conversations/{name}/reset", THEIRS),
]
# These list what the token may see.
LISTS = [("GET", "imports", None), ("GET", "receipts", None)]
ADMIN_LISTS = [("GET", "tokens", None), ("GET", "audit", None)]
ADMIN_READS = [("GET", "audit?space=theirs", None)]
ADMIN_WRITES = [("POST", "tokens", {"name": "bot", "prefix": "theirs"}), ("DELETE", "tokens/{token}", None)]
SETTINGS = [("PATCH", "spaces/{space}", {"quotes": True})]
ERASURES = [
    ("POST", "imports/{run}/undo", None),
    ("DELETE", "memories/{id}?erase=true", None),
    ("DELETE", "conversations/{name}?space=theirs", None),
    ("POST", "forget", THEIRS | {"ids": [], "erase": True}),
    ("DELETE", "spaces/{space}", None),
    ("DELETE", "spaces/{space}?subtree=true", None),
]
WRITES = [
    ("POST", "capture", TURN | {"conversation": "talk", "messages": []}),
    ("POST", "remember", TURN | {"text": NOTE}),
    ("POST", "files", TURN | {"command": "create", "path": "/memories/a.md", "file_text": NOTE}),
    ("POST", "flush", THEIRS),
    ("POST", "receipts/{receipt}/feedback", {"verdict": "missing"}),
    ("POST", "import", THEIRS | {"items": []}),
    ("POST", "watch/questions", THEIRS | {"questions": []}),
    ("POST", "watch/runs", THEIRS),
    ("POST", "watch/baseline", THEIRS | {"reason": "A test"}),
    ("PATCH", "memories/{id}", {"pinned": True}),
    ("DELETE", "memories/{id}", None),
    ("POST", "memories/{id}/restore", None),
    ("POST", "forget", THEIRS | {"ids": []}),
    *SETTINGS,
    *ERASURES,
]


def furnish(api):
    """What the requests name."""
    known = {
        "space": "theirs",
        "name": "talk",
        "run": "first",
        "id": api.remember(NOTE, space="theirs")["id"],
        "own_id": api.remember("The ladder is in the garage.", space="mine")["id"],
        "receipt": api.recall("zebrafinch", space="theirs", lane="zebrafinch")["receipt"],
        "token": create_token("zebrafinch", "theirs")[0].id,
        "own_receipt": api.recall("ladder", space="mine")["receipt"],
    }
    note = {"type": "note", "origin": "o", "text": "The wren is shy."}
    api.post("import", space="theirs", items=[note], run="first", files="zebrafinch.md")
    api.capture(NOTE, space="theirs", conversation="talk")
    api.post("watch/questions", space="theirs", questions=[{"ask": "Who is ringed?", "memory": known["id"]}])
    return known


@pytest.fixture
def answers(api):
    """The statuses that a client gets, by request."""
    known = furnish(api)
    return lambda client, requests: [
        (method, path, client.call(method, path.format(**known), body).status_code)
        for method, path, body in requests
    ]


def test_a_reading_token_gets_every_read_through_and_no_write(answers):
    reader = Api(read_only=True, admin=True)
    assert [answer for answer in answers(reader, ADMIN_WRITES + WRITES) if answer[2] != 403] == []
    assert [answer for answer in answers(reader, READS + ADMIN_READS) if answer[2] != 200] == []


def test_a_token_for_another_space_gets_no_request_through_and_lists_only_its_own(answers):
    limited, requests = Api("mine", admin=True), READS + ADMIN_READS + ADMIN_WRITES + WRITES
    assert [answer for answer in answers(limited, requests) if answer[2] not in (403, 404)] == []
    assert limited.call("PATCH", "spaces/mine", {"daily_ceiling": 10**9}).status_code == 403
    for path in ("spaces", "export", "lanes", "imports", "receipts", "tokens", "audit"):
        listed = limited.call("GET", path).getvalue()
        assert b"theirs" not in listed and b"zebrafinch" not in listed
    assert limited.get("status")["spaces"] == 1
    # Another space's memory is refused like one that does not exist.
    feedback = f"receipts/{limited.recall('ladder', space='mine')['receipt']}/feedback"
    theirs = {"verdict": "missing", "memory": Memory.objects.get(text=NOTE).id}
    assert limited.call("POST", feedback, theirs).status_code == 404
