"""aider, OpenClaw, and Claude.ai's export in parts."""

import json

import pytest

from memory.formats.records import ImportedMessage, Note
from tests.exchange import made_up_files
from tests.exchange.importing import as_lines
from tests.exchange.reading import flaws, only, records_in, texts, written, zipped

AIDER = "\n".join(
    [
        "",
        "# aider chat started at 2025-03-14 09:00:00",
        "",
        "> Aider v0.80.0  ",
        "",
        "#### /add kiln.py  ",
        "> Added kiln.py to the chat  ",
        "",
        "#### Raise the café timer  ",
        "#### to 40 minutes  ",
        "",
        "<thinking-content-7b>Look at the file.</thinking-content-7b>",
        "#### The change",
        "> It was 30.",
        "",
        "> Applied edit to kiln.py  ",
        "",
        "# aider chat started at 2025-03-15 10:30:00",
        "",
        "#### /ask Where is the log?  ",
        "",
        "In firings.csv.",
        "",
    ]
)
CALL = {"type": "toolCall", "id": "c1", "name": "read", "arguments": {"path": "ferry.md"}}
BODIES = [
    {"role": "user", "content": [{"type": "text", "text": "When is the ferry to Åland?"}]},
    {"role": "assistant", "content": [CALL]},
    {"role": "toolResult", "toolCallId": "c1", "content": [{"type": "text", "text": "07:40"}]},
    {"role": "assistant", "content": [{"type": "text", "text": "It leaves at 07:40."}]},
    {"role": "assistant", "model": "delivery-mirror", "content": "It leaves at 07:40."},
    {"role": "assistant", "content": [{"type": "text", "text": "NO_REPLY"}]},
]
OPENCLAW = as_lines(
    [
        {"type": "custom_message", "customType": "reminder", "content": "Check the gateway."},
        *(
            {"type": "message", "id": f"a{n}", "message": body | {"timestamp": 1741942800000}}
            for n, body in enumerate(BODIES)
        ),
    ]
)
MEMORIES = json.dumps(
    {
        "memory_files": [
            {
                "path": f"/people/{name}.md",
                "content": "- [stated] Vegetarian",
                "updated_at": "2026-01-02T03:04:05Z",
            }
            for name in ("ann-lee", "zoë")
        ]
    },
    ensure_ascii=False,
)
PARTS = {
    "conversations-000.zip": zipped(
        {"conversations.json": made_up_files.claude_ai(["Tea is at four"]).content}
    ),
    "memories-000.zip": zipped({"memories/account.json": MEMORIES}),
    "frames-000.zip": zipped({"artifacts/a/page.md": "A page that Claude wrote"}),
}
MANIFEST = json.dumps(
    {"data_files": [{"filename": name, "export_url": "https://x.test/once"} for name in PARTS]}
)
EXPORTED = ["Tea is at four", "ann lee: Vegetarian", "zoë: Vegetarian"]


def test_case_47_each_aider_session_is_a_dated_conversation(tmp_path):
    messages = only(ImportedMessage, records_in(written(tmp_path, "download", AIDER)))
    assert [(m.role, m.content, m.at, m.line) for m in messages] == [
        ("user", "Raise the café timer\nto 40 minutes", "2025-03-14T09:00:00", 9),
        ("assistant", "#### The change\n> It was 30.", "2025-03-14T09:00:00", 12),
        ("user", "Where is the log?", "2025-03-15T10:30:00", 20),
        ("assistant", "In firings.csv.", "2025-03-15T10:30:00", 22),
    ]
    assert len({message.conversation for message in messages}) == 2


def test_aiders_hidden_file_is_found_in_its_project_and_keeps_its_ids_as_it_grows(tmp_path):
    written(tmp_path, "kiln/.aider.chat.history.md", AIDER)
    before = only(ImportedMessage, records_in(tmp_path))
    written(tmp_path, "kiln/.aider.chat.history.md", AIDER + "\n#### Rotate it  \n")
    assert only(ImportedMessage, records_in(tmp_path))[:-1] == before
    assert {message.folder for message in before} == {str(tmp_path.resolve() / "kiln")}


def test_an_aider_history_that_lost_its_trailing_spaces_keeps_code_in_its_reply(tmp_path):
    reply = "Run this:\n```\n> make\n#### no prompt\n```"
    history = f"# aider chat started at 2025-03-14 09:00:00\n#### How?\n\n{reply}\n> Tokens: 9\n"
    assert texts(records_in(written(tmp_path, "history.md", history))) == ["How?", reply]


def test_case_47_an_openclaw_transcript_gives_its_turns_and_tools(tmp_path):
    records = records_in(written(tmp_path, "ferry.jsonl", OPENCLAW))
    messages = only(ImportedMessage, records)
    assert texts(records) == ["When is the ferry to Åland?", "It leaves at 07:40."]
    assert [message.content[0]["type"] for message in messages] == ["text", "tool_use", "tool_result", "text"]
    assert {(m.conversation, m.at) for m in messages} == {("ferry", "2025-03-14T09:00:00+00:00")}


def test_of_openclaws_agents_only_the_sessions_are_read(tmp_path):
    written(tmp_path, ".openclaw/agents/main/sessions/a.jsonl", OPENCLAW)
    written(tmp_path, ".openclaw/agents/main/sessions/b.jsonl.reset.2025-03-14T09-00-00.000Z", OPENCLAW)
    written(tmp_path, ".openclaw/agents/main/agent/profiles.json", '{"note": "A key for the gateway"}')
    records = records_in(tmp_path / ".openclaw")
    assert ({m.conversation for m in only(ImportedMessage, records)}, only(Note, records)) == ({"a", "b"}, [])


def test_case_47_claude_ais_memory_files_name_their_subject_and_date(tmp_path):
    notes = records_in(written(tmp_path, "account.json", MEMORIES))
    assert [(note.text, note.at[:10]) for note in notes] == [(text, "2026-01-02") for text in EXPORTED[1:]]


def test_case_47_a_manifest_leads_to_its_zips_however_they_are_given(tmp_path):
    for name, content in PARTS.items():
        written(tmp_path / "export", name, content)
    manifest = written(tmp_path / "export", "manifest.json", MANIFEST)
    together = written(tmp_path, "all.zip", zipped(PARTS | {"manifest.json": MANIFEST}))
    for path in (manifest, manifest.parent, together):
        records = records_in(path)
        assert (texts(records), len(flaws(records))) == (EXPORTED, 1), path


def test_a_manifest_without_its_zips_says_which_to_download(tmp_path):
    written(tmp_path, "memories-000.zip", PARTS["memories-000.zip"])
    records = records_in(written(tmp_path, "manifest.json", MANIFEST))
    [(_, cause)] = flaws(records)
    assert cause.endswith("download and import conversations-000.zip") and texts(records) == EXPORTED[1:]


@pytest.mark.parametrize("content", [AIDER, OPENCLAW, MEMORIES], ids=["aider", "OpenClaw", "Claude.ai"])
def test_each_is_read_as_people_save_it(content, tmp_path):
    expected = records_in(written(tmp_path, "file", content))
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le"):
        assert (
            records_in(written(tmp_path, "file", content.replace("\n", "\r\n").encode(encoding))) == expected
        )


def test_a_half_written_last_line_costs_only_itself(tmp_path):
    records = records_in(written(tmp_path, "ferry.jsonl", OPENCLAW + '{"type": "message", "mess'))
    assert (len(texts(records)), flaws(records)) == (2, [(8, "the last line is half-written")])
    assert texts(records_in(written(tmp_path, "h.md", AIDER + "#### And the ba")))[2] == "Where is the log?"
