"""Each item of a file ends in one fate, and the report says what the store then holds."""

import json
import random

import pytest

from memory import spaces
from memory.formats import json_stream
from memory.importer.fates import Fate
from memory.intake import writer
from memory.models import Memory, Message
from memory.predicates.admission import NEUTRAL_OPENER, Admission
from tests.exchange import made_up_files
from tests.exchange.importing import as_lines, bring, exported, rows_of
from tests.exchange.made_up_files import OF_JSON, READERS, sayings
from tests.exchange.reading import FILES, flaws, records_in, texts, written


def fates(report):
    summary = report.summary()
    return {fate.value: summary[fate] for fate in Fate if summary[fate]}


def held_in(space):
    notes = Memory.objects.filter(space__name=space, kind="note", state="current")
    return notes.count() + Message.objects.filter(conversation__space__name=space, erased=False).count()


@pytest.mark.parametrize("reader", READERS)
def test_every_item_has_one_fate_and_the_counts_are_the_stores(reader, api, keyword_only, tmp_path):
    for seed in range(2):
        space, said = f"s{seed}", sayings(f"{reader.__name__}{seed}")
        file = reader(said)
        path, items = written(tmp_path, file.name, file.content), len(said) + file.skipped + file.unreadable
        first = fates(bring(api, path, space))
        assert sum(first.values()) == items
        assert (first["added"], first.get("unreadable", 0)) == (held_in(space), file.unreadable)
        assert "repeated" not in first

        before = held_in(space)
        api.delete(f"memories/{api.memories(space)[0]['id']}?erase=true")
        lost = before - held_in(space)
        second = fates(bring(api, path, space))
        assert sum(second.values()) == items and held_in(space) == before - lost
        assert second.keys() <= {"repeated", "erased", "skipped", "unreadable"}
        assert second["erased"] >= lost >= 1


def test_every_row_of_an_export_has_one_fate(api, keyword_only, tmp_path):
    for reader in (made_up_files.chatgpt, made_up_files.markdown):
        bring(api, written(tmp_path, *reader(sayings(1))[:2]))
    api.delete(f"memories/{api.memories()[0]['id']}?erase=true")
    path = written(tmp_path, "export.jsonl", exported(api))
    rows = [row for row in rows_of(path.read_bytes()) if row["type"] in ("conversation", "message", "memory")]
    erased = sum(row.get("erased") or row.get("state") == "erased" for row in rows)
    assert fates(bring(api, path, "copy")) == {"added": len(rows) - erased, "erased": erased}
    assert fates(bring(api, path, "copy")) == {"repeated": len(rows) - erased, "erased": erased}


def test_case_49_a_line_repeated_in_another_case_is_merged(api, keyword_only, tmp_path):
    path = written(tmp_path, "n.md", "- The van is blue\n- The shed is red\n- the van is BLUE\n")
    assert bring(api, path).headline().startswith("Added 2 notes; 1 merged; 0 already there")


def test_case_49_an_erased_conversation_is_not_already_there(api, keyword_only, tmp_path):
    path = written(tmp_path, *made_up_files.claude_ai(sayings(0)[:2])[:2])
    bring(api, path)
    api.delete("conversations/s4?space=s")
    assert bring(api, path).headline().startswith("Added nothing; 2 erased earlier; 0 already there")


def test_a_message_that_says_only_what_was_erased_is_counted_so(api, keyword_only, tmp_path):
    api.delete(f"memories/{api.remember('The vault is in the cellar')['id']}?erase=true")
    said = [NEUTRAL_OPENER, "The vault is in the cellar", "The van is blue"]
    path = written(tmp_path, "c.jsonl", as_lines({"role": "user", "content": text} for text in said))
    assert fates(bring(api, path)) == {"added": 1, "erased": 1, "skipped": 1}


def test_a_slots_new_value_is_a_revision(api, keyword_only, tmp_path):
    api.remember("Kiln listens on port 81", slot="port", at="2020-01-01T00:00:00Z")
    path = written(tmp_path, "n.csv", "note,slot\nKiln listens on port 82,port\n")
    assert fates(bring(api, path)) == {"revised": 1}


