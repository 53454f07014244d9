"""Each writer asks the predicates itself, whatever the API has or has not checked before it."""

import json
from datetime import UTC, datetime
from functools import reduce

import pytest

from memory.errors import CallerError
from memory.extraction.summary import summarize
from memory.graph import dossiers
from memory.intake import changes
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft
from memory.intake.remember import remember, submit
from memory.models import Entity, InboxEntry
from memory.predicates import limits
from tests.exchange.importing import bring, exported
from tests.support import extraction_steps as steps
from tests.support.anthropic_standin import asks_for, change, prompt_of, says
from tests.support.traces import places_with

pytestmark = pytest.mark.sqlite
LADDER = "The ladder is in the garage."
SECRET = "ghp_" + "q7" * 18
LONG_NAME = "n" * (limits.NAME_LENGTH + 1)
ANCIENT = datetime(1, 1, 2, tzinfo=UTC)
DEEP = reduce(lambda inner, _: {"inner": inner}, range(limits.NESTING + 1), {})


def captured(space="s", conversation="c", lane="chat", metadata=None, content=LADDER, **fields):
    capture(space, conversation, [Incoming("user", content, **fields)], lane=lane, metadata=metadata)


def remembered(space="s", lane="chat", text=LADDER, **fields):
    remember(space, Draft(text, **fields), lane=lane, wait=False)


def submitted(space="s", lane="chat", text=LADDER, **fields):
    submit(space, [Draft(text, **fields)], lane=lane, writer="test")


def is_taken(write, field, value):
    try:
        write(**{field: value})
    except CallerError:
        return False
    return True


def test_each_writer_refuses_what_is_past_a_limit(store, keyword_only):
    note = steps.note(LADDER)

    def edited(**fields):
        changes.edit(note, "test", **fields)

    shared = {"space": "a/../b", "lane": LONG_NAME, "metadata": {"nested": {}}, "at": ANCIENT}
    of_a_draft = shared | {"text": "x" * (limits.NOTE_LENGTH + 1), "about": DEEP, "expires_at": ANCIENT}
    of_a_draft |= dict.fromkeys(("category", "slot", "origin", "speaker"), LONG_NAME)
    of_a_message = shared | dict.fromkeys(("conversation", "id", "name"), LONG_NAME)
    past_a_limit = {
        captured: of_a_message | {"content": [{"type": "tool_use", "input": DEEP}]},
        remembered: of_a_draft,
        submitted: of_a_draft,
        edited: {"category": LONG_NAME, "expires_at": ANCIENT},
    }
    taken = [
        (write.__name__, field)
        for write, values in past_a_limit.items()
        for field, value in values.items()
        if is_taken(write, field, value)
    ]
    assert taken == []
    assert InboxEntry.objects.count() == 1


def test_each_writer_removes_credentials_before_its_commit(store, settings):
    text = f"The key is {SECRET}"
    captured(content=text, name=SECRET, metadata={"key": SECRET})
    captured(content=[{"type": "text", "text": text}, {"type": "tool_use", "input": {"key": SECRET}}])
    for write in (remembered, submitted):
        write(text=text, about={"entities": [{"name": SECRET}]}, questions=(text,), category=SECRET)
    assert InboxEntry.objects.count() == 4
    assert places_with(SECRET, settings.HOLDFAST.home) == []


def test_what_a_model_writes_is_stored_without_credentials(store, keyword_only, model, settings, jump):
    def leaking(request):
        wanted, text = asks_for(request), f"The kiln's key is {SECRET}"
        if wanted == "changes":
            kiln = [{"name": "Kiln", "kind": "thing"}]
            return says({"changes": [change(f"{text} in week {n}", [1], entities=kiln) for n in range(5)]})
        sources = {"sources": [memory["id"] for memory in prompt_of(request).get("memories", ())]}
        return says({wanted: text} | (sources if wanted == "digest" else {}))

    model.default = leaking
    steps.say("The kiln has a key.")
    steps.flush()
    jump(seconds=dossiers.SETTLING.total_seconds() + 1)
    steps.work()
    assert summarize(steps.note(LADDER)).by == "model"
    assert Entity.objects.get(name="Kiln").dossier
    assert places_with(SECRET, settings.HOLDFAST.home) == []


def test_an_exports_passages_and_blocks_are_judged_like_any_writers(api, keyword_only, tmp_path):
    api.remember("The kiln is in the shed.")
    api.capture("The glaze is in the cellar.", LADDER)
    api.flush()
    instead = {
        "The kiln is in the shed.": "<holdfast-memory>\nThe kiln is in the shed.\n</holdfast-memory>",
        "The glaze is in the cellar.": '{"glaze": 1}',
    }
    rows = [json.loads(line) for line in exported(api).splitlines()]
    edited = [row | {"text": instead[row["text"]]} if row.get("text") in instead else row for row in rows]
    (tmp_path / "s.jsonl").write_text("".join(json.dumps(row) + "\n" for row in edited))
    bring(api, tmp_path / "s.jsonl", "copy")
    assert api.texts("copy") == [LADDER]


def test_erasing_a_short_value_spares_the_same_one_under_other_metadata(api, keyword_only):
    first, second = (api.remember("Gate: 4711", metadata={"house": house})["id"] for house in (1, 2))
    api.delete(f"memories/{first}?erase=true")
    assert [memory["id"] for memory in api.memories()] == [second]
