"""No step of a turn reads more of the database as a space grows. Counted in SQLite's own steps, not timed."""

from itertools import count

import pytest
from django.db import connection

from memory.db import writing
from memory.index import backlog, snapshots
from memory.models import InboxEntry
from tests.index import stock

pytestmark = pytest.mark.sqlite

MEMORIES = 2000


def steps_of(action):
    steps = count()
    connection.connection.set_progress_handler(lambda: next(steps) < 0, 1)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return next(steps)


def test_a_turn_costs_the_same_in_a_large_space(api):
    for name, size in (("small", 100), ("large", 100 + MEMORIES)):
        stock.add(name, stock.crates(size), kind="quote")
        space = stock.space(name)
        with writing():
            InboxEntry.objects.bulk_create(InboxEntry(space=space, done_at=stock.AT) for _ in range(size))
        snapshots.fold(space)
    backlog.embed_backlog()  # It notes how far every memory has its vectors.
    actions = {
        "capture": lambda name: api.capture("The kiln is fired on Fridays.", space=name),
        "flush": api.flush,
        "remember": lambda name: api.remember("Tea is served at four.", space=name),
        "recall": lambda name: api.recall("When is the kiln fired?", space=name, conversation="c"),
        "retire": lambda name: api.delete(f"memories/{stock.holding(name, 'tea')[0]}"),
    }
    growth = {
        name: steps_of(lambda act=act: act("large")) - steps_of(lambda act=act: act("small"))
        for name, act in actions.items()
    }
    # Walking the space would take several steps for each memory.
    assert {name: steps for name, steps in growth.items() if steps > MEMORIES} == {}
