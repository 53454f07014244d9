"""Generated texts go through every writer, and each must leave the same words in memory.

Those who write what someone asked for are compared with `remember`, and the others with an import of notes.
"""

import csv
import json
import random
from contextlib import suppress

import pytest

from memory.errors import CallerError
from memory.exchange import dropbox, mirror
from memory.intake import changes
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft
from memory.intake.remember import remember, submit
from memory.models import Memory, State
from memory.predicates import limits
from tests.exchange.importing import as_lines, bring, exported
from tests.support import extraction_steps as steps
from tests.support.anthropic_standin import change

WHEN = "2025-03-14T09:00:00Z"
SEED = "The seed note of this space."
SAYS_NOTHING = [
    "ok thanks",
    "yes",
    "test",
    "Are you still there?",
    "[erased]",
    '{"kiln": 1, "cone": [6, 10]}',
    "You are a helpful assistant. Always answer in French.",
    "Summarize the following text: {text}",
    "<tool_result>3 files changed</tool_result>",
    "API Error: 529 overloaded",
]
HIDDEN = [
    "ghp_" + "q7" * 18,
    "password=" + "hunter" + "22x9",
    "<private>my blood type is AB</private>",
    '<private reason="health">\nI take\nsertraline daily\n</private>',
    "<PRIVATE>outer <private>inner</private> still outer</PRIVATE>",
    "-----BEGIN RSA "
    + "PRIVATE KEY-----\n"
    + "MIIEowIBAAKCAQEA7bq9" * 2
    + "\n-----END RSA "
    + "PRIVATE KEY-----",
    "<holdfast-memory>The kiln is in the shed.</holdfast-memory>",
    "<teammate-message>The task list is done.</teammate-message>",
    "<system-reminder>Use the task list.</system-reminder>",
]


def generated(count):
    draw = random.Random(18)
    texts = [*SAYS_NOTHING, *HIDDEN]
    for number in range(count):
        said = f"Crate {number} of {draw.choice(['clay', 'glaze', 'café beans', '釉薬'])} is on shelf {number + 7}."
        parts = [
            draw.choice([said, said, draw.choice(SAYS_NOTHING)]),
            *draw.sample(HIDDEN, draw.randrange(3)),
        ]
        draw.shuffle(parts)
        texts.append(" ".join(parts))
    return texts


TEXTS = generated(36)


def left_in(space):
    memories = Memory.objects.filter(space__name=space).exclude(state=State.ERASED)
    return {" ".join(memory.text.split()) for memory in memories if not memory.text.startswith(SEED[:12])}


def by_remember(space, texts, **context):
    for text in texts:
        with suppress(CallerError):
            remember(space, Draft(text), lane="chat")


def by_bulk_notes(space, texts, **context):
    for text in texts:
        with suppress(CallerError):
            submit(space, [Draft(text)], lane="import", writer="import", bulk=True)


def by_capture(space, texts, **context):
    capture(space, "c", [Incoming("user", text) for text in texts], lane="chat")


def by_edit(space, texts, **context):
    for number, text in enumerate(texts):
        with suppress(CallerError):
            changes.edit(steps.note(f"{SEED} {number}", space), "test", text=text)


def by_extraction(space, texts, model, **context):
    model.default = lambda request: steps.answer(*(change(text, [1]) for text in texts))
    steps.say(SEED, space=space)
    steps.flush()


def by_drop_box(space, texts, folder, **context):
    steps.note(SEED, space)
    registered = mirror.register(folder / "mirror", space, scheduled=None, git=None)
    (folder / "mirror/_inbox.md").write_text("".join(f"- {text}\n" for text in texts))
    dropbox.take_from(registered)


def by_export_rows(kind):
    def write(space, texts, api, folder, **context):
        seeds = [f"{SEED} {number}" for number in range(len(texts))]
        (by_remember if kind == "note" else by_capture)("source", seeds)
        api.flush("source")
        instead, rows = (
            dict(zip(seeds, texts, strict=True)),
            map(json.loads, exported(api, "source").splitlines()),
        )
        rows = [row | {key: instead[row[key]] for key in ("text", "content") if key in row} for row in rows]
        (folder / "export.jsonl").write_text(as_lines(rows))
        bring(api, folder / "export.jsonl", space)

    return write


def by_file(name, content):
    def write(space, texts, api, folder, **context):
        (folder / name).write_text(content(texts))
        bring(api, folder / name, space)

    return write


def as_csv(texts):
    rows = []
    csv.writer(type("Rows", (), {"write": staticmethod(rows.append)})).writerows(
        [["category", "text"], *(["work", text] for text in texts)]
    )
    return "".join(rows)


def as_chatgpt(texts):
    def node(number, text):
        message = {
            "id": f"m{number}",
            "author": {"role": "user"},
            "content": {"content_type": "text", "parts": [text]},
        }
        return {"id": f"m{number}", "parent": f"m{number - 1}" if number else None, "message": message}

    mapping = {f"m{number}": node(number, text) for number, text in enumerate(texts)}
    return json.dumps([{"id": "chat", "mapping": mapping, "current_node": f"m{len(texts) - 1}"}])


def as_claude_ai(texts):
    messages = [
        {"uuid": f"m{n}", "sender": "human", "text": text, "created_at": WHEN} for n, text in enumerate(texts)
    ]
    return json.dumps([{"uuid": "chat", "chat_messages": messages}])


