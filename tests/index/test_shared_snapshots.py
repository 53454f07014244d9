"""Machines with homes of their own, and snapshots in the database or in a bucket."""

import os
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

from holdfast.server import settings as product_settings
from holdfast.server import warm_up
from memory import shared_files
from memory.embedding import download
from memory.embedding.model_files import ModelError
from memory.health import readiness
from memory.index import open_views, purge, snapshots, warming
from memory.models import FilePart, Purge, Snapshot
from memory.shared_files.database import DatabaseStorage
from tests.index import stock
from tests.support.services import MISSING_S3, WEED, Bucket
from tests.support.traces import files_with
from workers import machine

IN_A_BUCKET = pytest.param(
    "bucket", marks=[pytest.mark.skipif(not WEED, reason=MISSING_S3), pytest.mark.sqlite]
)


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with Bucket(tmp_path_factory.mktemp("s3") / "data") as running:
        yield running


@pytest.fixture
def on(request, store, settings, options, tmp_path, monkeypatch):
    """`on("b")` goes on as a new process of the machine b."""
    monkeypatch.setattr(warming, "SHORTEST_FOLD", 20)
    shared = {"database_url": "postgresql://only-its-presence-counts"}
    if getattr(request, "param", "") == "bucket":
        for name, value in request.getfixturevalue("bucket").environment.items():
            monkeypatch.setenv(name, value)
        options(storage_url=f"s3://{Bucket.name}/{tmp_path.name}")
    chosen = product_settings.shared_storage(settings.HOLDFAST.model_copy(update=shared))
    settings.STORAGES = settings.STORAGES | chosen

    def move(machine):
        (tmp_path / machine).mkdir(exist_ok=True)
        options(home=tmp_path / machine)
        open_views.forget()
        return tmp_path / machine

    move("a")
    return move


def sizes():
    return [segment.size for segment in stock.view("s").segments]


def built():
    stock.add("s", stock.crates(25))
    warming.warm()
    return Snapshot.objects.latest("id")


@pytest.mark.parametrize("on", ["database", IN_A_BUCKET], indirect=True)
def test_another_machine_opens_the_snapshot_builds_none_and_loses_its_copy_to_a_purge(on):
    (secret,) = stock.add("s", ["marmot"], speaker="Zebulon")
    first = built()
    other = on("b")
    warming.warm()
    assert (list(Snapshot.objects.all()), sizes()) == ([first], [26])
    snapshots.sweep_copies()
    assert files_with("Zebulon", other)

    own = on("a")
    stock.erase("s", [secret])
    purge.purge(Purge(space_id=first.space_id, space_uid=first.space.uid, memory_ids=[secret]))
    on("b")
    snapshots.sweep_copies()
    assert not files_with("Zebulon", own, other)
    assert shared_files.names_under("index") == {snapshots.name_of(Snapshot.objects.get())}
    assert sizes() == [25]


@pytest.mark.parametrize("on", ["database", IN_A_BUCKET], indirect=True)
def test_a_file_of_several_parts_comes_back_whole(on):
    content = os.urandom(5 * 2**19)
    shared_files.draft_path("uploads/long").write_bytes(content)
    shared_files.publish("uploads/long")
    on("b")
    assert shared_files.modified_at("uploads/long") and shared_files.fetch("uploads/long")
    assert shared_files.local_path("uploads/long").read_bytes() == content


@pytest.mark.parametrize("on", [IN_A_BUCKET], indirect=True)
def test_a_purge_reaches_what_the_database_held_before_there_was_a_bucket(on):
    first = built()
    DatabaseStorage().save(f"index/{first.space.uid.hex}/earlier.snapshot", ContentFile(b"Zebulon"))
    purge.purge(Purge(space_id=first.space_id, space_uid=first.space.uid, whole_space=True))
    assert not FilePart.objects.exists()


def test_a_damaged_copy_is_fetched_again_and_a_lost_file_is_built_again(on):
    first = built()
    stock.flip_a_byte(snapshots.path_of(first))
    assert sizes() == [25]
    shared_files.delete(snapshots.name_of(first))
    on("b")
    assert sizes() == [0, 25]
    warming.warm()
    on("c")
    assert sizes() == [25]


def test_a_snapshot_of_the_first_release_serves_until_it_is_shared(on):
    first = built()
    Snapshot.objects.update(place="")
    assert sizes() == [25]
    warming.warm()
    assert Snapshot.objects.get().id != first.id


def test_a_recall_leaves_a_large_download_to_the_background(on, monkeypatch):
    monkeypatch.setattr(open_views, "FETCHED_BY_A_RECALL", 10)
    monkeypatch.setattr(open_views, "ASK_FROM_TAIL", 10)
    built()
    on("b")
    assert sizes() == [0, 25]
    open_views.refresh()
    assert sizes() == [25]


def test_a_warm_machine_keeps_its_index_while_it_lacks_the_next_snapshot(on, options, tmp_path, monkeypatch):
    monkeypatch.setattr(open_views, "ASK_EVERY_SECONDS", 0)
    first = built()
    own = on("b")
    assert sizes() == [25]
    options(home=tmp_path / "a")
    snapshots.fold(first.space, from_scratch=True)
    options(home=own)
    monkeypatch.setattr(open_views, "FETCHED_BY_A_RECALL", 10)
    assert sizes() == [25]


@pytest.fixture
def joining(client, monkeypatch):
    """Starts a web process. Gives what /readyz said when it first had to wait, which is when `mend` is called."""

    def join(mend):
        seen = []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(warm_up, "warm_up", lambda: None)
            patch.setattr(machine, "keep_local_copies_clean", lambda: seen.append("swept"))
            waiting = SimpleNamespace(sleep=lambda seconds: (seen.append(client.get("/readyz")), mend()))
            patch.setattr(warm_up, "time", waiting)
            warm_up.join_deployment()
        assert (seen[0], seen[1].status_code, client.get("/readyz").status_code) == ("swept", 503, 200)
        return seen[1].json()["cause"]

    yield join
    readiness.release()


@pytest.mark.sqlite
def test_a_cold_machine_is_not_ready_until_it_has_the_indexes_and_recalls_meanwhile(on, joining):
    built()
    on("b")

    def unreachable(name):
        raise OSError("down")

    def mend():
        assert sizes() == [0, 25]
        outage.undo()

    with pytest.MonkeyPatch.context() as outage:
        outage.setattr(shared_files, "fetch", unreachable)
        assert "indexes" in joining(mend)


@pytest.mark.sqlite
def test_a_machine_that_could_not_fetch_the_model_is_not_ready(on, joining, settings, options, monkeypatch):
    built()
    fetched = settings.HOLDFAST.models_dir
    options(models_dir=on("b") / "models")

    def unreachable(*arguments, **how):
        raise ModelError("fetch_failed", "the hub is down")

    monkeypatch.setattr(download, "fetch", unreachable)
    monkeypatch.setattr(machine, "fetch_embedder", lambda: None)
    assert "embedding model" in joining(lambda: options(models_dir=fetched))
