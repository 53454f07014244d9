"""Takes one batch of an import into a space. An item that is wrong costs only itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import Sum

from holdfast.formats.records import Json
from memory.exchange import batch_messages, batch_notes, batch_rows
from memory.exchange.items import GoneItem, Item, MessageItem, NoteItem, Outcome, Result, RowItem, parse
from memory.intake import daily_log, inbox
from memory.predicates import ceiling
from memory.predicates.limits import checked_space_name

MOST_ITEMS = 1_000
# So that no transaction keeps a live capture waiting for long.
_ITEMS_PER_COMMIT: dict[type, int] = {MessageItem: 100, NoteItem: 100, GoneItem: 100, RowItem: 20}


@dataclass(frozen=True)
class Taken:
    results: list[Result]
    # The bytes that today's ceiling left for imports before this batch.
    room: int


def take(space: str, items: list[Json], *, dry_run: bool = False) -> Taken:
    room = _room(checked_space_name(space))
    results: list[Result] = []
    held = False
    for some in _runs([parse(item) for item in items]):
        if isinstance(some[0], MessageItem):
            results += batch_messages.take(space, some, dry_run)
        elif isinstance(some[0], NoteItem):
            results += batch_notes.take(space, some, dry_run)
        elif isinstance(some[0], GoneItem):
            results += batch_notes.let_go(space, [item.origin for item in some], dry_run)
        elif isinstance(some[0], RowItem):
            rows = [item.row for item in some]
            results += [Result(Outcome.HELD)] * len(rows) if held else batch_rows.take(space, rows, dry_run)
            held = results[-1].outcome is Outcome.HELD
        else:
            results += some
    return Taken(results, room)


def _runs(parsed: list[Item | Result]) -> Iterator[list[Any]]:
    """Neighbours that can be written together, in their order."""

    def place(item: Item | Result) -> tuple[object, ...]:
        return (item.conversation, item.lane) if isinstance(item, MessageItem) else (type(item),)

    for _, neighbours in groupby(parsed, place):
        run = list(neighbours)
        size = _ITEMS_PER_COMMIT.get(type(run[0]), MOST_ITEMS)
        yield from (run[start : start + size] for start in range(0, len(run), size))


def _room(space: str) -> int:
    waiting = inbox.owed().filter(space__name=space).aggregate(size=Sum("size"))["size"] or 0
    return max(0, ceiling.room(daily_log.today(space), bulk=True) - int(waiting))
