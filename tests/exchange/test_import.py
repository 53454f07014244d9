import json

import pytest

from memory import spaces
from memory.formats.claude_code import read_from
from memory.models import Conversation, InboxEntry, Message, Space
from memory.projects.spaces import project_space
from tests.exchange.importing import as_lines, bring, exported
from tests.exchange.reading import FIXTURES, written
from tests.support.api import Api

pytestmark = pytest.mark.usefixtures("keyword_only")
TRANSCRIPT = FIXTURES / "claude_code.jsonl"


def test_a_second_import_adds_nothing(api):
    first = bring(api, FIXTURES)
    memories = api.memories()
    second = bring(api, FIXTURES)
    assert first.added == {"message": 19, "note": 17}
    assert (second.totals["added"], second.totals["repeated"]) == (0, 36)
    assert api.memories() == memories


@pytest.mark.sqlite
def test_dates_and_speakers_are_kept(api):
    bring(api, FIXTURES / "messages.jsonl")
    assert [(m["speaker"], m["at"][:16]) for m in api.memories()] == [
        ("Zoë", "2021-03-20T12:00"),
        ("assistant", "2021-03-20T12:01"),
    ]


@pytest.mark.sqlite
def test_transcripts_go_to_the_hooks_space_and_users_to_their_own(api):
    report = bring(api, FIXTURES, space=None)
    assert set(report.spaces) == {project_space("/home/ada/kiln"), "user/ada", "user/ben", "mine"}
    assert api.texts("user/ben") == ["Cycles to the café on Fridays"]


def test_user_ids_that_are_no_names_do_not_share_a_space(api, tmp_path):
    dump = [{"memory": "Likes green tea", "user_id": user} for user in ("a/b", "a b", "a-b", "..")]
    report = bring(api, written(tmp_path, "dump.json", json.dumps(dump)), space=None)
    assert [name.count("/") for name in report.spaces] == [1, 1, 1, 1]
    assert report.totals["added"] == 4


@pytest.mark.sqlite
def test_a_claude_memory_folder_joins_its_project(api, tmp_path):
    written(tmp_path, "projects/-home-ada-kiln/s.jsonl", TRANSCRIPT.read_bytes())
    notes = written(tmp_path, "projects/-home-ada-kiln/memory/tabs.md", "Makefiles use tabs.")
    assert list(bring(api, notes.parent, space=None).spaces) == [project_space("/home/ada/kiln")]


def test_an_import_is_bulk_and_no_live_turn(api):
    bring(api, FIXTURES, flush=False)
    assert set(InboxEntry.objects.values_list("writer", "bulk")) == {("import", True)}
    assert set(Conversation.objects.values_list("live_at", flat=True)) == {None}
    assert api.get("lanes")["lanes"] == []


def test_what_a_hook_captured_is_not_imported_again(api):
    api.capture(*(m.for_capture() for m in read_from(TRANSCRIPT).messages[:5]), conversation="kiln-session")
    report = bring(api, TRANSCRIPT)
    assert (report.totals["repeated"], report.totals["added"], Message.objects.count()) == (5, 3, 8)


def test_a_fork_adds_only_what_is_new_in_it(api, tmp_path):
    more = {"type": "user", "uuid": "new", "message": {"content": "Try port 7003 instead."}}
    fork = TRANSCRIPT.read_text().replace("kiln-session", "fork") + as_lines([more])
    bring(api, TRANSCRIPT)
    assert bring(api, written(tmp_path, "fork.jsonl", fork)).totals["added"] == 1
    assert bring(api, tmp_path / "fork.jsonl", space="other").totals["added"] == 9


def test_sessions_that_share_an_id_by_chance_both_stay(api, tmp_path):
    for session, text in (("a", "The van is blue"), ("b", "The shed is red")):
        line = {
            "type": "user",
            "uuid": "1",
            "timestamp": "2025-03-14T09:00:00Z",
            "message": {"content": text},
        }
        bring(api, written(tmp_path, f"{session}.jsonl", as_lines([line])))
    assert api.texts() == ["The van is blue", "The shed is red"]


def test_what_was_erased_does_not_come_back(api, tmp_path):
    bring(api, FIXTURES)
    for memory in api.memories():
        if "spare key" in memory["text"]:
            api.delete(f"memories/{memory['id']}?erase=true")
    api.delete("conversations/kiln-session?space=s")
    bring(api, FIXTURES)
    report = bring(api, written(tmp_path, "n.txt", "The spare key is in the blue drawer, under the maps"))
    assert report.totals == {"erased": 1}
    assert not [text for text in api.texts() if "spare key" in text or "7001" in text]


