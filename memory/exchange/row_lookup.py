"""Finds in a space what a row of an export names. Rows carry no ids, so it goes by what they are."""

from memory.exchange import rows
from memory.models import Conversation, InboxEntry, Kind, Memory, Message, Space, State


class RowLookup:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._conversations: dict[str, Conversation | None] = {}

    def has(self, row: rows.ExportRow) -> bool:
        match row:
            case rows.ConversationRow():
                return self.conversation(row.name) is not None
            case rows.MessageRow():
                return self.message(row) is not None
            case rows.MemoryRow():
                return self._has_memory(row)
            case rows.LinkRow():
                return False
            case _:
                return InboxEntry.objects.filter(space=self._space, origin=row.origin).exists()

    def has_erased(self, row: rows.ExportRow) -> bool:
        """For a row that the space has: whether it has only its tombstone."""
        match row:
            case rows.ConversationRow():
                return bool((conversation := self.conversation(row.name)) and conversation.erased)
            case rows.MessageRow():
                return bool((message := self.message(row)) and message.erased)
            case rows.MemoryRow() if row.kind != Kind.EPISODE:
                return bool((memory := self.memory(row)) and memory.state == State.ERASED)
            case _:
                return False

    def conversation(self, name: str | None) -> Conversation | None:
        if name and not self._conversations.get(name):
            self._conversations[name] = Conversation.objects.filter(space=self._space, name=name).first()
        return self._conversations.get(name or "")

    def message(self, key: rows.MessageKey | None) -> Message | None:
        if key is None or (conversation := self.conversation(key.conversation)) is None:
            return None
        messages = Message.objects.filter(conversation=conversation).defer("blocks")
        if key.id is not None:
            return messages.filter(external_id=key.id).first()
        there = messages.filter(position=key.position).first()
        if there is None or there.digest == key.digest:
            return there
        # The conversation held other messages before this export was added to it.
        return messages.filter(digest=key.digest, recorded_at=key.recorded_at).first()

    def memory(self, key: rows.MemoryKey | None) -> Memory | None:
        if key is None:
            return None
        return Memory.objects.filter(
            space=self._space, digest=key.digest, recorded_at=key.recorded_at
        ).first()

    def _has_memory(self, row: rows.MemoryRow) -> bool:
        # An episode is never taken from a file: it is written from the messages that did come in.
        if row.kind == Kind.EPISODE or self.memory(row):
            return True
        if row.kind == Kind.QUOTE:
            # A hook may have captured the same message here, and the flush quotes it by itself.
            message = self.message(row.message)
            return message is not None and (
                message.quotes.filter(part=row.part).exists()
                or InboxEntry.objects.filter(message=message, done_at=None).exists()
            )
        alike = row.model_dump(include={"digest", "state", "category", "slot", "speaker", "expires_at"})
        twins = Memory.objects.filter(space=self._space, **alike).statements()
        return row.state == State.CURRENT and twins.exists()
