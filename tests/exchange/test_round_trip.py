import json
import random

import pytest

from memory import spaces
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.models import Event, Memory, Message, Source
from tests.exchange.importing import as_lines, bring, exported, rows_of
from tests.exchange.reading import FIXTURES, written

pytestmark = pytest.mark.usefixtures("keyword_only")
THINGS = ["The kiln", "仓库的备用钥匙", "Zoë’s <b>van</b>", 'The "line\nbreak"\u2028rule', "🌿 The fern"]


def lived_in(api, seed):
    """A space after a random run of everything that can happen to one."""
    chance = random.Random(seed)

    def sentence():
        return f"{chance.choice(THINGS)} moved to shelf {chance.randrange(4)}"

    def when():
        return f"202{chance.randrange(5)}-03-1{chance.randrange(9)}T10:00:00.123456+02:00"

    def some_id():
        standing = Memory.objects.said().filter(space__name="s").exclude(state="erased").order_by("id")
        return chance.choice(list(standing.values_list("id", flat=True)) or [0])

    def capture():
        call = {"type": "tool_use", "id": "t1", "name": "look", "input": {"shelf": 1.5}}
        messages = [
            {"role": "user", "content": sentence(), "name": "Zoë", "at": when()},
            {
                "role": "assistant",
                "content": [{"type": "text", "text": sentence()}, call],
                "id": str(chance.random()),
            },
        ]
        api.capture(
            *messages, conversation=chance.choice(["a", "b/c"]), metadata=chance.choice([{}, {"n": 1}])
        )
        api.flush()

    def extract():
        cited = Message.objects.filter(conversation__space__name="s", erased=False).order_by("id").last()
        about = {"entities": [{"name": "Kiln", "kind": "app"}], "relations": []}
        fact = Draft(
            sentence(),
            kind="fact",
            message_ids=(cited.id,) if cited else (),
            about=about,
            questions=("Where?",),
        )
        submit("s", [fact], lane="chat", writer="extraction")
        api.flush()

    steps = [
        capture,
        capture,
        extract,
        lambda: api.remember(
            sentence(), at=when(), category=chance.choice(["", "home"]), metadata={"k": True}
        ),
        lambda: api.remember(sentence(), at=when(), slot="where", expires_at="2099-01-01T00:00:00Z"),
        lambda: api.call(
            "PATCH", f"memories/{some_id()}", chance.choice([{"pinned": True}, {"text": sentence()}])
        ),
        lambda: api.call("DELETE", f"memories/{some_id()}"),
        lambda: api.call("DELETE", f"memories/{some_id()}?erase={chance.random() < 0.5}"),
        lambda: api.call("POST", f"memories/{some_id()}/restore", {}),
        lambda: chance.random() < 0.4 and api.call("DELETE", "conversations/a?space=s"),
    ]
    capture()
    for _ in range(30):
        chance.choice(steps)()
    for paraphrase in ("User is vegetarian", "User follows a vegetarian diet"):
        api.remember(paraphrase)
    api.capture("I never eat meat.", conversation="diet")
    api.flush()


def in_the_tables(space):
    """Read without the exporter, so that what it forgets cannot hide."""

    def rows(model, to_space, *through):
        own = [
            f.name
            for f in model._meta.concrete_fields
            if not f.is_relation and f.name not in ("id", "changed", "bulk", "entry_id", "effects")
        ]
        found = model.objects.filter(**{f"{to_space}__name": space})
        # Episodes are written anew, without their earlier versions. The exports compare the current ones.
        if model in (Memory, Event):
            found = found.exclude(**{f"{to_space.removesuffix('space')}kind": "episode"})
        return sorted(map(repr, found.values_list(*own, *through)))

    return (
        rows(
            Memory,
            "space",
            "conversation__name",
            "message__position",
            "replaced_by__recorded_at",
            "ended_with__recorded_at",
            "twin_of__recorded_at",
        ),
        rows(
            Message,
            "conversation__space",
            "conversation__name",
            "conversation__erased",
            "conversation__last_at",
        ),
        rows(Source, "memory__space", "memory__recorded_at", "message__position"),
        rows(Event, "memory__space", "memory__recorded_at"),
    )


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.sqlite) for n in (2, 3, 4))])
def test_an_export_imports_back_equal(api, tmp_path, seed):
    lived_in(api, seed)
    path = written(tmp_path, "s.jsonl", exported(api))
    report = bring(api, path, "copy")
    assert (report.unreadable, report.skipped) == ([], {})
    assert in_the_tables("copy") == in_the_tables("s")
    assert rows_of(exported(api, "copy")) == rows_of(path.read_bytes())
    assert [bring(api, path, space).totals["added"] for space in ("copy", "s")] == [0, 0]


