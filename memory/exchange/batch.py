"""Takes one batch of an import into a space. An item that is wrong costs only itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db.models import Sum
from more_itertools import sliced

from memory import spaces
from memory.exchange import import_messages, import_notes, import_rows
from memory.exchange.items import (
    GoneItem,
    ImportOutcome,
    ImportResult,
    Item,
    MessageItem,
    NoteItem,
    RowItem,
    TitleItem,
    parse,
)
from memory.exchange.journal import Journal
from memory.formats.records import Json
from memory.intake import fence, inbox
from memory.predicates import ceiling
from memory.predicates.limits import ITEMS_PER_BATCH
from memory.predicates.validation import checked_space_name

STOPPED = "the import was stopped, since a space that it writes to was erased after it began."
# So that no transaction keeps a live capture waiting for long.
_ITEMS_PER_COMMIT: dict[type, int] = {MessageItem: 100, NoteItem: 100, GoneItem: 100, RowItem: 20}


@dataclass(frozen=True)
class Taken:
    results: list[ImportResult]
    # The bytes that today's ceiling left for imports before this batch.
    room: int


def take(
    space: str,
    items: list[Json],
    *,
    dry_run: bool = False,
    run: str = "",
    files: str = "",
    began_at: datetime | None = None,
) -> Taken:
    """Batches that name the same `run` are one import, which can be undone. `files` is what it is listed as."""
    space = spaces.current_name(checked_space_name(space))
    room, journal = _room(space), Journal(space, run, files)
    with fence.under_way(fence.Began(began_at or journal.began_at, run)):
        try:
            fence.check_space(space)
            return Taken(_take(space, items, dry_run, journal), room)
        except fence.SpaceErased:
            raise fence.SpaceErased(f"run: {STOPPED}") from None


def _take(space: str, items: list[Json], dry_run: bool, journal: Journal) -> list[ImportResult]:
    results: list[ImportResult] = []
    held = False
    for some in _runs([parse(item) for item in items]):
        if isinstance(some[0], MessageItem):
            results += import_messages.take(space, some, dry_run, journal)
        elif isinstance(some[0], TitleItem):
            results += [import_messages.take_title(space, item, dry_run, journal) for item in some]
        elif isinstance(some[0], NoteItem):
            results += import_notes.take(space, some, dry_run, journal)
        elif isinstance(some[0], GoneItem):
            results += import_notes.retire_deleted_lines(
                space, [item.origin for item in some], dry_run, journal
            )
        elif isinstance(some[0], RowItem):
            rows = [item.row for item in some]
            results += (
                [ImportResult(ImportOutcome.HELD)] * len(rows)
                if held
                else import_rows.take(space, rows, dry_run, journal)
            )
            held = results[-1].outcome is ImportOutcome.HELD
        else:
            results += some
    return results


def _runs(parsed: list[Item | ImportResult]) -> Iterator[list[Any]]:
    """Neighbours that can be written together, in their order."""

    def place(item: Item | ImportResult) -> tuple[object, ...]:
        return (item.conversation, item.lane) if isinstance(item, MessageItem) else (type(item),)

    for _, neighbours in groupby(parsed, place):
        run = list(neighbours)
        yield from sliced(run, _ITEMS_PER_COMMIT.get(type(run[0]), ITEMS_PER_BATCH))


def _room(space: str) -> int:
    waiting = inbox.owed().filter(space__name=space).aggregate(size=Sum("size"))["size"] or 0
    return max(0, ceiling.room(spaces.day_of(space), bulk=True) - int(waiting))
