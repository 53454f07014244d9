import itertools
import json
import threading
import zipfile

import pytest
from django.contrib.auth.models import User
from django.db import DatabaseError, connections

from memory.errors import Conflict, Invalid
from memory.exchange import backup
from memory.models import Token
from tests.exchange.importing import exported
from tests.support.api import Api


@pytest.fixture
def saved(api, keyword_only, tmp_path):
    api.remember("The kiln is fired on Fridays", metadata={"path": "a\\b\tc"})
    api.capture("The glaze is kept in the cellar")
    api.flush()
    api.recall("kiln")
    backup.back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def rewritten(path, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy := path.with_name("changed.zip"), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return copy


def test_a_restore_puts_the_store_back_and_recall_follows(api, saved):
    before = exported(api)
    later = api.remember("The clay comes from Devon")
    api.delete(f"memories/{api.memories()[0]['id']}")
    assert "Devon" in api.recall("clay from Devon")["block"]
    backup.restore(saved)
    assert exported(api) == before
    assert api.get("lanes")["lanes"][0]["turns"] == 1
    assert "Devon" not in api.recall("clay from Devon")["block"]
    assert "Fridays" in api.recall("kiln fired")["block"]
    assert api.remember("The wheel is new")["id"] > later["id"]


def test_a_backup_holds_no_account_and_no_session(store, client, tmp_path):
    user = User.objects.create(username="ines", password="the-hash-of-a-password")
    client.force_login(user)
    backup.back_up(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert user.password.encode() not in held and client.session.session_key.encode() not in held


def test_a_restore_keeps_todays_tokens(api, saved):
    Token.objects.all().delete()
    today = Api()
    backup.restore(saved)
    assert [client.call("GET", "spaces").status_code for client in (api, today)] == [401, 200]


def test_a_store_without_tokens_gets_the_backups(api, saved):
    Token.objects.all().delete()
    backup.restore(saved)
    assert api.call("GET", "spaces").status_code == 200


def test_a_backup_under_writes_is_of_one_moment(api, saved, tmp_path):
    stop, writer_api = threading.Event(), Api()

    def write():
        for number in itertools.count():
            writer_api.remember(f"Crate {number} is on shelf {number}", space="busy")
            if stop.is_set():
                break
        connections.close_all()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        for number in range(3):
            backup.back_up(tmp_path / f"live-{number}.zip")
    finally:
        stop.set()
        writer.join()
    backup.restore(tmp_path / "live-2.zip")
    api.flush("busy")
    crates = api.texts("busy")
    assert crates == [f"Crate {number} is on shelf {number}" for number in range(len(crates))]


@pytest.mark.sqlite
def test_a_backup_is_private_and_overwrites_nothing(saved):
    assert saved.stat().st_mode & 0o077 == 0
    with pytest.raises(Conflict):
        backup.back_up(saved)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"migrations": ["9999_later"]}, "upgrade"), ({"database": "other"}, "holdfast export")],
)
@pytest.mark.sqlite
def test_a_backup_that_does_not_fit_is_refused(saved, change, cause):
    def changed(name, content):
        return json.dumps(json.loads(content) | change) if name == "manifest.json" else content

    with pytest.raises(Invalid, match=cause):
        backup.restore(rewritten(saved, changed))


def test_a_damaged_backup_changes_nothing(api, saved):
    api.remember("The clay comes from Devon")
    before = exported(api)
    with pytest.raises((Invalid, DatabaseError)):
        backup.restore(
            rewritten(
                saved,
                lambda name, content: content if name == "manifest.json" else content[: len(content) // 2],
            )
        )
    saved.write_bytes(saved.read_bytes()[:-100])
    with pytest.raises(Invalid, match="damaged"):
        backup.restore(saved)
    assert exported(api) == before


@pytest.mark.sqlite
def test_a_backup_from_before_a_migration_is_brought_up_to_date(api, saved):
    def from_before_any_table(name, content):
        return json.dumps(json.loads(content) | {"migrations": []}) if name == "manifest.json" else b""

    backup.restore(rewritten(saved, from_before_any_table))
    assert api.call("GET", "export?space=s").status_code == 404
    assert api.remember("The clay comes from Devon")["outcome"] == "stored"