def test_a_later_mem0_dump_revises_a_memory_that_was_edited_there(api, tmp_path):
    bring(api, FIXTURES / "mem0.json")
    later = (FIXTURES / "mem0.json").read_text().replace("hazelnuts", "walnuts")
    bring(api, written(tmp_path, "later.json", later))
    assert sorted(api.texts()) == ["Cycles to the café on Fridays", "Is allergic to walnuts"]


def test_an_imported_graph_can_be_searched(api):
    from memory.graph.building import catch_up_spaces

    bring(api, FIXTURES / "mcp_memory.jsonl")
    while catch_up_spaces():
        pass
    [edge] = api.get("graph?space=s&query=Kiln")["edges"]
    assert (edge["source"], edge["target"]) == ("Kiln", "Redis")


def test_a_dry_run_stores_nothing_and_foresees_the_ceiling(api, tmp_path):
    notes = written(tmp_path, "n.txt", "".join(f"Crate {n} is on shelf {n}\n" for n in range(10, 20)))
    spaces.configure("s", daily_ceiling=125)
    report = bring(api, notes, dry_run=True, flush=False)
    assert not Space.objects.exists()
    assert "will hold back about 6 items" in "\n".join(report.lines())
    bring(api, notes)
    assert api.flush()["deferred"] == 6


def test_a_bad_item_is_reported_with_its_line_and_costs_only_itself(api, tmp_path):
    rows = [
        {"text": "Tea is at four"},
        {"text": "x" * 30_000},
        {"text": "ok"},
        {"text": "Milk is \ud83c at five"},
    ]
    report = bring(api, path := written(tmp_path, "n.jsonl", as_lines(rows) + '{"text": "Half'))
    assert sorted((flaw["file"], flaw["line"]) for flaw in report.unreadable) == [
        (str(path), 2),
        (str(path), 5),
    ]
    assert report.skipped == {"not memory: acknowledgement": 1}
    assert api.texts() == ["Tea is at four", "Milk is \ufffd at five"]


@pytest.mark.sqlite
def test_secrets_that_span_lines_are_not_stored(api, tmp_path):
    key = "-----BEGIN " + "PRIVATE KEY-----\n" + "marmotAB" * 8 + "\n-----END PRIVATE KEY-----"
    page = (
        f"- The safe is upstairs <private>\n\n- marmot-5521\n</private>\n\nThe deploy key is below\n{key}\n"
    )
    bring(api, written(tmp_path, "page.md", page))
    assert "The safe is upstairs" in api.texts()
    assert b"marmot" not in exported(api)


def test_a_token_reaches_only_its_own_spaces(api):
    api.remember("The vault is in the cellar", space="theirs")
    limited, reader = Api(prefix="mine"), Api(read_only=True)
    assert limited.call("POST", "import", {"space": "theirs", "items": []}).status_code == 403
    assert reader.call("POST", "import", {"space": "theirs", "items": []}).status_code == 403
    assert limited.call("GET", "import/lines?space=theirs&path=/").status_code == 403
    assert limited.call("GET", "export?space=theirs").status_code == 403
    assert b"".join(limited.call("GET", "export").streaming_content) == b""


@pytest.mark.sqlite
def test_two_lists_that_begin_alike_lose_no_message(api, tmp_path):
    for name, last in (("a.json", "The van is blue"), ("b.json", "The shed is red")):
        said = [("user", "Hi"), ("assistant", "Hello"), ("user", last)]
        rows = [{"id": n, "role": role, "content": text} for n, (role, text) in enumerate(said)]
        bring(api, written(tmp_path, name, json.dumps(rows)))
    assert api.texts() == ["The van is blue", "The shed is red"]


def test_a_note_outlives_metadata_that_does_not_fit(api, tmp_path):
    dump = [{"memory": "Likes green tea", "metadata": {"page": "x" * 900, "source": "chat"}}]
    report = bring(api, path := written(tmp_path, "dump.json", json.dumps(dump)))
    assert [(m["text"], m["metadata"]) for m in api.memories()] == [("Likes green tea", {"source": "chat"})]
    assert report.notices == [f"{path}:1: metadata past the limits was left out: page"]
