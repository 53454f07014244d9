import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from django.db import connection

from memory.db import writing
from memory.index import key_table, open_views, snapshots, vectors
from memory.index.keys import Passage
from memory.models import Conversation, Encoding
from tests.index import stock
from tests.index.stock import AT, NOW

pytestmark = pytest.mark.usefixtures("store")


def test_a_memory_is_found_by_meaning_and_by_word():
    fan, _, _ = stock.add(
        "s", ["The greenhouse fan is automatic", "Tea is at four", "Use port 7001"], embed=True
    )
    assert stock.nearest("s", "ventilation for the plants")[0] == fan
    assert stock.holding("s", "fan") == [fan]


@pytest.mark.parametrize("folded", [False, True])
def test_every_kind_of_change_shows_in_the_next_view(folded):
    first, second = stock.add("s", ["red crate", "red barrel"])
    if folded:
        snapshots.fold(stock.space("s"))
    before = stock.view("s")
    (third,) = stock.add("s", ["red drum"])
    assert stock.holding("s", "red") == [first, second, third]
    stock.change("s", [first], state="retired", ended_at=NOW)
    stock.erase("s", [second])
    assert stock.holding("s", "red") == [third]
    stock.change("s", [first], state="current", ended_at=None)
    assert stock.holding("s", "red") == [first, third]
    assert before.id[before.mask(now=NOW)].tolist() == [first, second]


def test_an_unchanged_space_costs_no_query(django_assert_num_queries):
    stock.add("s", ["red crate"])
    space = stock.space("s")
    first = open_views.view_of(space)
    with django_assert_num_queries(0):
        assert open_views.view_of(space) is first


def test_a_change_that_rolls_back_never_reaches_the_view():
    (kept,) = stock.add("s", ["red crate"])
    with pytest.raises(InterruptedError), writing():
        stock.add("s", ["red ghost"])
        stock.view("s")
        raise InterruptedError
    stock.add("s", ["blue drum"])
    assert stock.holding("s", "red") == [kept]


def test_masks_follow_filters_expiry_and_as_of():
    day = timedelta(days=1)
    (plain,) = stock.add("s", ["a"], metadata={"project": "kiln", "n": 1})
    (fact,) = stock.add(
        "s", ["b"], kind="fact", category="ops", role="user", at=AT + 5 * day, first_at=AT + 5 * day
    )
    (expired,) = stock.add("s", ["c"], expires_at=AT + 2 * day)
    (revised,) = stock.add("s", ["d"], state="revised", ended_at=AT + 2 * day)
    seen = stock.view("s")

    def allowed(**filters):
        return seen.id[seen.mask(now=NOW, **filters)].tolist()

    assert allowed() == [plain, fact]
    assert allowed(as_of=AT + day) == [plain, expired, revised]
    assert allowed(kinds=["fact"]) == allowed(categories=["ops"]) == allowed(roles=["user"]) == [fact]
    assert allowed(since=AT + day) == [fact]
    assert allowed(until=AT + day) == allowed(metadata={"project": "kiln", "n": 1.0}) == [plain]
    assert allowed(metadata={"n": "1"}) == allowed(metadata={"n": True}) == []


def test_the_filter_comes_before_the_sign_bit_cut(monkeypatch):
    monkeypatch.setattr(key_table, "SIGNS_FROM_KEYS", 100)
    noise = np.random.default_rng(1).normal(size=(900, 1, 384))
    query = noise[0, 0]
    stock.add("s", stock.crates(400), keys=query + noise[:400] / 2, category="crowd")
    wanted = stock.add(
        "s", stock.crates(500), keys=noise[400:] + query * (np.arange(500) < 3)[:, None, None], category="few"
    )
    snapshots.fold(stock.space("s"))
    seen = stock.view("s")
    assert seen.segments[0].keys.signs.size
    rows, _ = seen.nearest(query, seen.mask(now=NOW, categories=["few"]), 3)
    assert sorted(seen.id[rows].tolist()) == wanted[:3]


