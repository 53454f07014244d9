"""What each recorded version offered is still offered, and what it stored still opens."""

import copy
import json
import sqlite3
from contextlib import closing

import pytest

from tests.compatibility import surface
from tests.compatibility.record import DATABASES, RECORDED, SPACE
from tests.support.processes import Server

each_version = pytest.mark.parametrize("version", sorted(RECORDED.iterdir()), ids=lambda folder: folder.name)


def read_json(path):
    return json.loads(path.read_text())


def as_much_as(then, now):
    """`now` without the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_much_as(then[key], now[key]) for key in then.keys() & now.keys()}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [as_much_as(*pair) for pair in zip(then, now, strict=True)]
    return now


@each_version
def test_the_api_honours_the_recorded_schema(version):
    then = surface.of_api(read_json(version / "openapi.json"))
    assert surface.of_api(surface.api_schema()).breaks(then) == []


@each_version
def test_commands_settings_and_the_client_honour_the_record(version):
    recorded = read_json(version / "programs.json")
    then = surface.Surface(set(recorded["offers"]), set(map(tuple, recorded["demands"])))
    assert surface.of_programs().breaks(then) == []


def test_a_break_is_told_from_an_addition():
    then = surface.api_schema()
    now = copy.deepcopy(then)
    request, reply = (now["components"]["schemas"][name] for name in ("FlushIn", "FlushOut"))
    request["properties"]["gently"] = reply["properties"]["gentle"] = {"type": "boolean"}
    assert surface.of_api(now).breaks(surface.of_api(then)) == []

    request["required"].append("gently")
    reply["properties"]["deferred"] = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    del reply["properties"]["pending"]
    assert surface.of_api(now).breaks(surface.of_api(then)) == [
        "gone: POST /flush 200.pending",
        "new: POST /flush 200.deferred can be null",
        "new: POST /flush body needs gently",
    ]


@each_version
def test_the_recorded_store_opens_whole(version, embedding_model, tmp_path):
    server = Server(tmp_path)
    server.home.mkdir()
    for name in DATABASES:
        with closing(sqlite3.connect(server.home / f"{name}.sqlite3")) as database:
            database.executescript((version / f"{name}.sql").read_text())
    with server:
        for path, then in read_json(version / "replies.json").items():
            assert as_much_as(then, server.get(path)) == then, path
        block = server.post("recall", space=SPACE, lane="chat", query="How hot does the kiln fire?")["block"]
        assert "cone 10" in block and "cone 6" not in block
        again = server.post("remember", space=SPACE, lane="chat", text="The kiln fires to cone 10")
        assert again["outcome"] == "duplicate"


@each_version
def test_the_recorded_export_imports_whole(version, server):
    space = f"from/{version.name}"
    server.run("import", "--space", space, str(version / "export.jsonl"), check=True)
    server.post("flush", space=space, wait=True)
    then = read_json(version / "replies.json")[f"memories?space={SPACE}"]["items"]
    assert sorted(server.texts(space)) == sorted(memory["text"] for memory in then)
