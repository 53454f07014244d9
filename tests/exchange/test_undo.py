"""Undoing an import takes back what it stored and nothing else, and the file can be imported again."""

from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from memory.exchange import runs, undo, uploads
from memory.extraction import enrolment
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.models import Conversation, ImportRun, ImportStep, LedgerEntry, Memory, Message, Space
from tests.exchange import made_up_files
from tests.exchange.importing import as_lines, bring, exported, rows_of
from tests.exchange.reading import FIXTURES, written
from tests.support.api import Api
from tests.support.traces import places_with

pytestmark = pytest.mark.usefixtures("keyword_only")
PORT, NEW_PORT, BACKUPS = "Kiln listens on port 81", "Kiln listens on port 82", "Backups run on Sunday night"


def take_back(api, run="r", space="s"):
    assert api.post(f"imports/{run}/undo")["state"] == "undone"
    api.flush(space)


def contents(api):
    """All that an export holds, but for the note in a memory's history that it was said again or restored."""
    return [{key: row[key] for key in row if key != "history"} for row in rows_of(exported(api))]


def transcript(tmp_path, *said):
    return written(tmp_path, *made_up_files.claude_code(said)[:2])


@pytest.mark.parametrize("flush", [True, False])
def test_every_format_is_taken_back_without_a_trace_and_can_come_again(api, flush):
    api.remember("Releases are cut on Thursdays.", at="2020-01-01T00:00:00Z")
    api.capture("The pond is drained in March.")
    api.flush()
    before = contents(api)
    first = bring(api, FIXTURES, run="r", flush=flush)
    assert bool(api.recall("Which port does the dashboard use?", trial=True)["items"]) == flush
    take_back(api)
    assert contents(api) == before
    assert "7001" not in api.recall("Which port does the dashboard use?", trial=True)["block"]
    assert places_with("hazelnuts", settings.HOLDFAST.home) == []
    assert bring(api, FIXTURES).added == first.added
    assert "7001" in api.recall("Which port does the dashboard use?", trial=True)["block"]


def test_an_export_is_taken_back_in_small_steps_that_a_worker_finishes(api, tmp_path, monkeypatch):
    bring(api, FIXTURES / "claude_code.jsonl", "from")
    bring(api, FIXTURES / "markdown", "from")
    for day, text in enumerate((PORT, NEW_PORT), 1):
        api.remember(text, space="from", slot="port", at=f"2024-01-0{day}T00:00:00Z")
    api.remember("Kiln listens on port 80", slot="port", at="2020-01-01T00:00:00Z")
    path, before = written(tmp_path, "export.jsonl", exported(api, "from")), contents(api)
    first = bring(api, path, run="r")
    monkeypatch.setattr(undo, "STEPS_PER_COMMIT", 4)
    monkeypatch.setattr(undo, "ROUND_SECONDS", -1)
    assert api.post("imports/r/undo")["state"] == "undoing"
    while uploads.import_uploads():
        pass
    assert (api.get("imports/r")["state"], contents(api)) == ("undone", before)
    assert bring(api, path).totals == first.totals


def test_a_note_that_was_there_gets_back_what_a_merge_changed(api, tmp_path):
    api.remember(PORT, at="2020-01-01T00:00:00Z", expires_at="2099-01-01T00:00:00Z")
    api.remember(NEW_PORT, at="2020-02-01T00:00:00Z", slot="port")
    before = contents(api)
    bring(api, written(tmp_path, "n.csv", f"note,pinned,category,slot\n{PORT},yes,ops,port\n"), run="r")
    assert [(m["text"], m["pinned"]) for m in api.memories()] == [(PORT, True)]
    take_back(api)
    assert contents(api) == before


def test_a_slot_gets_its_value_back_unless_a_later_one_has_come(api, tmp_path):
    rows = f"note,slot,date\n{NEW_PORT},port,2021-01-01\nKiln listens on port 83,port,2022-01-01\n"
    api.remember(PORT, slot="port", at="2020-01-01T00:00:00Z")
    bring(api, path := written(tmp_path, "n.csv", rows), run="r")
    take_back(api)
    assert api.texts() == [PORT]
    bring(api, path, run="again")
    latest = api.remember("Kiln listens on port 84", slot="port")["id"]
    take_back(api, "again")
    assert (api.texts(), Memory.objects.get(text=PORT).replaced_by_id) == (
        ["Kiln listens on port 84"],
        latest,
    )


def test_what_another_writer_or_import_said_too_stays(api, tmp_path):
    bring(api, written(tmp_path, "a.txt", f"{PORT}\n{BACKUPS}\nThe van is blue"), run="r")
    api.remember(PORT)
    bring(api, written(tmp_path, "b.txt", BACKUPS.lower()), run="later")
    take_back(api)
    assert api.texts() == [PORT, BACKUPS]
    take_back(api, "later")
    assert api.texts() == [PORT]