def test_int8_cosines_match_float_ones():
    keys = np.random.default_rng(2).normal(size=(20, 2, 384)) + 0.5
    keys /= np.linalg.norm(keys, axis=2, keepdims=True)
    ids = stock.add("s", stock.crates(20), keys=keys)
    seen, query = stock.view("s"), keys[3, 1].astype(np.float32)
    rows = seen.rows_of(ids)
    assert seen.cosines(query, rows)[:, [0, 2]] == pytest.approx(keys @ query, abs=0.005)
    centred, asked = keys[:, 0] - keys[:, 0].mean(axis=0), query - keys[:, 0].mean(axis=0)
    expected = centred @ asked / np.linalg.norm(centred, axis=1) / np.linalg.norm(asked)
    assert seen.cosines(query, rows, centred=True)[:, 0] == pytest.approx(expected, abs=0.005)


def described(seen, query):
    """All that a search can learn from a view, by memory and not by row."""
    rows = seen.rows_of(sorted(seen.id[seen.alive].tolist()))
    mask = seen.mask(now=NOW)
    neighbours = [np.where(links[rows] < 0, 0, seen.id[links[rows]]) for links in (seen.previous, seen.next)]
    numbers = [seen.id[rows], mask[rows], *neighbours, seen.bm25(["w1", "w2"], mask)[rows], seen.mean]
    numbers += [seen.id[seen.nearest(query, mask, 7)[0]], seen.keys(rows).vectors.ravel()]
    return np.concatenate(numbers).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_snapshot_and_tail_equal_a_fresh_read_after_any_history(seed, impatient, monkeypatch):
    monkeypatch.setattr(open_views, "ASK_FROM_TAIL", 0)
    dice, query = random.Random(seed), np.random.default_rng(seed).normal(size=384)
    ids = stock.add("s", ["w1"])
    talks = [Conversation.objects.create(space=stock.space("s"), name=name) for name in "abc"]
    for _ in range(40):
        action = dice.random()
        if action < 0.6 or not ids:
            texts = [f"w{dice.randrange(4)} w{dice.randrange(4)}" for _ in range(dice.choice([1, 3, 70]))]
            ids += stock.add(
                "s", texts, kind="quote", conversation=dice.choice(talks), position=dice.randrange(9)
            )
        elif action < 0.75:
            stock.change("s", [dice.choice(ids)], state=dice.choice(["retired", "current"]))
        elif action < 0.93:
            stock.erase("s", [ids.pop(dice.randrange(len(ids)))])
        else:
            snapshots.fold(stock.space("s"))
        grown = stock.view("s")
    snapshots.keep_only(stock.space("s").id, stock.space("s").uid, [])
    open_views.forget()
    assert sorted(grown.id[grown.alive].tolist()) == ids
    assert described(grown, query) == pytest.approx(described(stock.view("s"), query), abs=1e-5)


def test_quotes_know_their_neighbours_and_close_ranks_after_an_erasure():
    stock.add("s", ["a note"])
    talk = Conversation.objects.create(space=stock.space("s"), name="talk")
    last, first, middle = (
        stock.add("s", ["x"], kind="quote", conversation=talk, position=at)[0] for at in (2, 0, 1)
    )
    seen = stock.view("s")
    assert seen.id[seen.next[seen.rows_of([first, middle])]].tolist() == [middle, last]
    stock.erase("s", [middle])
    seen = stock.view("s")
    assert seen.id[seen.previous[seen.rows_of([last])]].tolist() == [first]


def test_threads_see_every_write_while_snapshots_are_swapped(impatient):
    stock.add("s", stock.crates(150))

    def write_and_read(worker):
        try:
            for turn in range(8):
                ids = stock.add("s", [f"x{worker}y{turn}"])
                if turn % 3 == worker:
                    snapshots.fold(stock.space("s"))
                assert stock.holding("s", f"x{worker}y{turn}") == ids
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_and_read, range(4)))
    assert stock.view("s").count == 150 + 32


