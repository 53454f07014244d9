import os
import threading
import weakref

import numpy as np
import pytest
from django.db import connection

from memory import leases
from memory.index import backlog, health, open_views, purge, snapshot_file, snapshots, warming
from memory.models import Encoding, Memory, Purge, Snapshot, Space
from tests.index import stock

pytestmark = pytest.mark.usefixtures("store")


@pytest.fixture(autouse=True)
def small_thresholds(monkeypatch):
    monkeypatch.setattr(warming, "SHORTEST_FOLD", 20)


def settle():
    for _ in range(20):
        if not warming.warm():
            return
    raise AssertionError("warming never came to rest")


def newest(name="s"):
    return snapshots.recorded(stock.space(name).id)[0]


def files(name="s"):
    return list(snapshots.folder_of(stock.space(name).uid).glob("*"))


def rot(snapshot):
    """As a disk would: the size and the time stay."""
    stock.flip_a_byte(snapshots.path_of(snapshot))
    os.utime(snapshots.path_of(snapshot), ns=(snapshot.modified_ns, snapshot.modified_ns))


def erased(ids=(), **more):
    space = stock.space("s")
    return Purge(space_id=space.id, space_name=space.name, space_uid=space.uid, memory_ids=list(ids), **more)


def test_only_a_large_space_gets_a_snapshot_and_only_a_long_tail_a_new_one():
    stock.add("small", stock.crates(5))
    stock.add("s", stock.crates(25))
    settle()
    assert [snapshot.space.name for snapshot in Snapshot.objects.all()] == ["s"]
    stock.add("s", stock.crates(5))
    settle()
    assert health.freshness(stock.space("s")).tail == 5
    for _ in range(3):
        stock.add("s", stock.crates(20))
        settle()
    assert (newest().rows, health.freshness(stock.space("s")).tail, len(files())) == (90, 0, 2)


def test_an_idle_tick_costs_two_queries_however_many_spaces(django_assert_max_num_queries):
    Space.objects.bulk_create(Space(name=f"user/{number}", generation=1) for number in range(250))
    for name in "abc":
        stock.add(name, stock.crates(25))
    while backlog.embed_backlog():
        pass
    settle()
    backlog.embed_backlog()
    with django_assert_max_num_queries(2):
        assert not warming.warm()
    with django_assert_max_num_queries(1):
        assert not backlog.embed_backlog()


def test_a_restart_reads_the_snapshot_and_only_the_tail():
    ids = stock.add("s", stock.crates(25))
    settle()
    stock.add("s", ["red crate"])
    assert [segment.size for segment in stock.view("s").segments] == [25, 1]
    assert stock.holding("s", "c7") == [ids[7]]


# On PostgreSQL the file is a copy, and is fetched again: see test_shared_snapshots.py.
@pytest.mark.sqlite
@pytest.mark.parametrize(
    "harm",
    [rot, lambda one: os.truncate(snapshots.path_of(one), 0), lambda one: snapshots.path_of(one).unlink()],
    ids=["rotten", "emptied", "deleted"],
)
def test_the_last_good_snapshot_serves_until_a_damaged_one_is_rebuilt(harm):
    for _ in range(2):
        stock.add("s", stock.crates(25))
        settle()
    harm(newest())
    assert [segment.size for segment in stock.view("s").segments] == [25, 25]
    settle()
    open_views.forget()
    assert [segment.size for segment in stock.view("s").segments] == [50]
    assert health.check(stock.space("s")) == []


def test_a_snapshot_overwritten_while_it_is_mapped_is_let_go():
    ids = stock.add("s", stock.crates(25))
    settle()
    assert stock.holding("s", "c7") == [ids[7]]
    with snapshots.path_of(newest()).open("r+b") as file:
        file.write(bytes(newest().size + 1))
    assert stock.holding("s", "c7") == [ids[7]]


def test_a_snapshot_of_another_layout_is_replaced():
    stock.add("s", stock.crates(25))
    settle()
    Snapshot.objects.update(layout="0")
    assert stock.view("s").segments[0].size == 0
    settle()
    assert (Snapshot.objects.get().layout, len(files())) == (snapshot_file.LAYOUT, 1)


def test_a_space_that_another_worker_folds_is_left_for_the_next_tick():
    stock.add("s", stock.crates(25))
    with leases.lease(snapshots.lease_name(stock.space("s").id), 60):
        assert not warming.warm()
        assert not files()
    settle()
    assert newest().rows == 25


