import json
import re
import struct
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from memory.map import jobs, payload
from memory.models import Memory, TrialReceipt, TurnReceipt
from tests.map.material import DATABASE, GARDEN, HOSTILE, MUSIC, NOTES


def id_of(text):
    return Memory.objects.get(text=text).id


def points_of(console, space="s"):
    body = console.get("/map/points/", {"space": space}).content
    (length,) = struct.unpack_from("<I", body)
    points, offset = json.loads(body[4 : 4 + length]), 4 + length
    for name, dtype in points["columns"]:
        points[name] = np.frombuffer(body, dtype, points["count"], offset)
        offset += points[name].nbytes
    assert offset == len(body)
    return points | {
        "ids": (points["first_id"] + points["id_step"].cumsum()).tolist(),
        "bytes": offset - length - 4,
    }


def matches(console, **filters):
    ids = console.get("/map/matches/", {"space": "s", **filters}).json()["ids"]
    return set(Memory.objects.filter(id__in=ids).values_list("text", flat=True))


def marks_of(response):
    return json.loads(re.search(r'<script type="application/json">(.*?)</script>', response.text)[1])


def table(console, **settings):
    response = console.get("/map/", {"space": "s", "view": "table", **settings})
    return [row.memory.text for row, _ in response.context["rows"]]


def act(console, memory_id, action, **fields):
    return console.post(reverse("memory-action", args=[memory_id]), {"action": action, **fields})


def test_only_the_busiest_lanes_have_a_code_of_their_own(console, fill, monkeypatch):
    monkeypatch.setattr(payload, "_MOST_LANES", 2)
    for lane, texts in (("a", GARDEN[:1]), ("b", GARDEN[1:3]), ("c", GARDEN[3:4]), ("d", GARDEN[4:7])):
        fill(texts, lane=lane)
    jobs.lay_out()
    points = points_of(console)
    assert (points["lanes"], points["lane"].tolist()) == (["d", "b"], [2, 1, 1, 2, 0, 0, 0])


def test_points_are_small_hold_no_text_and_say_what_waits(console, mapped, fill, api):
    api.delete(f"memories/{id_of(GARDEN[0])}")
    api.delete(f"memories/{id_of(GARDEN[1])}?erase=true")
    said = datetime(2021, 3, 10, 15, 40, tzinfo=UTC)
    fill(["The boiler was replaced."], lane="ide", kind="fact", at=said)
    assert points_of(console)["waiting"] == 1
    jobs.lay_out()
    points = points_of(console)
    assert points["ids"] == list(
        Memory.objects.exclude(state="erased").order_by("id").values_list("id", flat=True)
    )
    assert points["bytes"] / points["count"] * 100_000 < 2_500_000
    assert (points["waiting"], points["current"].sum()) == (0, 29)
    assert (points["kinds"][points["kind"][-1]], points["lanes"][points["lane"][-1]]) == ("fact", "ide")
    assert points["hour"][-1] == said.timestamp() // 3600


