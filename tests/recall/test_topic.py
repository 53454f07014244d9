from dataclasses import replace

from memory.graph.building import catch_up_spaces
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.recall.profiles import TOPIC
from memory.recall.request import RecallRequest
from memory.recall.turn import recall
from tests.support.anthropic_standin import KEY, MODEL, AnthropicStandIn

LINKED = "Marta renews the Zephyr licence each spring."


def relation(text, subject, verb, target, **fields):
    entities = [{"name": subject, "kind": "thing"}, {"name": target, "kind": "thing"}]
    relations = [{"subject": subject, "relation": verb, "object": target}]
    return Draft(text, about={"entities": entities, "relations": relations}, **fields)


def small_graph(api):
    drafts = [
        relation("Kiln keeps its job queue in Zephyr.", "Kiln", "needs", "Zephyr", category="ops"),
        relation("Kiln sends its alerts through Pager.", "Kiln", "uses", "Pager", category="ops"),
        relation("Kiln is deployed with Ansible.", "Kiln", "uses", "Ansible", category="ops"),
        relation(LINKED, "Marta", "renews", "Zephyr", category="billing"),
    ]
    submit("s", drafts, lane="chat", writer="test")
    api.flush()
    while catch_up_spaces():
        pass


def test_a_topic_widens_along_the_graph(api, keyword_only):
    small_graph(api)
    assert LINKED not in api.recall("Kiln", profile="answer")["block"]
    reply = api.recall("Kiln", profile="topic")
    receipt = api.get(f"receipts/{reply['receipt']}")
    assert reply["items"][-1]["text"] == LINKED
    assert "graph" in receipt["candidates"][-1]["reason"]
    assert reply["block"].count("Kiln is deployed with Ansible.") == 1


def test_a_dossier_gives_what_the_block_lacks(api, keyword_only):
    small_graph(api)
    recalled = recall(replace(TOPIC, limit=1, widen=0), RecallRequest("s", "Kiln"), lane="chat")
    assert recalled.block.partition("# About Kiln, as of")[2].count("Kiln") == 2
    assert api.get(f"receipts/{recalled.receipt_id}")["block"] == recalled.block


def test_neither_the_graph_nor_a_dossier_gets_past_a_filter(api, keyword_only):
    small_graph(api)
    block = api.recall("Kiln", profile="topic", filter={"category": "ops"})["block"]
    assert "Kiln keeps its job queue" in block
    assert "Marta" not in block
    assert "About" not in block


def test_a_synthesis_that_cannot_be_had_is_announced(api, keyword_only, options):
    small_graph(api)
    options(synthesis=True)
    reply = api.recall("Kiln", profile="topic")
    assert reply["outcome"] == "packed"
    assert any(notice.startswith("No synthesis") for notice in reply["notices"])


def test_a_synthesis_cites_memories_and_goes_with_an_erasure(api, keyword_only, options, monkeypatch):
    small_graph(api)
    with AnthropicStandIn() as model:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        options(synthesis=True, model=f"anthropic:{MODEL}")
        reply = api.recall("Kiln", profile="topic")
        options(model="")
    assert "[#" in reply["block"].partition("# A model's synthesis")[2]
    api.delete(f"memories/{reply['items'][0]['id']}?erase=true")
    api.flush()
    assert "synthesis" not in api.get(f"receipts/{reply['receipt']}")["block"]
