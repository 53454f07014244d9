from datetime import timedelta

import pytest
from django.utils import timezone

from memory.graph import building
from memory.graph.building import purge
from memory.graph.dossiers import dossiers_for
from memory.graph.entities import entity_page, matching
from memory.graph.names import named_in
from memory.graph.widen import links_of, widen
from memory.intake import changes, erasure
from memory.models import Entity, GraphProgress, Purge
from memory.recall import profiles
from memory.recall.request import RecallRequest
from memory.recall.synthesis import synthesize
from memory.recall.turn import recall
from tests.support.anthropic_standin import asks_for, change, says
from tests.support.extraction_steps import answer, flush, home, note, say, work

pytestmark = pytest.mark.usefixtures("store")


def relation(subject, label, target):
    about = {"relations": [{"subject": subject, "relation": label, "object": target}]}
    return note(f"{subject} {label} {target}.", about=about)


def names():
    return {entity.name: entity.memories for entity in matching(home())}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (
            "See [[Kiln API|the API]] and [[Ada#Work]], #on-call #ops/night",
            ["Kiln API", "Ada", "on-call", "ops/night"],
        ),
        ("[[C]], [[C++]], [[C#]] and [[仓库]] #仓库", ["C", "C++", "仓库"]),
        ("if [[ -f x ]]; then m[[a]] = [[1, 2]] `#code` ```\n[[fenced]]\n```", []),
        ("#include <x> in #fff or #a1b2c3, issue #12, page.html#top, # Heading", []),
    ],
)
def test_links_and_tags_name_entities_and_code_does_not(text, found):
    assert [name.text for name in named_in(text, "user", {}).entities.values()] == found


def test_without_a_model_the_graph_comes_from_speakers_links_tags_and_imports(get):
    say("I moved [[Kiln]] to the new rack. #hardware", name="Ada")
    say("Nobody in particular said this sentence.")
    needs = relation("kiln", "needs", "Redis")
    work()
    assert {name.lower(): count for name, count in names().items()} == {
        "kiln": 2,
        "ada": 1,
        "hardware": 1,
        "redis": 1,
    }
    reply = get("graph", space="home", query="What does Kiln's worker need?").json()
    assert [(node["name"], node["matched"]) for node in reply["nodes"]] == [("kiln", True), ("Redis", False)]
    assert reply["edges"] == [
        {"source": "kiln", "relation": "needs", "target": "Redis", "memory_ids": [needs.id]}
    ]


def test_the_graph_route_is_fresh_scoped_and_checked(get):
    note("[[Redis]] keeps the queue of print jobs.")
    assert [node["name"] for node in get("graph", space="home", query="print queue").json()["nodes"]] == [
        "Redis"
    ]
    assert get("graph", space="nowhere").json()["nodes"] == []
    assert get("graph", prefix="other", space="home").status_code == 403
    assert "limit" in get("graph", space="home", limit=0).json()["error"]["message"]


def test_widening_follows_a_relation_and_stays_in_its_space():
    needs = relation("Kiln", "needs", "Redis")
    beyond = note("[[Redis]] lives on the host called marlin.")
    note("[[Postgres]] lives on the host called tuna.")
    note("[[Kiln]] is a pottery oven.", space="elsewhere")
    work()
    reached = widen(home(), "tell me about Kiln", [])
    assert [(each.memory_id, each.via) for each in reached] == [
        (needs.id, "Kiln needs Redis"),
        (beyond.id, "Kiln needs Redis"),
    ]
    assert [link.memory_id for link in links_of(needs)] == [beyond.id]
    assert "marlin" in recall(profiles.TOPIC, RecallRequest("home", "Kiln"), lane="chat").block
    assert "marlin" not in recall(profiles.ANSWER, RecallRequest("home", "Kiln"), lane="chat").block


def test_a_name_is_found_in_a_query_without_spaces():
    key = note("[[仓库]]的钥匙在抽屉里")
    work()
    assert [each.memory_id for each in widen(home(), "关于仓库的事", [])] == [key.id]