def test_many_small_spaces_stay_within_the_cache(monkeypatch):
    monkeypatch.setattr(open_views, "CACHE_BYTES", 200_000)
    ids = {f"user/{number}": stock.add(f"user/{number}", ["red crate"]) for number in range(40)}
    views = [stock.view(name) for name in ids]
    kept = [seen for name, seen in reversed(list(zip(ids, views, strict=True))) if stock.view(name) is seen]
    assert 0 < sum(seen.private_bytes for seen in kept) <= 200_000
    assert all(stock.holding(name, "red") == ids[name] for name in ids)


def test_a_memory_changed_over_and_over_does_not_grow_the_view(monkeypatch):
    monkeypatch.setattr(open_views, "MOST_DEAD_ROWS", 5)
    ids = stock.add("s", ["red crate"])
    for _ in range(20):
        stock.change("s", ids, pinned=True)
        assert stock.view("s").size < 10


def test_a_recall_never_rebuilds_a_large_index_and_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(open_views, "MOST_CHANGES", 10)
    stock.add("s", stock.crates(30))
    newest = stock.add("s", ["red crate"])
    assert stock.holding("s", "red") == newest
    assert stock.view("s").missing == 21
    assert [notice.code for notice in stock.view("s").notices()] == ["index_warming"]
    snapshots.fold(stock.space("s"))
    assert (stock.view("s").count, stock.view("s").notices()) == (31, [])


def test_an_erasure_is_seen_even_among_changes_that_are_not_read(monkeypatch):
    monkeypatch.setattr(open_views, "MOST_CHANGES", 10)
    secret = stock.add("s", ["red crate"])
    assert stock.holding("s", "red") == secret
    stock.erase("s", secret)
    stock.add("s", stock.crates(30))
    assert stock.holding("s", "red") == []


def test_terms_stored_by_another_version_are_taken_from_the_text_again():
    (red,), (blue,) = stock.add("s", ["red crate"]), stock.add("s", ["blue crate"])
    stale = Encoding.objects.get(memory=blue).wording
    Encoding.objects.filter(memory=red).update(wording=stale, wording_version="0")
    assert stock.holding("s", "red") == [red]


def test_near_statements_are_current_notes_and_facts_of_this_space():
    text = "The backup runs at midnight"
    (note,) = stock.add("s", [text], embed=True)
    stock.add("s", [text], embed=True, kind="quote")
    stock.add("s", [text], embed=True, state="retired")
    (foreign,) = stock.add("other", [text], embed=True)
    (encoded,) = vectors.encode([Passage(text, "note")])
    assert vectors.nearest_statements(stock.space("s"), encoded, 5) == [(note, pytest.approx(1, abs=1e-3))]
    ids, matrix = vectors.load(stock.space("s"), [foreign, note])
    assert ids.tolist() == [note]
    assert np.linalg.norm(matrix) == pytest.approx(1)


def test_many_vectors_come_from_the_index_as_they_would_from_the_database(monkeypatch):
    ids = stock.add("s", stock.crates(20))
    snapshots.fold(stock.space("s"))
    ids += stock.add("s", stock.crates(5)) + stock.add("other", ["foreign"])
    stock.change("s", ids[:2], state="retired")
    stored_ids, stored = vectors.load(stock.space("s"), ids)
    monkeypatch.setattr(vectors, "_CHUNK", 3)
    for most_changes in (100, 2):
        monkeypatch.setattr(open_views, "MOST_CHANGES", most_changes)
        open_views.forget()
        found_ids, found = vectors.load(stock.space("s"), ids)
        assert found_ids.tolist() == stored_ids.tolist() == ids[:-1]
        assert found == pytest.approx(stored)
