"""Retire, pin, recategorise or erase many memories of a space, and take all but the erasing back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from more_itertools import sliced

from memory.access import Grant, Scope, within
from memory.audit import audited
from memory.db import let_others_write, writing
from memory.errors import NotFound, TooLarge
from memory.index.open_views import view_of
from memory.intake import changes, erasure
from memory.intake.writer import MemoryWriter, open_writer
from memory.models import Act, BulkChange, ForgetRequest, Kind, Memory, Purge, Space, State
from memory.predicates.forgetting import MOST_MEMORIES
from memory.predicates.limits import LABEL_LENGTH
from memory.predicates.tidying import CHANGED_AT_ONCE, UNDO_DAYS
from memory.predicates.validation import checked_name
from memory.wording import counted

PER_COMMIT = 25
READ_AT_ONCE = 5_000


class BulkAction(StrEnum):
    RETIRE = "retire"
    PIN = "pin"
    UNPIN = "unpin"
    RECATEGORISE = "recategorise"
    ERASE = "erase"

    @property
    def done(self) -> str:
        return f"{self}ned" if self.endswith("pin") else f"{self}d"

    @property
    def limit(self) -> int:
        return MOST_MEMORIES if self is BulkAction.ERASE else CHANGED_AT_ONCE


@dataclass(frozen=True)
class Undone:
    reverted: int
    # These were changed again since, and stay as they are.
    left: int


def affected(space: Space, ids: Sequence[int], action: BulkAction, category: str = "") -> list[int]:
    """Those of the space's memories that the action would change, in the order given."""
    found: set[int] = set()
    for some in sliced(ids, READ_AT_ONCE):
        rows = Memory.objects.filter(_changeable(action, category), id__in=some).values_list("id", "space_id")
        found.update(key for key, owner in rows if owner == space.id)
    return [key for key in dict.fromkeys(ids) if key in found]


def carry_out(
    grant: Grant, space: Space, ids: Sequence[int], action: BulkAction, by: str, category: str = ""
) -> tuple[int, BulkChange | None]:
    """How many it changed, and the record that undoes it. Each commit is recorded, so a crash loses no undo."""
    category = checked_name(category, "category", LABEL_LENGTH, required=False)
    if len(ids) > action.limit:
        raise TooLarge(f"ids: at most {action.limit:,} can be {action.done} at once")
    if not (ids := affected(space, ids, action, category)):
        raise NotFound(f"None of these memories is left to be {action.done}.")
    act = {BulkAction.ERASE: Act.ERASE, BulkAction.RETIRE: Act.RETIRE}.get(action, Act.EDIT)
    with audited(grant, act, space.name, f"{counted(len(ids), 'memory')} {action.done} in bulk"):
        if action is BulkAction.ERASE:
            erasure.erase_memories(space.id, ids, by)
            return len(ids), None
        with writing():
            BulkChange.objects.filter(_too_old()).delete()
            change = BulkChange.objects.create(space=space, action=action)
        for some in sliced(_in_working_order(ids), PER_COMMIT):
            if action is BulkAction.RETIRE:
                open_index(space.id)
            with open_writer(space.id):
                change = find_change(space, change.id)  # A purge may have taken steps out.
                retiring = action is BulkAction.RETIRE
                change.steps += (
                    _retire(some, set(ids), by) if retiring else _change(some, action, category, by)
                )
                change.save(update_fields=["steps"])
            let_others_write()
    return len(change.steps), change


def open_index(space_id: int) -> None:
    """Ending a note searches the index. One that is opened inside a transaction is not kept for the next note."""
    if space := Space.objects.filter(id=space_id).first():
        view_of(space)


def undoable(scope: Scope) -> QuerySet[BulkChange]:
    """Latest first."""
    return BulkChange.objects.filter(within(scope), ~_too_old()).select_related("space").order_by("-id")


def find_change(scope: Scope, change_id: int) -> BulkChange:
    if change := undoable(scope).filter(id=change_id).first():
        return change
    raise NotFound(f"There is no change {change_id}. It was undone, or is over {UNDO_DAYS} days old.")


