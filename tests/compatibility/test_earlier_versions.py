"""What each recorded version offered is still offered, and what it stored still opens."""

import copy
import json
import os
import shutil
import sqlite3
import uuid
from contextlib import closing
from functools import partial
from urllib.parse import urlsplit
from zipfile import ZipFile

import psycopg
import pytest
from django.db import DatabaseError

from memory.errors import Invalid
from memory.exchange import backup
from tests.compatibility import surface
from tests.compatibility.record import BACKUPS, RECORDED, SPACE, write_recorded_store
from tests.support.environment import ROOT
from tests.support.processes import Server, eventually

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


def assert_holds_the_recorded_store(api, version):
    for path, then in read_json(version / "replies.json").items():
        assert as_much_as(then, api.get(path)) == then, path
    block = api.post("recall", space=SPACE, lane="chat", query="How hot does the kiln fire?")["block"]
    assert "cone 10" in block and "cone 6" not in block
    notes = ("The kiln fires to cone 10", "The slip is sieved twice")
    outcomes = [api.post("remember", space=SPACE, lane="chat", text=text)["outcome"] for text in notes]
    assert outcomes == ["duplicate", "stored"]


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def installation(request, embedding_model, tmp_path):
    """A server that is not yet started, on an empty database of its own."""
    server = Server(tmp_path, HOLDFAST_RECEIPT_DAYS="36500")  # The recorded receipts grow old.
    server.vendor = request.param
    if server.vendor == "sqlite":
        server.connect = lambda: closing(sqlite3.connect(server.home / "holdfast.sqlite3"))
        return server
    name, shared = f"test_{uuid.uuid4().hex}", os.environ["TEST_DATABASE_URL"]
    with psycopg.connect(shared, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name}")
    server.environment["HOLDFAST_DATABASE_URL"] = url = urlsplit(shared)._replace(path=name).geturl()
    server.connect = lambda: psycopg.connect(url)
    return server


@each_version
def test_the_recorded_store_opens_whole(version, installation):
    if installation.vendor == "sqlite":
        write_recorded_store(version.name, installation.home)
    else:
        with installation.connect() as database:
            database.execute((BACKUPS / version.name / "postgresql.sql").read_text())
    with installation:
        assert_holds_the_recorded_store(installation, version)

        def has_looked_for_episodes():
            with installation.connect() as database:
                return database.execute("SELECT MIN(episode_edition) FROM memory_conversation").fetchone()[0]

        if version.name == "0.1.0":
            eventually(has_looked_for_episodes)


@each_version
def test_the_recorded_backup_restores_whole(version, store, api):
    api.remember("The clay comes from Devon")
    backup.restore(BACKUPS / version.name / f"{store}.zip")
    assert api.call("GET", "export?space=s").status_code == 404
    assert_holds_the_recorded_store(api, version)


LATER_MODELS = """
Space.add_to_class("shade", models.TextField(default="plain"))

class Label(models.Model):
    space = models.ForeignKey(Space, models.CASCADE)
"""
LATER_MIGRATION = """
import os
from django.db import migrations, models

def fill(apps, editor):
    for space in apps.get_model("memory", "Space").objects.all():
        apps.get_model("memory", "Label").objects.create(space=space)
    apps.get_model("memory", "Space").objects.create(name="added")
    if os.environ.get("FAILING"):
        editor.execute("SELECT no_such_column")

class Migration(migrations.Migration):
    dependencies = [("memory", "LATEST")]
    operations = [
        migrations.AddField("Space", "shade", models.TextField(default="plain")),
        migrations.CreateModel(
            "Label",
            [("id", models.BigAutoField(primary_key=True)), ("space", models.ForeignKey("Space", models.CASCADE))],
        ),
        migrations.RunPython(fill),
    ]
"""


@each_version
def test_a_version_with_more_tables_and_columns_restores_all_of_the_backup_or_nothing(
    version, installation, tmp_path
):
    later = shutil.copytree(ROOT / "memory", tmp_path / "later" / "memory")
    latest = max(path.stem for path in (later / "migrations").glob("0*.py"))
    with (later / "models" / "spaces.py").open("a") as models:
        models.write(LATER_MODELS)
    (later / "migrations" / "9999_later.py").write_text(LATER_MIGRATION.replace("LATEST", latest))
    installation.environment["PYTHONPATH"] = str(later.parent)
    restore = partial(
        installation.run, "restore", "--yes", BACKUPS / version.name / f"{installation.vendor}.zip"
    )

    def spaces():
        query = "SELECT name, shade, (SELECT count(*) FROM memory_label WHERE space_id = s.id) FROM memory_space s"
        with installation.connect() as database:
            return sorted(database.execute(query))

    installation.run("token", check=True)
    failed = restore(env=installation.environment | {"FAILING": "1"})
    assert (failed.returncode, "Nothing was changed" in failed.stderr) == (1, True), failed.stderr
    assert spaces() == [("added", "plain", 0)]
    restored = restore()
    assert restored.returncode == 0, restored.stderr
    assert spaces() == [("added", "plain", 0), (SPACE, "plain", 1)]


@each_version
@pytest.mark.parametrize("damage", ["content", "name"])
def test_a_damaged_older_backup_changes_nothing(version, damage, store, api, tmp_path):
    api.remember("The clay comes from Devon")
    with ZipFile(BACKUPS / version.name / f"{store}.zip") as whole, ZipFile(tmp_path / "bad.zip", "w") as bad:
        largest = max(whole.infolist(), key=lambda member: member.file_size).filename
        for name in set(whole.namelist()) - {largest}:
            bad.writestr(name, whole.read(name))
        content = whole.read(largest)
        bad.writestr(
            *{"content": (largest, content[:5000] + b"\t"), "name": (f"x{largest}", content)}[damage]
        )
    with pytest.raises((Invalid, DatabaseError)):
        backup.restore(tmp_path / "bad.zip")
    assert api.texts() == ["The clay comes from Devon"]


@each_version
def test_the_recorded_export_imports_whole(version, server):
    space = f"from/{version.name}"
    server.run("import", "--space", space, str(version / "export.jsonl"), check=True)
    server.post("flush", space=space, wait=True)
    then = read_json(version / "replies.json")[f"memories?space={SPACE}"]["items"]
    assert sorted(server.texts(space)) == sorted(memory["text"] for memory in then)