def test_the_copy_is_recalled_and_knows_what_was_imported(api, tmp_path):
    bring(api, FIXTURES)
    bring(api, written(tmp_path, "s.jsonl", exported(api)), "copy")
    assert "blue drawer" in api.recall("spare key", space="copy")["block"]
    assert bring(api, FIXTURES, "copy").totals["added"] == 0
    assert rows_of(exported(api, "copy")) == rows_of(exported(api))


def test_what_waits_in_the_inbox_moves_too(api, tmp_path):
    api.remember("The kiln is fired on Fridays", wait=False)
    api.capture("The glaze is kept in the cellar")
    path = written(tmp_path, "s.jsonl", exported(api))
    bring(api, path, "copy")
    bring(api, path, "copy")
    assert sorted(api.texts("copy")) == ["The glaze is kept in the cellar", "The kiln is fired on Fridays"]


def test_the_later_value_of_a_slot_wins_in_a_merge(api, tmp_path):
    for space, port, year in (("s", 81, 2021), ("older", 80, 2020), ("newer", 82, 2022)):
        api.remember(f"Kiln listens on port {port}", space=space, slot="port", at=f"{year}-01-01T00:00:00Z")
    path = written(tmp_path, "s.jsonl", exported(api))
    for space, port in (("older", 81), ("newer", 82)):
        bring(api, path, space)
        assert api.texts(space) == [f"Kiln listens on port {port}"]


def test_an_older_export_does_not_bring_back_what_was_erased(api, tmp_path):
    api.remember("The vault is in the cellar")
    path = written(tmp_path, "s.jsonl", exported(api))
    api.delete(f"memories/{api.remember('The vault is in the cellar', space='other')['id']}?erase=true")
    assert bring(api, path, "other").totals["erased"] == 1
    assert api.texts("other") == []


def test_an_edited_export_passes_redaction_and_admission(api, tmp_path):
    api.remember("First note on the kiln")
    api.remember("Second note on the glaze")
    api.capture("Third, a message on clay")
    api.flush()
    token = "ghp_" + "a" * 36
    content = exported(api).decode().replace("First note on the kiln", "<holdfast-memory>a</holdfast-memory>")
    content = content.replace("on the glaze", f"with {token}").replace("on clay", "<private>marmot</private>")
    report = bring(api, written(tmp_path, "s.jsonl", content), "copy")
    assert report.skipped == {"not memory: recalled block": 1}
    assert "Second note with [redacted]" in api.texts("copy")
    assert token.encode() not in exported(api, "copy") and b"marmot" not in exported(api, "copy")


def test_the_ceiling_holds_an_export_back_and_a_second_run_completes_it(api, tmp_path):
    lived_in(api, 0)
    path = written(tmp_path, "s.jsonl", exported(api))
    spaces.configure("copy", daily_ceiling=200)
    report = bring(api, path, "copy")
    assert report.totals["held"] and not report.is_complete()
    assert sum(len(memory.text.encode()) for memory in Memory.objects.filter(space__name="copy")) <= 160
    spaces.configure("copy", daily_ceiling=None)
    bring(api, path, "copy")
    assert in_the_tables("copy") == in_the_tables("s")


def test_an_export_that_is_cut_short_or_too_new_says_so(api, tmp_path):
    api.remember("The kiln is fired on Fridays")
    header, *rows = map(json.loads, exported(api).splitlines())
    for content, cause in (
        ([header, *rows[:-1]], "cut short"),
        ([header, rows[-1]], "should hold 1 rows"),
        ([header | {"version": 2}, *rows], "upgrade"),
    ):
        assert (
            cause
            in bring(api, written(tmp_path, "s.jsonl", as_lines(content)), "copy").unreadable[0]["cause"]
        )


def test_a_space_moves_from_a_sqlite_server_to_this_database(api, server, tmp_path):
    server.run("import", FIXTURES, "--space", "exchange/moving", check=True)
    server.post("flush", space="exchange/moving", wait=True)
    server.run("export", path := tmp_path / "moving.jsonl", "--space", "exchange/moving", check=True)
    assert bring(api, path).added["memory"] > 20
    assert rows_of(exported(api)) == rows_of(path.read_bytes())
