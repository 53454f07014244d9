"""Secrets that were stored before redaction knew them: finding them, and taking them out.

Messages and drafts are changed in place. A memory is erased, so that the purge clears all that was derived from it,
and a redacted copy takes its place and its history.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from more_itertools import chunked

from memory.errors import TooLarge
from memory.intake import capture, erasure, inbox
from memory.intake.writer import MemoryWriter, open_writer
from memory.models import Action, Event, InboxEntry, Kind, Memory, Message, Refusal, Source, Space, State
from memory.predicates.redaction import REDACTED, clean, clean_blocks, clean_json, clean_name, secrets_in

WRITER = "doctor"
# Rows that are read at once, and changed under one lock.
BATCH = 100

Row = Message | Memory | InboxEntry | Source | Refusal
Changes = dict[str, Any]


class StoredSecret(NamedTuple):
    """`redacted` holds the row's changed columns as they would be."""

    row: Row
    redacted: Changes


def find(space: Space) -> Iterator[StoredSecret]:
    """Drafts first: one that is promoted meanwhile is then met among the memories."""
    tables: tuple[QuerySet[Any], ...] = (
        inbox.owed().filter(space=space, draft__isnull=False),
        Message.objects.filter(conversation__space=space, erased=False),
        Source.objects.filter(memory__space=space).exclude(wording=""),
        Refusal.objects.filter(space=space).exclude(excerpt=""),
        Memory.objects.filter(space=space).exclude(state=State.ERASED),
    )
    for table in tables:
        last = 0
        # In pages, since an open cursor would keep SQLite from emptying its log.
        while rows := list(table.filter(id__gt=last).order_by("id")[:BATCH]):
            last = rows[-1].id
            for row in rows:
                if (changes := _changes(row)) and not _stands_in_a_clean_message(row, changes):
                    yield StoredSecret(row, changes)


def redact(space: Space) -> int:
    """Returns how many rows were changed. A purge is then owed."""
    count = 0
    for found in chunked(find(space), BATCH):
        with open_writer(space.id) as writer:
            count += sum(_redact(writer, row) for row, _ in found)
            erasure.schedule_purge(writer.space)
    return count


def _redact(writer: MemoryWriter, seen: Row) -> int:
    row: Any = type(seen).objects.filter(id=seen.id).first()
    if row is None or not (changes := _changes(row)):
        return 0
    if isinstance(row, Memory):
        _replace(writer, row, changes)
        return 1
    if isinstance(row, Message):
        return 1 + _redact_message(writer, row, changes)
    # A flush that has already read the draft must read it again.
    released = {"lease": "", "leased_until": None} if isinstance(row, InboxEntry) else {}
    type(row).objects.filter(id=row.id).update(**changes, **released)
    return 1


def _redact_message(writer: MemoryWriter, message: Message, changes: Changes) -> int:
    """Also what was drawn from it, where a secret may stand without its label. Returns how much of that changed."""
    # A plain word, such as "postgres", also stands in sentences where it is no secret.
    secrets = sorted((each for each in secrets_in(message.text) if not each.isalpha()), key=len, reverse=True)
    content = (
        changes.get("text", message.text) if message.blocks is None else changes.get("blocks", message.blocks)
    )
    # When the message is sent again, it is known by the digest of its redacted form.
    with suppress(TooLarge):
        resent = capture.Incoming(message.role, content, name=message.name)
        changes["digest"] = capture.checked_message(resent, "message", {}).digest
    Message.objects.filter(id=message.id).update(**changes)
    inbox.owed().filter(message=message).update(lease="", leased_until=None)
    Refusal.objects.filter(message=message).update(excerpt="")
    quoted = Q(message=message) | Q(id__in=Source.objects.filter(message=message).values("memory_id"))
    count = 0
    for memory_id in Memory.objects.filter(quoted).exclude(state=State.ERASED).values_list("id", flat=True):
        # Read now: replacing the one before may have changed its links.
        memory = Memory.objects.get(id=memory_id)
        if drawn := _changes(memory, secrets):
            _replace(writer, memory, drawn)
            count += 1
    return count


def _replace(writer: MemoryWriter, memory: Memory, changes: Changes) -> None:
    sources = list(memory.sources.all())
    erasure.write_tombstones(writer, {memory.id})
    # An episode is written again from its sources.
    if memory.kind != Kind.EPISODE and changes.get("text", memory.text).replace(REDACTED, "").strip():
        successor = erasure.replace_memory(writer, memory, changes, WRITER)
        for source in sources:
            source.memory, source.wording = successor, clean(source.wording)
        Source.objects.bulk_create(sources)
    Event.objects.create(memory=memory, action=Action.ERASED, by=WRITER)


def _changes(row: Row, secrets: Collection[str] = ()) -> Changes:
    cleaned: Changes
    if isinstance(row, Message):
        blocks = row.blocks and clean_blocks(row.blocks)
        cleaned = {"text": clean(row.text), "blocks": blocks, "metadata": _clean_metadata(row.metadata)}
    elif isinstance(row, Memory):
        statement = {name: getattr(row, name) for name in ("text", "questions", "about", "metadata")}
        cleaned = _clean_statement(statement, secrets)
    elif isinstance(row, InboxEntry):
        cleaned = {"draft": row.draft and _clean_statement(row.draft, secrets)}
    else:
        name = "wording" if isinstance(row, Source) else "excerpt"
        cleaned = {name: clean(getattr(row, name))}
    return {name: value for name, value in cleaned.items() if value != getattr(row, name)}


def _clean_statement(fields: Changes, secrets: Collection[str]) -> Changes:
    # What was in the text must not stay among the questions and names that were drawn from it.
    secrets = [*secrets, *(each for each in secrets_in(fields["text"]) if not each.isalpha())]
    cleaned = {
        name: _without(clean_json(fields[name]), secrets)
        for name in ("text", "questions", "about")
        if name in fields
    }
    return (
        fields | cleaned | ({"metadata": _clean_metadata(fields["metadata"])} if "metadata" in fields else {})
    )


def _clean_metadata(metadata: Changes) -> Changes:
    return {
        key: clean_name(value, key) if isinstance(value, str) else value for key, value in metadata.items()
    }


def _without(value: Any, secrets: Collection[str]) -> Any:
    if isinstance(value, list):
        return [_without(item, secrets) for item in value]
    if isinstance(value, dict):
        return {key: _without(item, secrets) for key, item in value.items()}
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, REDACTED)
    return value


def _stands_in_a_clean_message(row: Row, changes: Changes) -> bool:
    """Cut from its context, such as the code block around it, a passage can look as if it held a secret."""
    if not (isinstance(row, Memory) and row.kind == Kind.QUOTE and row.message and set(changes) == {"text"}):
        return False
    return row.text in clean(row.message.text)