def undo(grant: Grant, change: BulkChange, by: str) -> Undone:
    action, reverted = BulkAction(change.action), 0
    what = f"undo of {counted(len(change.steps), 'memory')} {action.done} in bulk"
    with audited(grant, Act.RESTORE if action is BulkAction.RETIRE else Act.EDIT, change.space.name, what):
        for some in sliced(change.steps[::-1], PER_COMMIT):
            with open_writer(change.space_id) as writer:
                reverted += sum(_revert(writer, action, *step, by=by) for step in some)
            let_others_write()
        with writing():
            BulkChange.objects.filter(id=change.id).delete()
    return Undone(reverted, len(change.steps) - reverted)


def purge(erased: Purge) -> None:
    """An erased memory's category goes with it."""
    gone = set(erased.memory_ids)
    with writing():
        for change in BulkChange.objects.select_for_update().filter(space_id=erased.space_id):
            kept = [step for step in change.steps if step[0] not in gone]
            if len(kept) < len(change.steps):
                BulkChange.objects.filter(id=change.id).update(steps=kept)


def _changeable(action: BulkAction, category: str) -> Q:
    # An episode is written anew as its conversation grows, and would lose a pin or a category.
    editable = ~Q(state=State.ERASED) & ~Q(kind=Kind.EPISODE)
    return {
        BulkAction.RETIRE: Q(state=State.CURRENT),
        BulkAction.PIN: editable & Q(state=State.CURRENT, pinned=False),
        BulkAction.UNPIN: editable & Q(pinned=True),
        BulkAction.RECATEGORISE: editable & ~Q(category=category),
        BulkAction.ERASE: ~Q(state=State.ERASED),
    }[action]


def _in_working_order(ids: Sequence[int]) -> list[int]:
    """Retiring a note would split the quotes that say it, and retiring a quote would revise its episode."""
    kinds = dict(Memory.objects.filter(id__in=ids).values_list("id", "kind"))
    return sorted(kinds, key=lambda key: (kinds[key] != Kind.EPISODE, kinds[key] != Kind.QUOTE, key))


def _change(ids: Sequence[int], action: BulkAction, category: str, by: str) -> Iterator[list[Any]]:
    after = category if action is BulkAction.RECATEGORISE else action is BulkAction.PIN
    for memory in Memory.objects.filter(_changeable(action, category), id__in=ids).order_by("id"):
        before = getattr(memory, _field(action))
        changes.edit(memory, by, **{_field(action): after})
        yield [memory.id, before, after]


def _retire(ids: Sequence[int], counted_ids: set[int], by: str) -> Iterator[list[Any]]:
    for key in ids:
        # Read now: a quote takes its copies along, and those were counted too.
        if (memory := Memory.objects.filter(id=key).first()) is None:
            continue
        if memory.state == State.CURRENT:
            yield [key, None, _ending(changes.retire(memory, by))]
        elif memory.state == State.RETIRED and memory.ended_with_id in counted_ids:
            yield [key, None, _ending(memory)]


def _revert(writer: MemoryWriter, action: BulkAction, key: int, before: Any, after: Any, *, by: str) -> bool:
    memory = Memory.objects.exclude(state=State.ERASED).filter(id=key).first()
    if memory is None:
        return False
    if action is not BulkAction.RETIRE:
        if untouched := bool(getattr(memory, _field(action)) == after):
            changes.edit(memory, by, **{_field(action): before})
        return untouched
    if _ending(memory) != after or writer.slot_holder(memory.slot) or _is_to_be_forgotten(memory):
        return False
    if memory.kind == Kind.EPISODE:
        changes.restore(memory, by)
    else:
        changes.bring_back(writer, memory, by)
    return True


def _is_to_be_forgotten(memory: Memory) -> bool:
    """It, or a quote that would come back with it."""
    asked = ForgetRequest.objects.filter(space_id=memory.space_id).values_list("memory_ids", flat=True)
    returning = Memory.objects.filter(Q(id=memory.id) | Q(ended_with=memory)).values_list("id", flat=True)
    return any(not set(ids).isdisjoint(returning) for ids in asked)


def _field(action: BulkAction) -> str:
    return "category" if action is BulkAction.RECATEGORISE else "pinned"


def _ending(memory: Memory) -> str | None:
    """Tells this retirement from a later one."""
    return memory.ended_at.isoformat() if memory.state == State.RETIRED and memory.ended_at else None


def _too_old() -> Q:
    return Q(created_at__lt=timezone.now() - timedelta(days=UNDO_DAYS))