def test_each_filter_narrows_the_map_and_the_table_alike(console, fill, api, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    fill(GARDEN[:1], lane="ide", category="plants", at=datetime(2024, 5, 1, 16, tzinfo=UTC))
    fill(DATABASE[:1], kind="fact", at=datetime(2024, 5, 1, 14, tzinfo=UTC), pinned=True)
    fill(MUSIC[:2])
    api.delete(f"memories/{id_of(MUSIC[0])}")
    Memory.objects.filter(text=MUSIC[1]).update(expires_at=timezone.now() - timedelta(days=1))
    for filters, expected in [
        ({}, {GARDEN[0], DATABASE[0]}),
        ({"lane": "ide"}, {GARDEN[0]}),
        ({"category": "plants"}, {GARDEN[0]}),
        ({"kind": "fact"}, {DATABASE[0]}),
        ({"since": "2024-05-02"}, {GARDEN[0]}),
        ({"until": "2024-05-01"}, {DATABASE[0]}),
        ({"state": "pinned"}, {DATABASE[0]}),
        ({"state": "ended"}, set(MUSIC[:2])),
        ({"state": "all", "lane": "chat", "kind": "note"}, set(MUSIC[:2])),
    ]:
        assert matches(console, **filters) == set(table(console, **filters)) == expected, filters


def test_search_lights_by_meaning_and_by_words_and_leaves_no_receipt(console, mapped):
    def search(query, **filters):
        return marks_of(console.get("/map/search/", {"space": "s", "q": query, **filters}))

    assert search("insects on vegetable plants")["numbered"][0] in map(id_of, GARDEN)
    assert set(map(id_of, MUSIC)) <= set(search("ORCHESTRA")["lit"])
    assert search("rchestr")["lit"] == []
    assert search("orchestra", lane="another") == {"numbered": [], "lit": []}
    assert not TurnReceipt.objects.exists()
    assert not TrialReceipt.objects.exists()


def test_a_turn_is_split_into_packed_cut_and_below_the_floor(console, mapped, api):
    reply = api.recall("What grows in the greenhouse?", budget=300)
    marks = marks_of(console.get("/map/turn/", {"space": "s", "receipt": reply["receipt"]}))
    assert marks["numbered"] == [item["id"] for item in reply["items"] if item["packed"]] != []
    assert set(marks["cut"]) >= {item["id"] for item in reply["items"] if not item["packed"]} != set()
    assert marks["below"]
    assert not set(marks["below"]) & {item["id"] for item in reply["items"]}
    assert table(console, receipt=reply["receipt"])[0] == reply["items"][0]["text"]


def test_a_topic_counts_only_the_memories_that_the_map_shows(console, mapped, api):
    api.delete(f"memories/{id_of(GARDEN[0])}")
    assert sum(topic.size for topic in console.get("/").context["topics"]) == len(NOTES) - 1


def test_a_turn_that_asked_the_wrong_space_says_so(console, mapped, api):
    receipt = api.recall("What grows in the greenhouse?", space="typo")["receipt"]
    text = console.get("/map/turn/", {"space": "s", "receipt": receipt}).text
    assert "unknown space" in text
    assert "It asked typo." in text


def test_a_link_to_a_memory_or_a_receipt_finds_its_space(console, mapped, fill, api):
    fill(["The boiler was replaced."], space="other")
    receipt = api.recall("greenhouse")["receipt"]
    assert (
        console.get("/map/", {"memory": id_of("The boiler was replaced.")}).context["space"].name == "other"
    )
    assert console.get("/map/", {"receipt": receipt}).context["space"].name == "s"


def test_the_table_pages_sorts_and_narrows_to_a_topic(console, mapped, api, monkeypatch):
    monkeypatch.setattr("console.pages.map.TABLE_ROWS", 20)
    assert table(console) + table(console, page=2) == NOTES[::-1]
    assert table(console, sort="oldest") == NOTES[:20]
    api.recall("Where is the sheet music kept?", budget=200)
    assert table(console, sort="used")[0] in MUSIC
    topic = console.get("/map/", {"space": "s", "view": "table"}).context["topics"][0]
    assert len(table(console, topic=topic.number)) == topic.size < 20
    assert table(console, topic=999) == []


def test_texts_of_another_space_or_an_erased_memory_are_not_given(console, mapped, fill, api):
    fill(["The boiler was replaced."], space="other")
    ids = [id_of(GARDEN[0]), id_of(GARDEN[1]), id_of("The boiler was replaced.")]
    api.delete(f"memories/{ids[1]}?erase=true")
    found = console.get("/map/texts/", {"space": "s", "ids": ",".join(map(str, ids))}).json()["memories"]
    assert [memory["text"] for memory in found] == [GARDEN[0]]


def test_a_bad_address_names_its_fault(console, fill):
    fill(GARDEN[:1])
    for path, settings, status, words in [
        ("", {"since": "May"}, 422, "since"),
        ("", {"until": "9999-12-31"}, 422, "until"),
        ("", {"colour": "mood"}, 422, "colour"),
        ("", {"lane": "a\x00"}, 422, "lane"),
        ("", {"receipt": "9" * 30}, 422, "receipt"),
        ("", {"space": "nowhere"}, 404, "nowhere"),
        ("points/", {"space": "nowhere"}, 404, "nowhere"),
        ("points/", {"space": "a\x00"}, 404, "no space"),
        ("turn/", {"receipt": 987654}, 404, "no receipt 987654"),
        ("texts/", {"ids": "1,x"}, 422, "ids"),
        ("texts/", {"ids": ",".join("1" * 101)}, 422, "at most 100"),
        ("memories/987654/", {}, 404, "no memory 987654"),
    ]:
        response = console.get(f"/map/{path}", {"space": "s", **settings})
        assert (response.status_code, words in response.text) == (status, True), (path, settings)


def test_nothing_of_the_map_is_given_without_signing_in(client, fill):
    fill(GARDEN[:1])
    for path in ("", "points/", "texts/", "search/", f"memories/{id_of(GARDEN[0])}/"):
        assert client.get(f"/map/{path}", {"space": "s"}).status_code == 302
    act(client, id_of(GARDEN[0]), "erase")
    assert Memory.objects.get().state == "current"


def test_an_install_with_no_space_says_how_to_connect(console):
    assert "Connect an agent" in console.get("/map/").text


def test_a_quote_is_shown_within_its_conversation_with_its_turns(console, api):
    api.capture(*GARDEN[:5])
    api.flush()
    receipt = api.recall("When does the fan start?")["receipt"]
    detail = console.get(reverse("memory-panel", args=[id_of(GARDEN[2])])).context["detail"]
    assert [message.text for message in detail.occasions[0].passage] == GARDEN[1:4]
    assert [turn.id for turn in detail.turns] == [receipt]
    assert detail.summary.text


def test_an_erased_message_is_not_shown_beside_a_quote(console, api):
    api.capture(*GARDEN[:3])
    api.flush()
    api.delete(f"memories/{id_of(GARDEN[0])}?erase=true")
    assert "tomatoes" not in console.get(reverse("memory-panel", args=[id_of(GARDEN[1])])).text


@pytest.mark.parametrize("with_model", [True, False])
def test_neighbours_are_of_the_same_subject(console, fill, request, with_model):
    if not with_model:
        request.getfixturevalue("keyword_only")
    fill(NOTES)
    similar = marks_of(console.get(reverse("memory-panel", args=[id_of(MUSIC[8])])))["similar"]
    assert len(similar) == 6
    assert set(similar) <= set(map(id_of, MUSIC)) - {id_of(MUSIC[8])}


def test_memories_about_the_same_entity_are_linked(console, fill):
    from memory.graph import building

    fill([GARDEN[0], MUSIC[0]], about={"entities": [{"name": "Ines", "kind": "person"}]})
    fill(DATABASE[:1])
    building.catch_up_spaces()
    assert marks_of(console.get(reverse("memory-panel", args=[id_of(GARDEN[0])])))["linked"] == [
        id_of(MUSIC[0])
    ]


def test_a_refused_edit_says_why_and_keeps_what_was_typed(console, fill):
    fill(GARDEN[:1])
    response = act(console, id_of(GARDEN[0]), "edit", text="[redacted]")
    assert "is not memory" in response.text
    assert "[redacted]</textarea>" in response.text
    assert Memory.objects.get().state == "current"


def test_saving_an_untouched_text_with_line_breaks_makes_no_new_version(console, fill):
    fill(["Water the ferns.\nThen shut the door."])
    act(console, Memory.objects.get().id, "edit", text="Water the ferns.\r\nThen shut the door.")
    assert [event.action for event in Memory.objects.get().events.all()] == ["stored"]


def test_an_unknown_action_changes_nothing(console, fill):
    fill(GARDEN[:1])
    act(console, id_of(GARDEN[0]), "shred")
    assert Memory.objects.get().state == "current"


def test_hostile_text_is_escaped_in_every_fragment(console, fill, api):
    fill(HOSTILE, lane="<i>lane", category="<i>category", metadata={"items": "<i>value"})
    jobs.lay_out()
    receipt = api.recall(HOSTILE[0], lane="<i>lane")["receipt"]
    ids = ",".join(str(id_of(text)) for text in HOSTILE)
    for path in ("", "search/", "turn/", "selection/", f"memories/{id_of(HOSTILE[1])}/"):
        for view in ("map", "table"):
            settings = {"space": "s", "q": HOSTILE[0], "receipt": receipt, "ids": ids, "view": view}
            text = console.get(f"/map/{path}", settings).text
            assert "&lt;" in text
            assert not re.search(r"<script>|<img src=x|<i>[a-z]|href=\"/elsewhere", text), path
