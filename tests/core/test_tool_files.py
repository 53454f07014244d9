"""The files of Anthropic's memory tool, and the notes that their lines become."""

import pytest

from memory import purge
from memory.intake import stored_secrets, tool_files
from memory.models import FileNote, Space, ToolFile
from memory.predicates import tool_files as limits
from tests.support.traces import places_with

PATH = "/memories/notes.md"
TEA, LADDER = "Ana drinks green tea every morning.", "The ladder is in the zebrafinch shed."
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def send(api, command, path=PATH, key=None, **fields):
    body = {"space": "s", "lane": "tool", "command": command, "path": path, **fields}
    return api.call("POST", "files", body, **({"Idempotency-Key": key} if key else {}))


def run(api, command, path=PATH, **fields):
    reply = send(api, command, path, **fields)
    assert reply.status_code == 200, reply.content


def text_of(api, path=PATH):
    return api.get(f"files?space=s&path={path}")["text"]


def note(api, words):
    [found] = [memory for memory in api.memories() if words in memory["text"]]
    return found


def test_a_file_reads_back_as_written_and_its_lines_are_notes_with_their_context(api):
    text = "# Drinks\r\n\r\n-  green tea \r\n* [2026-03-01] no coffee\n\n\n\tend"
    run(api, "create", "/memories/people/ana_lima.md", file_text=text)
    assert text_of(api, "/memories/people/ana_lima.md") == text
    assert api.texts()[:2] == ["ana lima: Drinks: green tea", "ana lima: Drinks: no coffee"]
    assert note(api, "coffee")["at"].startswith("2026-03-01")


def test_an_edit_revises_its_note_keeps_its_pin_and_leaves_the_others(api):
    run(api, "create", file_text=f"- {TEA}\n- {LADDER}\n")
    tea, ladder = note(api, "tea"), note(api, "ladder")
    api.patch(f"memories/{tea['id']}", pinned=True)
    run(api, "str_replace", old_str="green", new_str="black")
    run(api, "insert", insert_line=0, insert_text="- Bo walks to work.")
    assert (note(api, "black")["pinned"], note(api, "ladder")["id"]) == (True, ladder["id"])
    earlier = api.get(f"memories/{tea['id']}")
    assert (earlier["state"], earlier["text"], earlier["replaced_by"]) == (
        "revised",
        TEA,
        note(api, "black")["id"],
    )


def test_a_deleted_line_is_retired_unless_another_file_or_writer_says_it_too(api):
    run(api, "create", file_text=f"- {TEA}\n- {LADDER}\n- Bo walks to work.\n")
    run(api, "create", "/memories/old/notes.md", file_text=TEA)
    api.remember(LADDER)
    walks = note(api, "walks")
    run(api, "delete")
    assert api.texts() == [TEA, LADDER]
    assert api.get(f"memories/{walks['id']}")["state"] == "retired"
    run(api, "delete", "/memories/old")
    assert api.texts() == [LADDER]


def test_renaming_a_file_rewords_its_notes_as_revisions(api):
    run(api, "create", "/memories/ana.md", file_text="- drinks green tea\n- walks to work\n")
    before = api.memories()
    run(api, "rename", None, old_path="/memories/ana.md", new_path="/memories/people/bo.md")
    assert api.texts() == ["bo: drinks green tea", "bo: walks to work"]
    assert [api.get(f"memories/{each['id']}")["state"] for each in before] == ["revised"] * 2


def test_lines_that_change_before_the_flush_leave_only_their_last_wording(api, monkeypatch):
    run(api, "create", file_text=f"- {TEA}\n- {LADDER}\n")
    monkeypatch.setattr(tool_files, "PROMOTING_SECONDS", 0)
    run(api, "str_replace", old_str="green", new_str="black")
    run(api, "str_replace", old_str="black", new_str="mint")
    run(api, "str_replace", old_str="shed", new_str="barn")
    run(api, "str_replace", old_str=f"- {LADDER.replace('shed', 'barn')}\n")
    api.flush()
    assert api.texts() == [TEA.replace("green", "mint")]


def test_secrets_and_private_spans_are_not_stored_and_an_open_span_takes_no_older_line(api):
    run(api, "create", file_text=f"The token is {SECRET}\n<private>Ana's diagnosis\n</private>{TEA}\n")
    run(api, "insert", insert_line=0, insert_text="Also <private>Bo's salary")
    assert text_of(api) == f"Also \nThe token is [redacted]\n{TEA}\n"