def test_notes_that_the_ceiling_keeps_waiting_are_not_added(api, keyword_only, tmp_path):
    spaces.configure("s", daily_ceiling=125)
    path = written(tmp_path, "n.txt", "".join(f"Crate {n} is on shelf {n}\n" for n in range(10, 20)))
    assert fates(bring(api, path)) == {"added": 4, "waiting": 6}


def test_sync_counts_a_line_that_stands_twice(api, keyword_only, tmp_path):
    path = written(tmp_path, "n.md", "- The van is blue\n- The van is blue\n")
    assert fates(bring(api, path, follow=True)) == {"added": 1, "merged": 1}


def test_a_note_that_admission_once_refused_gets_in_once_it_is_admitted(
    api, keyword_only, tmp_path, monkeypatch
):
    path = written(tmp_path, "n.md", "- The van is blue\n")
    with monkeypatch.context() as patch:
        patch.setattr(writer, "admit_draft", lambda *_, **__: Admission(refusals={"prompt_template": ""}))
        assert fates(bring(api, path)) == {"skipped": 1}
    assert [fates(bring(api, path)) for _ in range(2)] == [{"added": 1}, {"repeated": 1}]


def shuffled(value, chance):
    if isinstance(value, dict):
        return {key: shuffled(value[key], chance) for key in chance.sample(sorted(value), len(value))}
    return [shuffled(item, chance) for item in value] if isinstance(value, list) else value


def meaning(path):
    """Without lines, the only thing that may change, and without the origin of release 0.1.0."""
    blank = {"line": 0, "formerly": ""}
    records = (
        each._replace(**{key: blank[key] for key in blank if key in each._fields})
        for each in records_in(path)
    )
    return [(type(record), record) for record in records]


JSON_FILES = {
    **{reader.__name__: reader(sayings(0))[:2] for reader in OF_JSON},
    **{path.name: (path.name, path.read_text()) for path in FILES if ".json" in path.suffix},
    "an item with a list": ("n.json", '{"id": 1, "text": "Tea is at four", "items": ["Milk"]}'),
    "nested metadata": ("n.json", '[{"text": "Tea is at four", "metadata": {"a": {"b": 1, "c": 2}}}]'),
    "a graph of mem0": (
        "n.json",
        '{"results": [{"memory": "Likes tea", "user_id": "ada"}],'
        ' "relations": [{"source": "Ada", "relationship": "likes", "target": "tea"}]}',
    ),
}
LAYOUTS = [
    {},
    {"indent": 4},
    {"indent": 0},
    {"indent": "\t"},
    {"separators": (" , ", " : ")},
    {"separators": (",", ":")},
]


@pytest.mark.parametrize("kind", JSON_FILES)
def test_case_45_indenting_or_reordering_keys_changes_nothing(kind, tmp_path):
    name, content = JSON_FILES[kind]
    values = [*map(json.loads, content.splitlines())] if name.endswith(".jsonl") else [json.loads(content)]
    expected = meaning(path := written(tmp_path, name, content))
    assert texts(records_in(path))
    for seed, layout in enumerate(LAYOUTS * 3):
        again = "\n".join(json.dumps(shuffled(value, random.Random(seed)), **layout) for value in values)
        assert meaning(written(tmp_path, name, again + "\n")) == expected, (seed, layout)


@pytest.mark.parametrize("key", ["messages", "results"])
def test_a_list_with_one_item_a_line_is_one_document(key, tmp_path):
    lines = ",\n".join(json.dumps({"role": "user", "content": text}) for text in sayings(0))
    records = records_in(written(tmp_path, "chat.json", f'{{"{key}": [\n{lines}\n]}}'))
    assert (texts(records), flaws(records)) == (sayings(0), [])


@pytest.mark.parametrize("indent", [None, 2])
def test_a_wrapper_too_large_to_hold_is_streamed(indent, tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "ITEM_CHARACTERS", 100)
    page = {"tags": ["a"], "results": [{"text": text} for text in sayings(0)], "count": 1}
    assert texts(records_in(written(tmp_path, "n.json", json.dumps(page, indent=indent)))) == sayings(0)