def test_what_has_ended_is_gone_at_once_and_returns_when_restored():
    needs = relation("Kiln", "needs", "Redis")
    note("[[Kiln]] is frozen today.", expires_at=timezone.now() - timedelta(seconds=1))
    work()
    changes.retire(needs, by="test")
    assert (widen(home(), "Kiln", []), names()) == ([], {})  # The graph has not caught up yet.
    work()
    assert list(Entity.objects.values_list("name", flat=True)) == ["Kiln"]
    changes.restore(needs, by="test")
    work()
    assert entity_page(home(), Entity.objects.get(name="Redis").id).edges[0].memory_ids == [needs.id]


def test_one_generation_larger_than_a_batch_is_taken_in_whole_and_can_be_rebuilt(monkeypatch):
    monkeypatch.setattr(building, "BATCH", 2)
    say(*(f"Crate {number} holds [[Glaze]]." for number in range(13)))
    work()
    assert names() == {"Glaze": 13}
    Entity.objects.all().delete()
    GraphProgress.objects.all().delete()
    assert building.backlog(home()) == 13
    work()
    assert (names(), list(building.spaces_behind())) == ({"Glaze": 13}, [])


def test_a_dossier_is_composed_from_statements_never_from_quotes():
    say("I bet [[Kiln]] is haunted.")
    notes = [note(f"[[Kiln]] {rest}.") for rest in ("listens on port 81", "is owned by Ada", "needs Redis")]
    work()
    (dossier,) = dossiers_for(home(), "Kiln")
    assert (dossier.by, set(dossier.source_ids)) == ("record", {each.id for each in notes})
    assert dossier.text == " · ".join(each.text for each in reversed(notes))


@pytest.fixture
def kiln(standin, clock):
    texts = ["Kiln listens on port 81.", "Kiln is owned by Ada.", "Kiln needs Redis."]
    standin.script(answer(*(change(text, [1], entities=[{"name": "Kiln", "kind": "app"}]) for text in texts)))
    say("Kiln is Ada's, on port 81, and needs Redis.")
    flush()
    clock.forward(minutes=31)
    return Entity.objects.get(name="Kiln")


def test_a_model_writes_a_dossier_once_and_it_goes_with_a_source(standin, kiln):
    work()
    work()
    (dossier,) = dossiers_for(home(), "Kiln")
    assert (dossier.by, dossier.text) == ("model", "A digest of Kiln.")
    assert [asks_for(request) for request in standin.requests] == ["changes", "digest"]

    source = kiln.mentions.first().memory
    erasure.erase_memory(source, by="test")
    assert dossiers_for(home(), "Kiln") == []
    purge(Purge(space_id=home().id, memory_ids=[source.id]))
    assert Entity.objects.get(name="Kiln").dossier == ""


@pytest.mark.sqlite
def test_a_dossier_that_cites_nothing_real_is_not_kept(standin, kiln):
    standin.script(says({"digest": "Invented.", "sources": [10**9]}))
    work()
    assert dossiers_for(home(), "Kiln")[0].by == "record"


@pytest.mark.sqlite
def test_dossiers_get_only_their_share_of_the_tokens(standin, kiln, options):
    options(daily_tokens=2_000)
    work()
    assert len(standin.requests) == 1


def test_notes_and_imported_graphs_spend_no_tokens(standin, clock):
    for target in ("Redis", "Postgres", "Nginx"):
        relation("Kiln", "needs", target)
    work()
    clock.forward(hours=2)
    work()
    assert standin.requests == []


@pytest.mark.sqlite
def test_a_synthesis_keeps_only_claims_that_cite_what_it_was_given(standin):
    port = note("Kiln listens on port 81.")
    standin.script(
        says({"answer": f"It is on port 81 [#{port.id}].\nIt is haunted [#999999]. It is also lovely."}),
        says({"answer": "It is lovely."}),
    )
    first, second = (synthesize(home(), "Kiln <private>x9</private>", [port.id], 30) for _ in range(2))
    assert (first.text, first.cited_ids) == (f"It is on port 81 [#{port.id}].", (port.id,))
    assert second.cause == "nothing_cited"
    assert "x9" not in str(standin.requests)