def test_a_secret_that_redaction_learns_of_later_leaves_the_file_too(api, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("memory.predicates.redaction._secret_spans", lambda text, **options: [])
        run(api, "create", file_text=f"The deploy token is {SECRET}\n{TEA}\n")
    stored_secrets.redact(Space.objects.get())
    api.flush()
    assert text_of(api) == f"The deploy token is [redacted]\n{TEA}\n"
    assert sorted(api.texts()) == [TEA, "The deploy token is [redacted]"]


def test_an_erased_note_leaves_its_file_before_the_next_read(api):
    run(api, "create", file_text=f"# Home\n- {TEA}\n- {LADDER}\n  It is rusty.\n\n# Work\n- Bo walks.\n")
    api.delete(f"memories/{note(api, 'ladder')['id']}?erase=true")
    assert text_of(api) == f"# Home\n- {TEA}\n\n# Work\n- Bo walks.\n"
    assert api.texts() == [f"Home: {TEA}", "Work: Bo walks."]


def test_an_edit_does_not_bring_an_erased_line_back(api):
    run(api, "create", file_text=f"# Home\n- {TEA}\n- {LADDER}\n")
    api.delete(f"memories/{note(api, 'ladder')['id']}?erase=true")
    run(api, "str_replace", old_str="Home", new_str="House")
    assert api.texts() == [f"House: {TEA}"]


@pytest.mark.sqlite
@pytest.mark.parametrize("erased", ["note", "space"])
def test_the_purge_leaves_no_word_of_an_erased_line_anywhere(api, settings, erased):
    text = f"# Home\n- {TEA}\n- {LADDER}\n  - needs paint\n"
    run(api, "create", file_text=text, key="first")
    run(api, "str_replace", old_str="paint", new_str="oil", key="second")
    call = {"type": "tool_use", "id": "t1", "name": "memory", "input": {"file_text": text}}
    api.capture({"role": "assistant", "content": [call]})
    [ladder] = [memory for memory in api.memories() if memory["text"] == f"Home: {LADDER}"]
    api.delete(f"memories/{ladder['id']}?erase=true" if erased == "note" else "spaces/s")
    while purge.purge_round():
        pass
    assert places_with("zebrafinch", settings.HOLDFAST.home) == []
    assert (ToolFile.objects.count(), FileNote.objects.count()) == ((1, 2) if erased == "note" else (0, 0))


def test_a_command_that_is_sent_again_with_its_key_is_carried_out_once(api):
    run(api, "create", file_text="")
    for _ in range(2):
        run(api, "insert", insert_line=0, insert_text=TEA, key="once")
    assert text_of(api) == f"{TEA}\n"


@pytest.mark.parametrize("path", ["/memories/../a", "/memoriesX/a", "memories/a", "/a", "/memories/a\nb", ""])
def test_a_path_outside_the_root_is_refused_and_makes_no_space(api, path):
    assert send(api, "create", path, file_text=TEA).status_code == 422
    assert not Space.objects.exists()


def test_a_file_cannot_grow_past_its_limits_nor_a_space_past_its_count(api, monkeypatch):
    full = "\n" * (limits.FILE_LINES - 1) + "end\n"
    run(api, "create", file_text=full)
    assert send(api, "insert", insert_line=0, insert_text=TEA).status_code == 413
    assert send(api, "create", "/memories/b", file_text="x" * (limits.FILE_LENGTH + 1)).status_code == 413
    monkeypatch.setattr(limits, "FILES_PER_SPACE", 2)
    assert send(api, "create", "/memories/folder/b", file_text="").status_code == 413
    assert [entry["path"] for entry in api.get("files?space=s")["entries"]] == [PATH]
    assert text_of(api) == full


def test_a_line_too_long_for_a_note_and_an_impossible_date_are_kept(api, monkeypatch):
    monkeypatch.setattr("memory.predicates.limits.NOTE_LENGTH", 1_000)
    text = (
        " ".join(f"Crate {n} stands on shelf {n}." for n in range(60)) + "\n\n- [0001-01-01] Rome was busy.\n"
    )
    run(api, "create", file_text=text)
    api.flush()
    assert text_of(api) == text
    assert note(api, "Crate 59 ") != note(api, "Crate 0 ") != note(api, "Rome")
