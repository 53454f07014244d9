import gzip
import json
import unicodedata
from datetime import datetime

import pytest
import zstandard

from memory.errors import Invalid
from memory.extraction import scoring
from memory.formats import json_stream, sources, text
from memory.formats.dates import DateError, DateOrder, read_time
from memory.formats.records import ImportedMessage, Note, Notice, Skipped
from memory.predicates import limits
from memory.watch import question_file
from tests.exchange.importing import as_lines
from tests.exchange.reading import FILES, FIXTURES, flaws, only, records_in, texts, written, zipped

SAID = {
    "claude_code.jsonl": [
        "Which port does the café dashboard use?",
        "I will look at the settings file first.",
        "The dashboard listens on port 7001.",
        "Staging must stay on port 7002.",
        "Move the backups to Sunday night",
    ],
    "codex.jsonl": [
        "Raise the glaze timer to 40 minutes.",
        "The glaze timer now runs for 40 minutes.",
        "Keep the timer and log each firing.",
    ],
    "chatgpt.json": [
        "My ferns live in the north window of the café.",
        "Keeps ferns in a north window.",
        "Water them every five days.",
    ],
    "claude_ai.json": ["The ferry to Åland leaves at 07:40.", "Then take the 06:55 bus to the harbour."],
    "mem0.json": ["Is allergic to hazelnuts", "Cycles to the café on Fridays"],
    "mcp_memory.jsonl": ["Kiln: Listens on port 8100", "Kiln: Was written in Malmö", "Kiln depends on Redis"],
    "messages.jsonl": ["The boiler was replaced in March.", "Its first service is due in a year."],
    "notes.csv": [
        "The spare key is in the blue drawer, under the maps",
        "Zoë takes her café au lait without sugar",
        "Invoices go out on the first Monday",
    ],
    "notes.txt": [
        "The van is serviced every October.",
        "The café’s lease runs until 2029.",
        "Recycling is collected on Tuesdays.",
    ],
}
SAVED = {
    "bom": lambda content: content.encode("utf-8-sig"),
    "crlf": lambda content: content.replace("\n", "\r\n").encode(),
    "cr": lambda content: content.replace("\n", "\r").encode(),
    "utf-16": lambda content: content.encode("utf-16"),
    "utf-16-be": lambda content: content.encode("utf-16-be"),
    "windows-1252": lambda content: content.replace("\ue200cite\ue202turn0search1\ue201", "").encode(
        "cp1252"
    ),
    "blank lines": lambda content: ("\n" + content.replace("\n", "\n\n")).encode(),
    "no final newline": lambda content: content.rstrip().encode(),
    "gzip": lambda content: gzip.compress(content.encode()),
    "zstd": lambda content: zstandard.compress(content.encode()),
}


def essentials(records):
    return [
        record._replace(line=0, at=None) if isinstance(record, Note) else record._replace(line=0)
        for record in only(Note | ImportedMessage, records)
    ]


@pytest.mark.parametrize("name", SAID)
def test_each_format_gives_what_was_said_under_any_file_name(name, tmp_path):
    records = records_in(written(tmp_path, "download", (FIXTURES / name).read_bytes()))
    assert texts(records) == SAID[name]
    assert flaws(records) == []


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_same_records(way, tmp_path):
    for path in FILES:
        records = records_in(written(tmp_path, path.name, SAVED[way](path.read_text())))
        assert essentials(records) == essentials(records_in(path)), path.name
        assert flaws(records) == []


@pytest.mark.parametrize(
    "name", ["notes.csv", "notes.txt", "mem0.json", "mcp_memory.jsonl", "messages.jsonl"]
)
def test_differences_that_nobody_can_see_make_no_new_note(name, tmp_path):
    content = unicodedata.normalize("NFD", (FIXTURES / name).read_text()).replace(" in ", "\xa0in ")
    content = content.replace("2021-03-20T12:00:00Z", "2021-03-20T17:30:00+05:30")
    again, clean = (
        only(Note | ImportedMessage, records_in(path))
        for path in (written(tmp_path, name, content), FIXTURES / name)
    )
    assert [record._replace(at=None) for record in again] == [record._replace(at=None) for record in clean]


