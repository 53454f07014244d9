"""Writes the rows of an export back, with their history, which the inbox could only replay as new.

It is a writer like any other: rows are redacted as they are parsed, and pass admission and the ceiling here.
"""

from dataclasses import replace

from django.utils import timezone

from memory import spaces
from memory.errors import Invalid
from memory.exchange import rows
from memory.intake import capture, daily_log
from memory.intake.drafts import Draft
from memory.intake.endings import end
from memory.intake.reinstate_keys import Finder
from memory.intake.remember import submit
from memory.models.conversations import Conversation, Message
from memory.models.inbox import InboxEntry, Refusal
from memory.models.memories import Event, Kind, Memory, Source, State
from memory.models.spaces import Space
from memory.outcomes import Allowed, Deferred, Done, Refused
from memory.predicates.admission import Cause, admit, admit_passage, own_words
from memory.predicates.ceiling import may_append
from memory.predicates.dedup import digest_of
from memory.signals import wake

ALREADY_THERE = Refused("already_there")

_NOT_COLUMNS = {"type", "conversation", "message", "sources", "history"}
_TOMBSTONE = {"kind", "state", "digest", "role", "lane", "part", "at", "first_at", "ended_at"}


class Reinstatement:
    """Some rows, in one transaction, under the space's lock."""

    def __init__(self, locked: Space, writer: str) -> None:
        self.space = locked
        self._writer = writer
        self._find = Finder(locked)
        self._generation = locked.generation + 1
        self._day = self._day_before = daily_log.today(locked.name)
        self._memories = 0
        self._changed = False

    def put(self, row: rows.Row) -> Done | Deferred | Refused:
        """Raises Invalid before it has written anything of the row."""
        if isinstance(row, rows.MemoryRow) and row.state != State.ERASED:
            row.digest = digest_of(row.text, row.metadata)
        if self._find.has(row):
            return ALREADY_THERE
        match row:
            case rows.MemoryRow():
                return self._memory(row)
            case rows.ConversationRow():
                Conversation.objects.create(
                    space=self.space, last_at=row.created_at, **row.model_dump(exclude={"type"})
                )
            case rows.MessageRow():
                self._message(row)
            case rows.LinkRow():
                self._link(row)
            case rows.OriginRow():
                self._origin(row)
            case rows.WaitingRow():
                self._waiting(row)
        return Done()

    def finish(self) -> None:
        if self._memories:
            size = self._day.size - self._day_before.size
            daily_log.append(self.space.id, self._day, self._writer, size, self._memories)
        if self._changed:
            spaces.next_generation(self.space)
            wake("embed")
            wake("map")

    def _message(self, row: rows.MessageRow) -> None:
        conversation = self._find.conversation(row.conversation)
        if conversation is None:
            raise Invalid("conversation", "has no row before this message")
        incoming = capture.Incoming(row.role, "" if row.erased else row.content, row.id, row.name, row.at)
        # As bulk, it is history: it counts as no lane's turn, and no model reads it again unasked.
        message = capture.checked_message(
            incoming, "message", {"lane": row.lane, "metadata": row.metadata, "bulk": True}
        )
        message.conversation, message.position = conversation, conversation.message_count
        message.digest, message.recorded_at, message.erased = row.digest, row.recorded_at, row.erased
        message.save()
        conversation.message_count += 1
        conversation.last_at, conversation.captured_at = row.at, timezone.now()
        conversation.erased = conversation.erased and row.erased
        conversation.save(update_fields=["message_count", "last_at", "captured_at", "erased"])
        if row.waiting:
            InboxEntry.objects.create(
                space=self.space,
                message=message,
                writer=self._writer,
                lane=row.lane,
                bulk=True,
                size=len(message.text),
            )
            wake("flush")

    def _memory(self, row: rows.MemoryRow) -> Done | Deferred | Refused:
        message = self._find.message(row.message)
        if row.kind == Kind.QUOTE and message is None:
            raise Invalid("message", "has no row before this quote")
        if row.state == State.ERASED:
            columns = row.model_dump(include=_TOMBSTONE | {"expires_at", "recorded_at"}) | {"text": ""}
        elif isinstance(verdict := self._verdict(row, message), Allowed):
            columns = row.model_dump(exclude=_NOT_COLUMNS)
        else:
            return verdict
        memory = Memory(
            space=self.space,
            conversation=self._find.conversation(row.conversation),
            message=message,
            position=message.position if message else None,
            changed=self._generation,
            **columns,
        )
        memory.ended_at = None if memory.state == State.CURRENT else memory.ended_at or memory.at
        self._save(memory)
        Source.objects.bulk_create(
            Source(
                memory=memory,
                message=self._find.message(source.message),
                **source.model_dump(exclude={"message"}),
            )
            for source in ([] if row.state == State.ERASED else row.sources)
        )
        Event.objects.bulk_create(Event(memory=memory, **event.model_dump()) for event in row.history)
        return Done()

    def _verdict(self, row: rows.MemoryRow, message: Message | None) -> Allowed | Deferred | Refused:
        if Memory.objects.filter(space=self.space, digest=row.digest, state=State.ERASED).exists():
            return Refused(Cause.ERASED)
        is_part = message is not None and message.text.strip() != row.text
        admitted = admit_passage(row.text) if is_part and row.text.strip() else admit(row.text)
        if refused := own_words(row.text)[1] or (admitted if isinstance(admitted, Refused) else None):
            Refusal.objects.create(space=self.space, cause=refused.cause, writer=self._writer, lane=row.lane)
            return refused
        size = len(row.text.encode())
        verdict = may_append(self._day, size, bulk=True)
        if isinstance(verdict, Allowed):
            self._day = replace(self._day, size=self._day.size + size)
            self._memories += 1
        return verdict

    def _save(self, memory: Memory) -> None:
        """Of two values for a slot, the one said later is current."""
        holders = Memory.objects.filter(space=self.space, state=State.CURRENT, slot=memory.slot).exclude(
            slot=""
        )
        holder = holders.first() if memory.slot and memory.state == State.CURRENT else None
        if holder and holder.at >= memory.at:
            memory.state, memory.replaced_by = State.REVISED, holder
            memory.ended_at = max(holder.first_at, memory.first_at)
        elif holder:
            end(holder, State.REVISED, memory.first_at, self._generation, by=self._writer)
        memory.save()
        if holder and memory.state == State.CURRENT:
            Memory.objects.filter(id=holder.id).update(replaced_by=memory)
        self._changed = True

    def _link(self, row: rows.LinkRow) -> None:
        memory = self._find.memory(row.memory)
        if memory and memory.state != State.CURRENT:
            Memory.objects.filter(id=memory.id).update(
                replaced_by=memory.replaced_by or self._find.memory(row.replaced_by),
                ended_with=memory.ended_with or self._find.memory(row.ended_with),
            )

    def _origin(self, row: rows.OriginRow) -> None:
        InboxEntry.objects.create(
            space=self.space,
            memory=self._find.memory(row.memory),
            bulk=True,
            created_at=row.done_at,
            **row.model_dump(exclude={"type", "memory", "line"}),
        )

    def _waiting(self, row: rows.WaitingRow) -> None:
        replaced = self._find.memory(row.replaces)
        draft = Draft(
            **row.model_dump(exclude={"type", "lane", "replaces", "cites"}),
            replaces=replaced.id if replaced else None,
            message_ids=tuple(message.id for key in row.cites if (message := self._find.message(key))),
        )
        submit(self.space.name, [draft], lane=row.lane or self._writer, writer=self._writer, bulk=True)
