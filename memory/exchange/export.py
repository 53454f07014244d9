"""Writes spaces as JSON Lines, as they were at one moment."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from memory.db import consistent_read
from memory.formats import native
from memory.formats.records import Json, digest
from memory.intake import inbox
from memory.models import (
    CachedSummary,
    Conversation,
    Entity,
    Event,
    Feedback,
    FollowedLine,
    ForgetRequest,
    ImportRun,
    InboxEntry,
    Kind,
    Memory,
    Message,
    Question,
    Refusal,
    Source,
    Space,
    State,
    TrialReceipt,
)
from memory.predicates.scope import covers, under
from memory.receipts.purge import TABLES as RECEIPTS

_PAGE = 200
_MESSAGE_FIELDS = "position role name content lane metadata at recorded_at digest erased"
_MEMORY_FIELDS = (
    "kind state text category role speaker lane metadata part at first_at ended_at expires_at recorded_at "
    "pinned standing standing_spans slot about questions digest"
)
_RECEIPT_FIELDS = "created_at lane conversation profile query outcome memory_chars memory_count duration_ms"

Table = TypeVar("Table", bound=Model)


def export(spaces: QuerySet[Space]) -> Iterator[bytes]:
    with consistent_read():
        for space in spaces.order_by("name"):
            yield from _section(space.name, _rows(space))


def export_subtree(prefix: str) -> Iterator[bytes]:
    """All that is held under a name, also what no import takes back: for a person who asks for their data."""
    with consistent_read():
        spaces = {space.name: space for space in Space.objects.filter(under(prefix))}
        # A space that was asked and never written to has only receipts.
        asked = (
            table.objects.filter(under(prefix, "space")).values_list("space", flat=True) for table in RECEIPTS
        )
        for name in sorted({*spaces, *(name for names in asked for name in names.distinct())}):
            own = chain(_rows(spaces[name]), _derived(spaces[name])) if name in spaces else ()
            yield from _section(name, chain(own, _receipts(name, prefix)))


def _section(name: str, rows: Iterator[Json]) -> Iterator[bytes]:
    yield _encoded([{"format": native.FORMAT, "version": native.VERSION, "space": name}])
    count = 0
    while some := list(islice(rows, _PAGE)):
        count += len(some)
        yield _encoded(some)
    yield _encoded([{"type": "end", "rows": count}])


def _receipts(space: str, prefix: str) -> Iterator[Json]:
    """Without the names of further spaces outside the prefix, or text that was derived from those."""
    for table in RECEIPTS:
        receipts: QuerySet[Any] = table.objects.filter(space=space)
        for page in _pages(receipts):
            given = {line[0] for row in page for line in (row.detail or {}).get("lines", ())}
            memories = (
                Memory.objects.filter(under(prefix, "space__name"), id__in=given).defer("text").in_bulk()
            )
            said = Feedback.objects.filter(
                receipt_id__in=[row.id for row in page if table is not TrialReceipt]
            )
            for row in page:
                also, detail = [name for name in row.also.split("\n") if name], row.detail or {}
                inside = [name for name in also if covers(prefix, name)]
                yield {
                    "type": "receipt",
                    "trial": table is TrialReceipt,
                    **_fields(row, _RECEIPT_FIELDS),
                    "also": inside,
                    "filter": detail.get("filter", {}),
                    "given": [
                        _memory_key(memories[key]) for key, *_ in detail.get("lines", ()) if key in memories
                    ],
                    "derived": row.derived if inside == also else None,
                    "feedback": [
                        _fields(each, "verdict note created_at") for each in said if each.receipt_id == row.id
                    ],
                }


def _derived(space: Space) -> Iterator[Json]:
    tables: dict[str, tuple[QuerySet[Any], str]] = {
        "refusal": (Refusal.objects.filter(space=space), "cause writer lane excerpt created_at"),
        "entity": (Entity.objects.filter(space=space), "name kind dossier"),
        "summary": (CachedSummary.objects.filter(memory__space=space), "text"),
        "question": (
            Question.objects.filter(watch__space=space),
            "ask phrase filter conversation created_at",
        ),
        "import": (ImportRun.objects.filter(space=space), "files created_at undone_at"),
    }
    for kind, (rows, names) in tables.items():
        for page in _pages(rows):
            yield from ({"type": kind, **_fields(row, names)} for row in page)
    for request in ForgetRequest.objects.filter(space=space).order_by("id"):
        yield {
            "type": "forget_request",
            "message": _message_keys([request.message_id]).get(request.message_id),
            "memories": [
                _memory_key(each) for each in Memory.objects.filter(id__in=request.memory_ids).order_by("id")
            ],
            "created_at": request.created_at,
        }


def _rows(space: Space) -> Iterator[Json]:
    """Each row comes after those that it refers to."""
    for conversations in _pages(Conversation.objects.filter(space=space)):
        for conversation in conversations:
            yield {
                "type": "conversation",
                **_fields(conversation, "name title lane opened_by created_at erased keeps_episode"),
            }
            yield from _messages(conversation)
    # Those without a digest are what an undone import left for the index to see.
    memories = Memory.objects.filter(space=space).said().exclude(digest="")
    # Tombstones last: an import lets no text in that the space has a tombstone for.
    for part in (memories.exclude(state=State.ERASED), memories.filter(state=State.ERASED)):
        for page in _pages(part.select_related("conversation")):
            yield from _memories(page)
    linked = memories.filter(
        Q(replaced_by__isnull=False) | Q(ended_with__isnull=False) | Q(twin_of__isnull=False)
    )
    for part in (linked.exclude(state=State.ERASED), linked.filter(state=State.ERASED)):
        for page in _pages(part.select_related("replaced_by", "ended_with", "twin_of")):
            yield from map(_link, page)
    imported = InboxEntry.objects.filter(space=space, origin__isnull=False, done_at__isnull=False)
    for entries in _pages(imported.select_related("memory")):
        yield from _origins(space, entries)
    for entries in _pages(inbox.owed().filter(space=space, message=None)):
        yield from map(_waiting, entries)
    episodes = Memory.objects.filter(space=space, state=State.CURRENT, kind=Kind.EPISODE)
    for page in _pages(episodes.select_related("conversation"), "conversation_id"):
        for episode in page:
            episode.about.pop("work", None)  # How far its worker has read.
        yield from _memories(page)


def _messages(conversation: Conversation) -> Iterator[Json]:
    for page in _pages(Message.objects.filter(conversation=conversation), "position"):
        waiting = set(inbox.owed().filter(message__in=page).values_list("message_id", flat=True))
        for message in page:
            yield {
                "type": "message",
                "conversation": conversation.name,
                "id": message.external_id,
                **_fields(message, _MESSAGE_FIELDS),
                "waiting": message.id in waiting,
            }


def _memories(page: list[Memory]) -> Iterator[Json]:
    sources = list(Source.objects.filter(memory__in=page).order_by("id"))
    keys = _message_keys(holder.message_id for holders in (page, sources) for holder in holders)
    said: dict[int, list[Json]] = defaultdict(list)
    for source in sources:
        fields = _fields(source, "writer lane wording at")
        said[source.memory_id].append({**fields, "message": keys.get(source.message_id)})
    history: dict[int, list[Json]] = defaultdict(list)
    for event in Event.objects.filter(memory__in=page).order_by("id"):
        history[event.memory_id].append(_fields(event, "action by at"))
    for memory in page:
        yield {
            "type": "memory",
            **_fields(memory, _MEMORY_FIELDS),
            "conversation": memory.conversation.name if memory.conversation else None,
            "message": keys.get(memory.message_id),
            "sources": said[memory.id],
            "history": history[memory.id],
        }


def _link(memory: Memory) -> Json:
    ends = {
        "memory": memory,
        "replaced_by": memory.replaced_by,
        "ended_with": memory.ended_with,
        "twin_of": memory.twin_of,
    }
    return {"type": "link", **{name: _memory_key(end) for name, end in ends.items()}}


def _origins(space: Space, entries: list[InboxEntry]) -> Iterator[Json]:
    # A line's entry is named after the line, with a suffix if it was written anew.
    origins = [str(entry.origin).partition("~")[0] for entry in entries]
    lines = {line.entry_origin: line for line in FollowedLine.objects.filter(space=space, origin__in=origins)}
    for entry in entries:
        line = lines.get(str(entry.origin))
        yield {
            "type": "origin",
            **_fields(entry, "origin writer lane outcome done_at"),
            "memory": _memory_key(entry.memory),
            "line": _fields(line, "origin file gone") if line else None,
        }


def _waiting(entry: InboxEntry) -> Json:
    draft = dict(entry.draft or {})
    replaced = Memory.objects.filter(id=draft.pop("replaces", None)).first()
    cites = list(_message_keys(draft.pop("message_ids", ())).values())
    origin = entry.origin or f"export:{digest(entry.created_at.isoformat(), draft)}"
    place = {"type": "waiting", "origin": origin, "lane": entry.lane}
    return place | draft | {"replaces": _memory_key(replaced), "cites": cites}


def _memory_key(memory: Memory | None) -> Json | None:
    return _fields(memory, "digest recorded_at") if memory else None


def _message_keys(ids: Iterable[int | None]) -> dict[int | None, Json]:
    columns = ("id", "conversation__name", "position", "external_id", "digest", "recorded_at")
    found = Message.objects.filter(id__in=set(filter(None, ids))).order_by("id").values_list(*columns)
    names = ("conversation", "position", "id", "digest", "recorded_at")
    return {row[0]: dict(zip(names, row[1:], strict=True)) for row in found}


def _fields(row: Model, names: str) -> Json:
    return {name: getattr(row, name) for name in names.split()}


def _pages(rows: QuerySet[Table], key: str = "pk") -> Iterator[list[Table]]:
    """By key and not by cursor, so that memory stays flat on both databases."""
    page = list(rows.order_by(key)[:_PAGE])
    while page:
        yield page
        after = rows.filter(**{f"{key}__gt": getattr(page[-1], key)})
        page = list(after.order_by(key)[:_PAGE]) if len(page) == _PAGE else []


def _encoded(rows: list[Json]) -> bytes:
    return "".join(f"{_line(row)}\n" for row in rows).encode()


def _line(row: Json) -> str:
    line = json.dumps(row, ensure_ascii=False, default=_time)
    # Many readers would end a line at these.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def _time(value: Any) -> str:
    if not isinstance(value, datetime):
        raise TypeError(f"{type(value).__name__} has no place in an export")
    return value.astimezone(UTC).isoformat()