@pytest.mark.parametrize("name", ["mem0.json", "messages.jsonl"])
def test_json_copied_with_its_fence_is_read(name, tmp_path):
    records = records_in(
        written(tmp_path, name, f"// saved today\n```json\n{(FIXTURES / name).read_text()}```\n")
    )
    assert (texts(records), flaws(records)) == (SAID[name], [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le", "utf-32", "utf-32-be"])
@pytest.mark.parametrize("word", ["café", "Zoë", "Malmö", "5 €"])
def test_one_word_is_read_in_any_encoding(word, encoding, tmp_path):
    records = records_in(written(tmp_path, "notes.txt", word.encode(encoding)))
    assert (texts(records), len(only(Notice, records))) == ([word], encoding == "cp1252")


def test_windows_1252_that_was_appended_to_a_long_file_is_read_and_noted_for_that_file(tmp_path):
    written(tmp_path, "a.txt", "Zoë\n".encode() + b"\n" * 300_000 + "Malmö".encode("cp1252"))
    written(tmp_path, "b.txt", "café")
    records = records_in(tmp_path)
    assert (texts(records), len(only(Notice, records))) == (["Zoë", "Malmö", "café"], 1)


def test_a_character_cut_in_half_does_not_cost_the_file(tmp_path):
    records = records_in(written(tmp_path, "notes.txt", "鍵".encode()[:2] + "引き出し\nTea".encode()))
    assert (texts(records)[1:], flaws(records)) == (["Tea"], [])


def test_a_compressed_file_of_one_endless_line_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "ITEM_CHARACTERS", 100)
    monkeypatch.setattr(sources, "UNPACKED_BYTES", 200_000)
    records = records_in(written(tmp_path, "n.txt.zst", zstandard.compress(b"x" * 2_000_000)))
    assert "times its size" in flaws(records)[0][1]


def test_question_files_and_labelled_sets_are_decoded_like_imports(tmp_path):
    assert question_file.parse("- {ask: Malmö, text: Zoë}".encode("cp1252"))[0].ask == "Malmö"
    saved = written(tmp_path, "set.jsonl", scoring.SHIPPED_SET.read_text().encode("utf-16"))
    assert scoring.load_examples(saved) == scoring.load_examples()
    foreign = written(tmp_path, "foreign", "Ключ лежит в ящике".encode("cp1251"))
    with pytest.raises(Invalid, match="save the file as UTF-8"):
        question_file.parse(foreign.read_bytes())
    with pytest.raises(Invalid, match="save the file as UTF-8"):
        scoring.load_examples(foreign)


def test_another_code_page_is_refused_and_not_misread(tmp_path):
    records = records_in(written(tmp_path, "notes.txt", "Ключ лежит в синем ящике".encode("cp1251")))
    assert texts(records) == []
    assert "save the file as UTF-8" in flaws(records)[0][1]


@pytest.mark.parametrize(
    "table",
    [
        "date;text\n15.03.2024;Key, spare\n02.04.2024;Tea\n",
        "Notes\nexported today\n\nDate\tText\n15/03/2024\tKey, spare\n\t\n02/04/2024\tTea\n",
        'sep=,\nText,Created At\n"Key, spare",3/15/24\nText,Created At\nTea,4/2/24\n,,\n',
        'note,date\n"Key, spare","March 15, 2024"\nTea,45384\n',
    ],
)
def test_tables_as_spreadsheets_save_them(table, tmp_path):
    notes = records_in(written(tmp_path, "notes.csv", table))
    assert [(note.text, note.at[:10]) for note in notes] == [
        ("Key, spare", "2024-03-15"),
        ("Tea", "2024-04-02"),
    ]


def test_an_ambiguous_date_stops_the_file_and_names_the_option(tmp_path):
    path = written(tmp_path, "notes.csv", "text,date\nTea,2024-01-01\nCoffee,01/02/2024\n")
    [(line, cause)] = flaws(records := records_in(path))
    assert (line, texts(records)) == (3, [])
    assert "01/02/2024" in cause and "--dates" in cause
    assert records_in(path, DateOrder.DAY_FIRST)[1].at == "2024-02-01T00:00:00"
    assert records_in(path, DateOrder.MONTH_FIRST)[1].at == "2024-01-02T00:00:00"


@pytest.mark.parametrize("written_as", ["March 2024", "soon", "7", "2024-03-15 10:00 IST", "0001-01-01"])
def test_a_date_is_never_filled_in(written_as):
    with pytest.raises(DateError):
        read_time(written_as)


@pytest.mark.parametrize(
    "written_as",
    [1710493200, "1710493200000", "Fri Mar 15 2024 11:00:00 GMT+0200 (EET)", "2024-03-15 04:00 EST"],
)
def test_times_with_a_zone_mean_the_same_moment(written_as):
    assert datetime.fromisoformat(read_time(written_as)).timestamp() == 1710493200


def test_a_file_may_hold_the_years_that_the_store_takes():
    for moment in (limits.EARLIEST, limits.LATEST):
        assert read_time(moment.isoformat()) == moment.isoformat()
    for year in (limits.EARLIEST.year - 1, limits.LATEST.year + 1):
        with pytest.raises(DateError):
            read_time(f"{year}-06-01")


def test_a_table_with_an_open_quotation_or_extra_cells_says_where(tmp_path):
    records = records_in(written(tmp_path, "n.csv", 'text,category\nTea,food\na,b,c\n"Open,x\nMilk,food\n'))
    assert texts(records) == ["Tea"]
    assert [line for line, _ in flaws(records)] == [3, 4]


def test_a_damaged_item_of_a_json_list_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", 7)
    document = (
        '[\n{"text": "One \\" ]"},\n{"text": oops, "more": ["\\\\", "}"]},\n{"text": "Three"},\n{"text": "Fo'
    )
    records = records_in(written(tmp_path, "notes.json", document))
    assert texts(records) == ['One " ]', "Three"]
    assert flaws(records) == [(3, "not JSON: Expecting value"), (5, "the file ends in the middle of an item")]


@pytest.mark.parametrize("layout", [json.dumps, as_lines])
def test_an_oversized_item_is_stepped_over(layout, tmp_path, monkeypatch):
    for module in (json_stream, text):
        monkeypatch.setattr(module, "ITEM_CHARACTERS", 100)
    monkeypatch.setattr(json_stream, "_CHUNK", 16)
    records = records_in(
        written(tmp_path, "n.json", layout([{"text": "One"}, {"text": "x" * 999}, {"text": "Two"}]))
    )
    assert texts(records) == ["One", "Two"]
    assert "more than" in flaws(records)[0][1]


def test_a_zipped_chat_export_gives_the_chats_and_not_their_attachments(tmp_path):
    chats = zipped(
        {
            "conversations-000.json": (FIXTURES / "chatgpt.json").read_text(),
            "user.json": '{"id": "u"}',
            "file-1.txt": "Attached",
        }
    )
    records = records_in(written(tmp_path, "export.zip", zipped({"inner.zip": chats})))
    assert (texts(records), flaws(records)) == (SAID["chatgpt.json"], [])


def test_archives_are_read_within_limits(tmp_path, monkeypatch):
    def cause(name, content):
        records = records_in(written(tmp_path, name, content))
        assert texts(records) == []
        return flaws(records)[0][1]

    assert "2 deep" in cause("deep.zip", zipped({"a.zip": zipped({"b.zip": zipped({"n.txt": "Tea"})})}))
    assert "damaged or cut short" in cause("cut.zip", zipped({"n.txt": "Tea"})[:-30])
    monkeypatch.setattr(sources, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(sources, "EXPANSION", 10)
    assert "times its size" in cause("large.zip", zipped({"n.txt": "Tea " * 10_000}))
    assert "times its size" in cause("n.txt.gz", gzip.compress(b"Tea " * 10_000))
    monkeypatch.setattr(sources, "ARCHIVE_MEMBERS", 1)
    assert "more than 1 files" in cause("many.zip", zipped({"a.txt": "Tea", "b.txt": "Milk"}))


def test_a_plain_rollout_wins_over_its_compressed_twin(tmp_path):
    rollout = (FIXTURES / "codex.jsonl").read_bytes()
    written(tmp_path, "rollout.jsonl", rollout)
    written(tmp_path, "rollout.jsonl.zst", zstandard.compress(rollout))
    assert texts(records_in(tmp_path)) == SAID["codex.jsonl"]


def test_a_rollout_with_events_only_is_read_from_them(tmp_path):
    lines = (FIXTURES / "codex.jsonl").read_text().splitlines(keepends=True)
    events = "".join(line for line in lines if "response_item" not in line)
    assert texts(records_in(written(tmp_path, "r.jsonl", events))) == SAID["codex.jsonl"]


def test_a_mem0_dump_of_exactly_twenty_warns(tmp_path):
    def notices(count):
        dump = json.dumps({"results": [{"id": n, "memory": f"Fact {n}"} for n in range(count)]})
        return only(Notice, records_in(written(tmp_path, "dump.json", dump)))

    assert (len(notices(20)), len(notices(21))) == (1, 0)


def test_claude_ai_memories_become_notes(tmp_path):
    memories = [
        {
            "conversations_memory": "**Work**\n\nRuns a pottery.",
            "project_memories": {"p": "Fires on Fridays."},
        }
    ]
    assert texts(records_in(written(tmp_path, "m.json", json.dumps(memories)))) == [
        "Work: Runs a pottery.",
        "Fires on Fridays.",
    ]


def test_unknown_json_is_an_error_when_named_and_skipped_when_found(tmp_path):
    path = written(tmp_path, "settings.json", '{"agentType": "Explore", "description": "Find the port"}')
    assert "no known format" in flaws(records_in(path))[0][1]
    assert records_in(tmp_path) == [Skipped("files in no known format")]


def test_of_a_tools_home_only_the_history_is_read(tmp_path):
    written(tmp_path, ".claude/projects/kiln/s.jsonl", (FIXTURES / "claude_code.jsonl").read_bytes())
    written(tmp_path, ".claude/todos/s.json", '[{"content": "Run the tests", "status": "pending"}]')
    written(tmp_path, ".claude/plugins/lint/README.md", "This plugin runs a linter.")
    for root in (tmp_path, tmp_path / ".claude"):
        assert texts(records_in(root)) == SAID["claude_code.jsonl"]


def test_a_table_of_notes_keeps_its_author_and_names_what_it_leaves_out(tmp_path):
    table = "Datum;Author;Note;Comment;Shelf\n15.03.2024;Zoë;The van is blue;Ask Ines;3\n"
    note, notice = records_in(written(tmp_path, "notes.csv", table))
    assert (note.text, note.at[:10], note.metadata) == ("The van is blue", "2024-03-15", {"author": "Zoë"})
    assert notice == Notice("columns that were not imported: Comment, Shelf")


def test_an_id_is_the_same_as_a_number_a_float_and_text(tmp_path):
    rows = [{"conversation": n, "id": n, "role": "user", "content": "Tea"} for n in (7, 7.0, "7")]
    messages = records_in(written(tmp_path, "chat.jsonl", as_lines(rows).replace("}\n", "},\n")))
    assert [(message.conversation, message.id) for message in messages] == [("7", "7")] * 3
