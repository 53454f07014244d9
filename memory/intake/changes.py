"""What a caller can do to a memory that exists: edit, pin, retire, restore."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.utils import timezone

from memory import spaces
from memory.db import writing
from memory.errors import Conflict, Invalid
from memory.intake.drafts import Draft
from memory.intake.endings import end, latest_version
from memory.intake.remember import remember
from memory.models.memories import Action, Event, Kind, Memory, State
from memory.outcomes import Refused
from memory.predicates import limits
from memory.predicates.admission import admit
from memory.signals import wake


def retire(memory: Memory, by: str, at: datetime | None = None, sparing: Iterable[int] = ()) -> Memory:
    """Take it out of recall, and keep it in history. Quotes of the `sparing` messages stay."""
    with _changing(memory) as generation:
        if memory.state == State.CURRENT:
            end(memory, State.RETIRED, at or timezone.now(), generation, by, sparing)
    memory.refresh_from_db()
    return memory


def restore(memory: Memory, by: str) -> Memory:
    """Bring it back into recall. Where another has taken its place, it returns as a new version of that one."""
    with _changing(memory) as generation:
        if memory.state == State.CURRENT:
            return memory
        holders = Memory.objects.filter(space=memory.space, state=State.CURRENT, slot=memory.slot)
        successor = latest_version(memory) or (holders.first() if memory.slot else None)
        copies = Memory.objects.filter(space=memory.space, state=State.CURRENT, digest=memory.digest)
        if (
            memory.kind != Kind.QUOTE
            and not successor
            and (said_again := copies.exclude(kind=Kind.QUOTE).first())
        ):
            return said_again
        if successor is None or memory.kind == Kind.QUOTE:
            returning = Memory.objects.filter(id=memory.id) | Memory.objects.filter(
                ended_with=memory, state=State.RETIRED
            )
            returning.update(
                state=State.CURRENT, ended_at=None, ended_with=None, replaced_by=None, changed=generation
            )
            Event.objects.create(memory=memory, action=Action.RESTORED, by=by)
            memory.refresh_from_db()
            return memory
    return _revise(memory, memory.text, successor, by)


def edit(memory: Memory, by: str, **changes: Any) -> Memory:
    """Change `pinned`, `category` or `expires_at` in place. A new `text` makes a new version, which is returned."""
    text = changes.pop("text", None)
    if "category" in changes:
        changes["category"] = limits.checked_name(
            changes["category"], "category", limits.LABEL_LENGTH, required=False
        )
    if changes.get("expires_at"):
        changes["expires_at"] = limits.checked_time(changes["expires_at"], "expires_at")
    if text is not None and (text := limits.checked_note_text(text)) != memory.text:
        if memory.state != State.CURRENT:
            raise Conflict(
                f"Memory {memory.id} is {memory.state}. Only a current memory's text can be edited."
            )
        memory = _revise(memory, text, memory, by)
    with _changing(memory) as generation:
        changes = {field: value for field, value in changes.items() if getattr(memory, field) != value}
        if changes:
            Memory.objects.filter(id=memory.id).update(changed=generation, **changes)
            pin = Action.PINNED if changes.get("pinned") else Action.UNPINNED
            Event.objects.create(
                memory=memory, action=pin if set(changes) == {"pinned"} else Action.EDITED, by=by
            )
    memory.refresh_from_db()
    return memory


def _revise(model: Memory, text: str, replaced: Memory, by: str) -> Memory:
    # Asked early too, so that a refused edit stores nothing.
    if isinstance(verdict := admit(text, slot=replaced.slot), Refused):
        raise Invalid("text", f"is not memory ({verdict.cause})")
    # The words are now the editor's own, so they are a note, whatever they replace.
    draft = Draft(
        text,
        category=model.category,
        metadata=model.metadata,
        expires_at=model.expires_at,
        slot=replaced.slot,
        replaces=replaced.id,
    )
    result = remember(model.space.name, draft, lane=model.lane or by, writer=by)
    if result.id is None:
        waits = " It waits in the inbox." if result.outcome == "deferred" else ""
        raise Conflict(f"The new text was {result.outcome} ({result.cause}).{waits}")
    return Memory.objects.get(id=result.id)


@contextmanager
def _changing(memory: Memory) -> Iterator[int]:
    with writing():
        locked = spaces.lock(memory.space_id)
        memory.refresh_from_db()
        if memory.state == State.ERASED:
            raise Conflict(f"Memory {memory.id} was erased.")
        yield spaces.next_generation(locked)
        wake("map")