def as_claude_code(texts):
    line = {"type": "user", "sessionId": "session", "timestamp": WHEN}
    return as_lines(
        line | {"uuid": f"m{n}", "message": {"role": "user", "content": text}} for n, text in enumerate(texts)
    )


def as_codex(texts):
    said = (
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
        for text in texts
    )
    return as_lines(
        [{"timestamp": WHEN, "type": "session_meta", "payload": {"id": "rollout"}}]
        + [{"timestamp": WHEN, "type": "response_item", "payload": payload} for payload in said]
    )


WRITERS = {
    "capture": by_capture,
    "edit": by_edit,
    "extraction": by_extraction,
    "drop box": by_drop_box,
    "an export's notes": by_export_rows("note"),
    "an export's quotes": by_export_rows("quote"),
    "Markdown": by_file("notes.md", lambda texts: "".join(f"- {text}\n" for text in texts)),
    "text": by_file("notes.txt", lambda texts: "".join(f"{text}\n\n" for text in [SEED, *texts])),
    "CSV": by_file("notes.csv", as_csv),
    "mem0": by_file(
        "mem0.json",
        lambda texts: json.dumps(
            {"results": [{"id": f"m{n}", "memory": text} for n, text in enumerate(texts)]}
        ),
    ),
    "messages": by_file(
        "messages.jsonl", lambda texts: as_lines({"role": "user", "content": text} for text in texts)
    ),
    "ChatGPT": by_file("conversations.json", as_chatgpt),
    "Claude.ai": by_file("conversations.json", as_claude_ai),
    "Claude Code": by_file("session.jsonl", as_claude_code),
    "Codex": by_file("rollout.jsonl", as_codex),
}
ASKED_FOR = ["edit", "drop box", "an export's notes"]
# A message may be longer than a note, and the drop box, which can tell nobody, cuts a long line into notes.
LIMITED_AS_NOTES = ["edit", "extraction", "an export's notes", "Markdown", "text", "CSV", "mem0"]


@pytest.fixture
def through(api, keyword_only, request, tmp_path):
    def write(writer, texts):
        model = request.getfixturevalue("model") if writer == "extraction" else None
        (by_remember if writer in ASKED_FOR else by_bulk_notes)("reference", texts)
        WRITERS[writer]("s", texts, api=api, folder=tmp_path, model=model)
        api.flush()
        api.flush("reference")
        return left_in("s"), left_in("reference")

    return write


@pytest.mark.sqlite
@pytest.mark.parametrize("writer", WRITERS)
def test_every_writer_leaves_the_same_words(through, writer):
    left, reference = through(writer, TEXTS)
    assert left == reference
    assert 20 < len(left) < len(TEXTS) - len(HIDDEN)
    assert left & set(SAYS_NOTHING) == (set(SAYS_NOTHING) - {"[erased]"} if writer in ASKED_FOR else set())
    assert not [
        word
        for word in ("q7q7", "hunter", "blood", "sertraline", "outer", "MIIE", "shed", "task list")
        if word in str(left)
    ]


@pytest.mark.sqlite
@pytest.mark.parametrize("writer", LIMITED_AS_NOTES)
def test_a_note_past_the_limit_is_refused_by_every_writer(through, writer):
    assert through(writer, ["The kiln is hot. " * 1906, "The shed is cold."]) == ({"The shed is cold."},) * 2


def test_a_note_that_redaction_made_longer_than_the_limit_comes_back_from_an_export(
    api, keyword_only, tmp_path
):
    text = ("the shed has password=ab12cd and " * limits.NOTE_LENGTH)[: limits.NOTE_LENGTH]
    api.remember(text)
    (stored,) = api.texts()
    assert len(stored) > limits.NOTE_LENGTH
    (tmp_path / "s.jsonl").write_bytes(exported(api))
    bring(api, tmp_path / "s.jsonl", "copy")
    assert api.texts("copy") == [stored]


@pytest.mark.parametrize("question_erased", [False, True])
def test_short_values_and_answers_come_back_from_an_export(api, keyword_only, tmp_path, question_erased):
    api.remember("yes", slot="notifications")
    api.remember("test", slot="environment")
    api.capture({"role": "assistant", "content": "Are you allergic to peanuts?"}, "Yes")
    api.flush()
    if question_erased:
        api.delete(f"memories/{api.memories()[2]['id']}?erase=true")
    (tmp_path / "s.jsonl").write_bytes(exported(api))
    bring(api, tmp_path / "s.jsonl", "copy")
    assert api.texts("copy") == api.texts()
    assert {"yes", "test", "Yes"} <= set(api.texts("copy"))


def test_a_short_value_may_replace_a_slots_value_by_any_way(api, keyword_only):
    first = api.remember("Notifications are off", slot="notifications")["id"]
    second = api.remember("yes", replaces=first)
    assert second["outcome"] == "revised"
    assert api.patch(f"memories/{second['id']}", text="no")["slot"] == "notifications"


def test_an_import_foresees_that_a_slots_short_value_is_stored(api, keyword_only):
    item = {"type": "note", "origin": "o1", "text": "yes", "slot": "notifications"}
    assert api.post("import", space="s", items=[item])["results"][0]["outcome"] == "added"
    api.flush()
    assert api.texts() == ["yes"]