def test_a_full_disk_leaves_no_file_and_holds_up_no_other_space(monkeypatch):
    stock.add("s", stock.crates(30))
    stock.add("other", stock.crates(25))
    write = snapshot_file.write

    def write_until_full(path, segment, links):
        checksum = write(path, segment, links)
        if segment.size == 30:
            raise OSError(28, "No space left on device")
        return checksum

    monkeypatch.setattr(snapshot_file, "write", write_until_full)
    with pytest.raises(OSError, match="No space"):
        warming.warm()
    assert (files(), newest("other").rows, stock.view("s").count) == ([], 25, 30)


def test_a_worker_that_lost_its_lease_publishes_nothing():
    stock.add("s", stock.crates(25))
    held = leases.acquire(snapshots.lease_name(stock.space("s").id), 60)
    held.release()
    assert snapshots.fold_holding(held, stock.space("s")) is None
    assert not files()


def test_a_purge_leaves_nothing_of_the_memory_in_any_snapshot():
    (secret,) = stock.add("s", ["marmot"], speaker="Zebulon")
    vector = bytes(Encoding.objects.get(memory=secret).vectors)
    for _ in range(2):
        stock.add("s", stock.crates(25))
        settle()
    assert all(vector in path.read_bytes() and b"Zebulon" in path.read_bytes() for path in files())
    stock.erase("s", [secret])
    for _ in range(2):
        purge.purge(erased([secret]))
    (path,) = files()
    assert vector not in path.read_bytes()
    assert b"Zebulon" not in path.read_bytes()
    assert not Encoding.objects.filter(memory=secret).exists()
    assert stock.view("s").count == 50


def test_a_purge_waits_for_a_fold_that_is_under_way():
    ids = stock.add("s", stock.crates(25))
    what = erased(ids[:1])
    purging = threading.Thread(target=lambda: (purge.purge(what), connection.close()))
    with leases.lease(snapshots.lease_name(what.space_id), snapshots.LEASE_SECONDS) as held:
        purging.start()
        purging.join(0.3)
        snapshots.fold_holding(held, stock.space("s"))
        stock.erase("s", ids[:1])
    purging.join()
    assert newest().rows == 24


def test_erasing_a_space_removes_its_folder():
    stock.add("s", stock.crates(25))
    settle()
    purge.purge(erased(whole_space=True))
    assert not snapshots.folder_of(stock.space("s").uid).exists()


@pytest.mark.parametrize(
    ("harm", "code"),
    [
        (lambda: rot(newest()), "snapshot_damaged"),
        pytest.param(
            lambda: snapshots.path_of(newest()).unlink(), "snapshot_missing", marks=pytest.mark.sqlite
        ),
        (lambda: Memory.objects.filter(text__contains="c3 ").update(state="retired"), "snapshot_differs"),
        (
            lambda: Encoding.objects.filter(memory__text__contains="c3 ").update(vectors=bytes(768)),
            "snapshot_differs",
        ),
        (
            lambda: Encoding.objects.filter(memory__text__contains="c3 ").update(vectors=b"x"),
            "vectors_damaged",
        ),
        (lambda: Encoding.objects.filter(memory__text__contains="c3 ").delete(), "unembedded"),
    ],
)
def test_the_check_finds_a_fault_and_repairs_it_only_when_asked(harm, code):
    stock.add("s", stock.crates(25))
    settle()
    stock.add("s", ["in the tail"])
    assert health.check(stock.space("s")) == []
    harm()
    for _ in range(2):
        problem = health.check(stock.space("s"))[0]
        assert (problem.code, problem.repaired) == (code, False)
    assert {problem.repaired for problem in health.check(stock.space("s"), repair=True)} == {True}
    assert health.check(stock.space("s")) == []


def test_a_tail_goes_into_the_room_behind_the_snapshot_and_never_into_its_file():
    stock.add("s", stock.crates(25))
    settle()
    before = stock.view("s")
    red = stock.add("s", ["red crate"])
    assert np.shares_memory(stock.view("s").id, before.id)
    blue = stock.add("s", ["blue crate"] * 1500)
    assert (stock.holding("s", "red"), stock.holding("s", "blue")) == (red, blue)
    assert snapshots.open_checked(newest()).segment.size == 25


def test_after_a_refresh_a_recall_finds_nothing_left_to_do(django_assert_num_queries):
    stock.add("s", stock.crates(25))
    settle()
    open_views.forget()
    open_views.open_largest()
    stock.add("s", stock.crates(25))
    settle()
    for sizes in ([50, 1], [50, 2]):
        stock.add("s", ["red crate"])
        open_views.refresh()
        space = stock.space("s")
        with django_assert_num_queries(0):
            assert [segment.size for segment in open_views.view_of(space).segments] == sizes


def test_a_refresh_lets_go_of_an_erased_space():
    stock.add("s", stock.crates(25))
    settle()
    held = weakref.ref(stock.view("s"))
    Space.objects.update(erased=True)
    open_views.refresh()
    assert held() is None
