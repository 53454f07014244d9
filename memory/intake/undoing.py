"""Takes back what an import wrote, under the space's lock.

Unlike an erasure it leaves no trace of the text, so the same file can be imported again. What somebody
erased in the meantime keeps its tombstone, and what somebody else has said too stays.
"""

import json
from collections.abc import Collection, Iterable

from django.db.models import Max, Min, Q, QuerySet

from memory.intake import changes, erasure, statements
from memory.intake.writer import MemoryWriter
from memory.models import Conversation, Event, InboxEntry, Memory, Message, Source, State
from memory.predicates.admission import CUT_MARK, RefusalCause
from memory.predicates.limits import SPOKEN_ROLES

# The digest of an empty row that only keeps the positions of later messages.
_PLACEHOLDER = "0" * 32


def take_back_notes(writer: MemoryWriter, entry_ids: Collection[int], by: str) -> list[str]:
    """Returns the origins that the space no longer knows."""
    entries = _unerased_entries(entry_ids)
    origins = [origin for origin in entries.values_list("origin", flat=True) if origin]
    sources = Source.objects.filter(memory__in=entries.values("memory_id"), entry_id__in=entry_ids)
    _withdraw(writer, list(sources), by)
    _unerased_entries(entry_ids).delete()
    return origins


def take_back_memories(writer: MemoryWriter, memory_ids: Collection[int], by: str) -> None:
    """Those that an export brought whole. Its sources came through no inbox entry here."""
    _withdraw(writer, list(Source.objects.filter(memory__in=memory_ids, entry_id=None)), by, memory_ids)


def take_back_endings(writer: MemoryWriter, memory_ids: Iterable[int], by: str) -> None:
    """Bring back what was retired or revised, unless something has taken its place."""
    ended = Memory.objects.filter(
        id__in=memory_ids, state__in=(State.RETIRED, State.REVISED), replaced_by=None
    )
    for memory in ended.order_by("-at"):
        copies = Memory.objects.filter(space=writer.space, digest=memory.digest).statements()
        if not (writer.slot_holder(memory.slot) or any(copy.state == State.CURRENT for copy in copies)):
            changes.bring_back(writer, memory, by)


def take_back_messages(writer: MemoryWriter, message_ids: Collection[int], by: str) -> set[int]:
    """With their quotes, and the facts that have no other source. Returns the ids of their conversations."""
    messages = list(Message.objects.filter(id__in=message_ids, erased=False))
    quotes = Memory.objects.filter(message__in=messages).values_list("id", flat=True)
    _withdraw(writer, list(Source.objects.filter(message__in=messages)), by, list(quotes), messages)
    # One that an erasure has cut into keeps its id, or the next import would bring it back whole.
    whole = [message.id for message in messages if CUT_MARK not in json.dumps(message.content)]
    Message.objects.filter(id__in=whole).update(external_id=None, digest=_PLACEHOLDER)
    return {message.conversation_id for message in messages}


def close_up(writer: MemoryWriter, conversation: Conversation) -> int:
    """Drop the placeholders at the conversation's end, and the conversation if that is all. Returns its length."""
    messages = conversation.messages.defer("text", "blocks").order_by("position")
    last = messages.exclude(digest=_PLACEHOLDER).last()
    length = last.position + 1 if last else 0
    dropped = messages.filter(position__gte=length)
    # Deleting these would take the tombstones with them, which readers of the index still have to see.
    Memory.objects.filter(message__in=dropped).update(message=None, position=None)
    dropped.delete()
    if last is None:
        Memory.objects.filter(conversation=conversation).update(
            conversation=None, changed=writer.generation()
        )
        conversation.delete()
        return 0
    said = messages.filter(erased=False)
    Conversation.objects.filter(id=conversation.id).update(
        message_count=length,
        last_at=last.at,
        erased=not said.exists(),
        opened_by=said.filter(role__in=SPOKEN_ROLES).values_list("role", flat=True).first() or "",
    )
    return length


def _unerased_entries(entry_ids: Collection[int]) -> QuerySet[InboxEntry]:
    erased = Q(cause=RefusalCause.ERASED) | Q(memory__state=State.ERASED)
    return InboxEntry.objects.filter(id__in=entry_ids).exclude(erased)


def _withdraw(
    writer: MemoryWriter,
    sources: list[Source],
    by: str,
    memory_ids: Collection[int] = (),
    messages: Collection[Message] = (),
) -> None:
    """Unsay these sources. Their memories, and the others named, go if nothing else says them."""
    Source.objects.filter(id__in=[source.id for source in sources]).delete()
    touched = Memory.objects.filter(id__in={*memory_ids, *(source.memory_id for source in sources)})
    found = touched.exclude(state=State.ERASED).in_bulk()
    others = (
        Source.objects.filter(memory__in=list(found)).values_list("memory_id").annotate(Min("at"), Max("at"))
    )
    staying = {}
    for key, first_at, at in others:
        staying[key] = found[key]
        found[key].first_at, found[key].at = first_at, at
    ended: list[int] = []
    for source in sorted(sources, key=lambda source: -source.id):
        effects = source.effects or {}
        ended += effects.get("ended", [])
        if source.memory_id in staying and "changed" in effects:
            statements.revert(staying[source.memory_id], effects["changed"])
            Memory.objects.filter(id__in=effects["ended"], replaced_by=source.memory_id).update(
                replaced_by=None
            )
    for memory in staying.values():
        memory.changed = writer.generation()
        memory.save(update_fields=["first_at", "at", "changed", *statements.MERGED_FIELDS])
    going = {key: memory.replaced_by_id for key, memory in found.items() if key not in staying}
    if going or messages:
        _remove(writer, going, [message.id for message in messages])
    take_back_endings(writer, ended, by)


def _remove(writer: MemoryWriter, successors: dict[int, int | None], message_ids: list[int]) -> None:
    """`successors` has each memory that goes, with the one that replaced it."""
    ids = list(successors)
    for earlier in Memory.objects.filter(replaced_by__in=ids).exclude(id__in=ids).defer("text"):
        later, passed = earlier.replaced_by_id, set()
        while later in successors and later not in passed:
            passed.add(later)
            later = successors[later]
        Memory.objects.filter(id=earlier.id).update(replaced_by=None if later in passed else later)
    Memory.objects.filter(twin_of__in=ids).update(twin_of=None, changed=writer.generation())
    Memory.objects.filter(ended_with__in=ids).update(ended_with=None)
    InboxEntry.objects.filter(memory__in=ids).delete()
    Event.objects.filter(memory__in=ids).delete()
    erasure.erase_only(writer, ids, message_ids)
    Memory.objects.filter(id__in=ids).update(digest="", replaced_by=None, ended_with=None)
