"""Changes to a memory that exists: edit, pin, retire, restore, and the history that an import gives it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from memory.db import writing
from memory.errors import Conflict, Invalid
from memory.index.open_views import view_of
from memory.intake import episode_sources
from memory.intake.drafts import Draft
from memory.intake.endings import latest_version
from memory.intake.remember import remember
from memory.intake.writer import MemoryWriter, admit_draft, open_writer
from memory.models import Action, Event, Kind, Memory, Source, Space, State
from memory.predicates import limits, validation
from memory.predicates.standing import FOLLOWED, Standing


def retire(memory: Memory, by: str, at: datetime | None = None, sparing: Iterable[int] = ()) -> Memory:
    """Take it out of recall, and keep it in history. Quotes of the `sparing` messages stay."""
    if memory.kind == Kind.NOTE:
        view_of(
            memory.space
        )  # Its quotes are looked up there, and what is opened under the lock is not kept.
    with _changing(memory) as writer:
        if memory.state == State.CURRENT:
            writer.end(memory, State.RETIRED, at or timezone.now(), by, sparing)
    memory.refresh_from_db()
    return memory


def restore(memory: Memory, by: str) -> Memory:
    """Bring it back into recall. Where another has taken its place, it returns as a new version of that one."""
    with _changing(memory) as writer:
        if memory.state == State.CURRENT:
            return memory
        if memory.kind == Kind.EPISODE:
            if memory.state == State.REVISED:
                raise Conflict("An episode follows its conversation, so an earlier version cannot come back.")
            episode_sources.keep(memory.conversation_id, wanted=True)
            bring_back(writer, memory, by)
            memory.refresh_from_db()
            return memory
        holders = Memory.objects.filter(space=memory.space, state=State.CURRENT, slot=memory.slot)
        successor = latest_version(memory) or (holders.first() if memory.slot else None)
        copies = Memory.objects.filter(space=memory.space, state=State.CURRENT, digest=memory.digest)
        if memory.kind != Kind.QUOTE and not successor and (said_again := copies.statements().first()):
            return said_again
        if successor is None or memory.kind == Kind.QUOTE:
            bring_back(writer, memory, by)
            memory.refresh_from_db()
            return memory
    return _revise(memory, memory.text, successor, by)


def bring_back(writer: MemoryWriter, memory: Memory, by: str) -> None:
    """With the quotes that left recall with it. Its slot must be free."""
    returning = Memory.objects.filter(id=memory.id) | Memory.objects.filter(
        ended_with=memory, state=State.RETIRED
    )
    returning.update(
        state=State.CURRENT, ended_at=None, ended_with=None, replaced_by=None, changed=writer.generation()
    )
    Event.objects.create(memory=memory, action=Action.RESTORED, by=by)


def edit(memory: Memory, by: str, **changes: Any) -> Memory:
    """Change `pinned`, `standing`, `category` or `expires_at` in place. A new `text` makes and returns a version."""
    text = changes.pop("text", None)
    if memory.kind == Kind.EPISODE and any(changes.values()):
        raise Conflict(
            "An episode is written anew as its conversation grows. Edit its text to make it a note."
        )
    if "category" in changes:
        changes["category"] = validation.checked_name(
            changes["category"], "category", limits.LABEL_LENGTH, required=False
        )
    if "standing" in changes:
        changes["standing"] = Standing.CONFIRMED if changes["standing"] else Standing.DISMISSED
    if changes.get("expires_at"):
        changes["expires_at"] = validation.checked_time(changes["expires_at"], "expires_at")
    if text is not None and (text := validation.checked_text(text)) != memory.text:
        if memory.state != State.CURRENT:
            raise Conflict(
                f"Memory {memory.id} is {memory.state}. Only a current memory's text can be edited."
            )
        memory = _revise(memory, text, memory, by)
    with _changing(memory) as writer:
        changes = {field: value for field, value in changes.items() if getattr(memory, field) != value}
        if changes:
            Memory.objects.filter(id=memory.id).update(changed=writer.generation(), **changes)
            pin = Action.PINNED if changes.get("pinned") else Action.UNPINNED
            Event.objects.create(
                memory=memory, action=pin if set(changes) == {"pinned"} else Action.EDITED, by=by
            )
    memory.refresh_from_db()
    return memory


def backdate(space: Space, metadata: dict[str, str]) -> None:
    """Makes the memories with this metadata look recorded when they were said, and revised when they ended."""
    memories = Memory.objects.filter(space=space, metadata=metadata)
    own = Memory.objects.filter(id=OuterRef("memory_id"))
    with writing():
        memories.update(recorded_at=F("first_at"))
        for action, moment in ((Action.STORED, "first_at"), (Action.REVISED, "ended_at")):
            events = Event.objects.filter(memory__in=memories.exclude(**{moment: None}), action=action)
            events.update(at=Subquery(own.values(moment)))


def link(
    memory: Memory, replaced_by: Memory | None, ended_with: Memory | None, twin_of: Memory | None
) -> None:
    """Inside a transaction, for an export: its twin, and what an ended memory gave way to, unless those are known."""
    links = {"twin_of": twin_of} | (
        {} if memory.state == State.CURRENT else {"replaced_by": replaced_by, "ended_with": ended_with}
    )
    Memory.objects.filter(id=memory.id).update(
        **{name: getattr(memory, name) or other for name, other in links.items()}
    )


def record_history(memory: Memory, sources: list[Source], events: list[Event]) -> None:
    """Inside a transaction, for an export: when the memory was said, and what happened to it."""
    for step in (*sources, *events):
        step.memory = memory  # type: ignore[attr-defined]
    Source.objects.bulk_create(sources)
    Event.objects.bulk_create(events)


def _revise(model: Memory, text: str, replaced: Memory, by: str) -> Memory:
    # The words are now the editor's own, so they are a note, whatever they replace.
    draft = Draft(
        text,
        category=model.category,
        metadata=model.metadata,
        expires_at=model.expires_at,
        slot=replaced.slot,
        # Whoever corrects a standing memory means it to stay one.
        standing=Standing.CONFIRMED if model.standing in FOLLOWED else Standing.UNJUDGED,
        replaces=replaced.id,
    )
    # Asked early too, so that a refused edit stores nothing.
    if not (admission := admit_draft(model.space.name, draft)).texts:
        raise Invalid("text", f"is not memory ({admission.cause})")
    result = remember(model.space.name, draft, lane=model.lane or by, writer=by)
    if result.id is None:
        waits = " It waits in the inbox." if result.outcome == "deferred" else ""
        raise Conflict(f"The new text was {result.outcome} ({result.cause}).{waits}")
    return Memory.objects.get(id=result.id)


@contextmanager
def _changing(memory: Memory) -> Iterator[MemoryWriter]:
    with open_writer(memory.space_id) as writer:
        memory.refresh_from_db()
        if memory.state == State.ERASED:
            raise Conflict(f"Memory {memory.id} was erased.")
        yield writer
