"""Reads what changed in a space from the database, as a segment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from memory.embedding.encoder import Embedder
from memory.index import segment
from memory.index.rows import WORDING_VERSION, IndexRow, is_whole_wording, wording_of
from memory.index.segment import Segment
from memory.models import Memory, State

_CHUNK = 2000
_FIELDS = (
    "id",
    "state",
    "kind",
    "at",
    "first_at",
    "ended_at",
    "expires_at",
    "pinned",
    "role",
    "speaker",
    "category",
    "conversation_id",
    "message_id",
    "position",
    "part",
    "metadata",
    "standing",
    "twin_of_id",
    "encoding__model",
    "encoding__key_kinds",
    "encoding__vectors",
    "encoding__wording_version",
    "encoding__wording",
)


@dataclass(frozen=True)
class Changes:
    # Every memory that changed, the erased and the missing too.
    ids: list[int]
    segment: Segment
    missing: int = 0


def width_of(embedder: Embedder | None) -> int:
    return embedder.width if embedder else 0


def identity_of(embedder: Embedder | None) -> str:
    return embedder.identity if embedder else ""


def changed_since(space_id: int, generation: int) -> QuerySet[Memory]:
    return Memory.objects.filter(space_id=space_id, changed__gt=generation)


def newest_changes(space_id: int, generation: int, embedder: Embedder | None, most: int) -> Changes:
    """What changed after `generation`. Past `most` changes, the older ones are counted but not read."""
    changed = changed_since(space_id, generation)
    records = list(changed.order_by("-changed").values_list(*_FIELDS)[:most])
    ids = [record[0] for record in records]
    fresh = _segment(records, embedder)
    if len(records) < most:
        return Changes(ids, fresh)
    read = set(ids)
    unread = [(id_, state) for id_, state in changed.values_list("id", "state") if id_ not in read]
    return Changes(ids + [id_ for id_, _ in unread], fresh, sum(state != State.ERASED for _, state in unread))


def all_changes(space_id: int, generation: int, embedder: Embedder | None) -> Iterator[Changes]:
    """In pieces, read by one statement, so that they show one moment of the database."""
    records = changed_since(space_id, generation).values_list(*_FIELDS).iterator(_CHUNK)
    while chunk := list(islice(records, _CHUNK)):
        yield Changes([record[0] for record in chunk], _segment(chunk, embedder))


def _segment(records: Sequence[tuple[Any, ...]], embedder: Embedder | None) -> Segment:
    rows = [_row(record, embedder) for record in sorted(records) if record[1] != State.ERASED]
    unworded = {row.id: row for row in rows if not row.wording}
    ids = iter(list(unworded))
    while chunk := list(islice(ids, _CHUNK)):
        for id_, text in Memory.objects.filter(id__in=chunk).values_list("id", "text"):
            unworded[id_].wording = wording_of(text)
    return segment.build([row for row in rows if row.wording], width_of(embedder))


def _row(record: tuple[Any, ...], embedder: Embedder | None) -> IndexRow:
    id_, state, kind, at, first_at, ended_at, expires_at, pinned, role, speaker, category = record[:11]
    conversation, message, position, part, metadata, standing, twin_of = record[11:18]
    model, kinds, vectors, version, wording = record[18:]
    # Vectors of two models are never compared: those of another model count as none.
    comparable = embedder and model == embedder.identity and len(vectors) == len(kinds) * embedder.width
    return IndexRow(
        id=id_,
        kind=kind,
        wording=bytes(wording) if version == WORDING_VERSION and is_whole_wording(wording) else b"",
        at=at,
        first_at=first_at,
        current=state == State.CURRENT,
        pinned=pinned,
        standing=standing,
        twin_of=twin_of or 0,
        role=role,
        speaker=speaker,
        category=category,
        conversation=conversation or 0,
        message=message or 0,
        position=-1 if position is None else position,
        part=part,
        ended_at=ended_at,
        expires_at=expires_at,
        metadata=metadata,
        key_kinds=bytes(kinds) if comparable else b"",
        vectors=bytes(vectors) if comparable else b"",
    )
