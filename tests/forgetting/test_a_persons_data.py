"""One call exports all that is held under a prefix, and one erases it."""

import json

import pytest

from memory.models import TurnReceipt
from memory.receipts.lanes import rollup
from tests.exchange.importing import bring
from tests.support.api import Api

PERSON = "user/wilhelmina"
NOTE = "The quokkafern seeds are in the shed."


@pytest.fixture
def held(api, keyword_only):
    for space in (PERSON, f"{PERSON}/work"):
        note = api.remember(NOTE, space=space)["id"]
        api.capture({"role": "system", "content": "You advise on quokkafern."}, space=space)
        api.flush(space)
        api.post("watch/questions", space=space, questions=[{"ask": "Where is quokkafern?", "memory": note}])
        api.recall("quokkafern seeds", space=space, conversation="quokkafern", also=["team"])
    api.recall("quokkafern in a trial", space=PERSON, trial=True)
    rollup.roll_up()
    api.recall("quokkafern, never written to", space=f"{PERSON}/typo")
    api.recall("quokkafern, from the team", space="team", also=[PERSON, "user/bo"])
    api.remember("Bins go out on Tuesday.", space="user/wil")
    api.recall("When do the bins go out?", space="user/wil")


def test_the_export_has_every_space_and_query_under_the_prefix_and_nothing_else(api, held, tmp_path):
    content = Api(PERSON, read_only=True).call("GET", f"export?space={PERSON}&subtree=true").getvalue()
    rows = [json.loads(line) for line in content.splitlines()]
    assert [row["space"] for row in rows if "format" in row] == [PERSON, f"{PERSON}/typo", f"{PERSON}/work"]
    receipts = [row for row in rows if row.get("type") == "receipt"]
    assert [(row["query"], len(row["given"])) for row in receipts] == [
        ("quokkafern seeds", 1),
        ("quokkafern in a trial", 1),
        ("quokkafern, never written to", 0),
        ("quokkafern seeds", 1),
    ]
    assert {"memory", "message", "refusal", "question"} <= {row.get("type") for row in rows}
    assert b"team" not in content and b"Bins" not in content
    (path := tmp_path / "person.jsonl").write_bytes(content)
    assert bring(api, path, space="moved").is_complete()
    assert api.texts("moved") == [NOTE]


def test_erasing_the_prefix_leaves_only_anonymous_counts(api, held, traces):
    def turns(prefix):
        return sum(lane["turns"] for lane in api.get(f"lanes?space={prefix}")["lanes"])

    assert (turns(""), turns("user"), turns(PERSON)) == (5, 4, 3)
    assert api.delete(f"spaces/{PERSON}?subtree=true")["spaces"] == [PERSON, f"{PERSON}/work"]
    assert traces("quokkafern", PERSON) == traces("wilhelmina", PERSON) == []
    assert (turns(""), turns("user"), turns(PERSON)) == (5, 4, 0)
    assert TurnReceipt.objects.get(space="team").also == "\nuser/bo\n"
    assert TurnReceipt.objects.get(space="user/wil").query == "When do the bins go out?"
    assert api.texts("user/wil") == ["Bins go out on Tuesday."]


def test_a_token_reaches_no_subtree_above_its_own(api, held):
    limited = Api(PERSON)
    for method, path in (("GET", "export?space=user&subtree=true"), ("DELETE", "spaces/user?subtree=true")):
        assert limited.call(method, path).status_code == 403
    assert api.call("GET", "export?subtree=true").status_code == 422
    assert api.texts(PERSON) == [NOTE]