def test_a_sync_is_taken_back_with_its_revisions_and_retirements(api, tmp_path):
    bring(api, written(tmp_path, "n.md", f"- {PORT}\n- {BACKUPS}"), follow=True)
    before = contents(api)
    first = bring(api, path := written(tmp_path, "n.md", f"- {NEW_PORT}"), follow=True, run="r")
    take_back(api)
    assert contents(api) == before
    assert bring(api, path, follow=True).totals == first.totals == {"revised": 1, "retired": 1}


def test_a_transcript_that_had_grown_loses_only_its_new_end(api, tmp_path):
    bring(api, transcript(tmp_path, PORT, BACKUPS))
    before = contents(api)
    bring(api, transcript(tmp_path, PORT, BACKUPS, "The van is blue"), run="r")
    enrolment.enrol_all(None, live=False)
    take_back(api)
    assert contents(api) == before
    assert (LedgerEntry.objects.get().end, enrolment.unenrolled().count()) == (2, 0)


def test_live_turns_after_imported_ones_stay(api, tmp_path):
    bring(api, path := transcript(tmp_path, PORT, BACKUPS), run="r")
    api.capture("The van is blue", conversation="s1")
    take_back(api)
    assert (api.texts(), Conversation.objects.get().title) == (["The van is blue"], None)
    bring(api, written(tmp_path, "export.jsonl", exported(api)), "copy")
    assert api.texts("copy") == ["The van is blue"]
    assert bring(api, path).added == {"message": 2}


def test_facts_go_with_their_messages_and_give_back_what_they_revised(api, tmp_path):
    old = api.remember(PORT, at="2020-01-01T00:00:00Z")["id"]
    api.remember(BACKUPS)
    bring(api, transcript(tmp_path, "We moved it to 82, and back up on Sundays"), run="r")
    enrolment.enrol_all(None, live=False)
    cited = {"kind": "fact", "message_ids": (Message.objects.get().id,)}
    submit(
        "s", [Draft(NEW_PORT, replaces=old, **cited), Draft(BACKUPS, **cited)], lane="x", writer="extraction"
    )
    api.flush()
    submit("s", [Draft("The move is done", **cited)], lane="x", writer="extraction")
    take_back(api)
    assert (api.texts(), Conversation.objects.count(), LedgerEntry.objects.count()) == ([PORT, BACKUPS], 0, 0)


def test_what_was_erased_in_between_stays_erased(api, tmp_path):
    written(tmp_path, "in/n.txt", "The vault is in the cellar\nThe van is blue")
    said = [
        "The safe opens with the brass key",
        "I hear that The vault is in the cellar, is that so?",
        BACKUPS,
    ]
    written(tmp_path, "in/c.jsonl", as_lines({"role": "user", "content": text} for text in said))
    bring(api, tmp_path / "in", run="r")
    for memory in api.memories():
        if memory["text"].startswith(("The vault", "The safe")):
            api.delete(f"memories/{memory['id']}?erase=true")
    take_back(api)
    assert api.texts() == []
    assert bring(api, tmp_path / "in").totals == {"added": 2, "erased": 3}
    assert b"cellar" not in exported(api) and b"brass" not in exported(api)


def test_a_token_undoes_only_its_own_spaces_part(api):
    bring(api, FIXTURES / "mem0.json", None, run="r")
    assert Api("user/ada").post("imports/r/undo")["spaces"] == ["user/ada"]
    assert (api.texts("user/ada"), len(api.texts("user/ben"))) == ([], 1)
    assert api.get("imports/r")["state"] == "done"


def test_an_undone_import_takes_no_more_items(api):
    bring(api, FIXTURES / "notes.txt", run="r")
    take_back(api)
    assert api.call("POST", "import", {"space": "s", "items": [], "run": "r"}).status_code == 409


def test_only_imports_that_stored_something_are_kept_and_not_for_ever(api):
    for run in ("r", "again"):
        bring(api, FIXTURES / "notes.txt", run=run)
    assert [(past["id"], past["wrote"]) for past in api.get("imports")["items"]] == [("r", "3 notes")]
    ImportRun.objects.update(created_at=timezone.now() - runs.KEPT - timedelta(hours=1))
    uploads.import_uploads()
    assert (api.call("POST", "imports/r/undo").status_code, ImportStep.objects.count()) == (404, 0)
    assert len(api.texts()) == 3


def test_an_erased_space_takes_its_imports_with_it(api):
    bring(api, FIXTURES / "notes.txt", run="r")
    api.delete("spaces/s")
    api.flush()
    assert (Space.with_erased.count(), ImportRun.objects.count(), api.get("imports")["items"]) == (0, 0, [])
