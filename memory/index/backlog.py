"""Embeds the memories that have no vectors of the model in use, and judges those that were stored unjudged."""

import time

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memory import leases
from memory.db import writing
from memory.embedding import embedder as embedders
from memory.embedding.encoder import Embedder
from memory.errors import NotFound
from memory.index import loading, rows, snapshots, vectors
from memory.index.keys import Passage
from memory.models import IndexProgress, Kind, Memory, Message, Space, State
from memory.predicates.standing import Standing
from memory.spaces import lock, mark_changed, store_standing

BATCH = 64
SPACES_PER_ROUND = 200
ROUND_SECONDS = 2.0
LEASE_SECONDS = 60


def embed_backlog() -> bool:
    """One batch for each space in turn. With nothing to do this costs one query."""
    resolved = embedders.resolver.resolve()
    embedder, standing_in = resolved.model, resolved.status.substituted
    if embedder is None:
        return False
    mark = f"{embedder.identity}/judged" + ("/stand-in" if standing_in else "")
    spaces = list(
        Space.objects.exclude(index_progress__embedded=F("generation"), index_progress__embedded_with=mark)
        .select_related("index_progress")
        .order_by(F("index_progress__embedded_at").asc(nulls_first=True))[:SPACES_PER_ROUND]
    )
    deadline = time.monotonic() + ROUND_SECONDS
    marks, more = [], False
    for space in spaces:
        if time.monotonic() > deadline:
            more = True
            break
        known = getattr(space, "index_progress", None)
        since = known.embedded if known and known.embedded_with == mark else -1
        batch = list(owed(space.id, embedder, standing_in, since, unjudged=True).order_by("changed")[:BATCH])
        if batch:
            more |= embed(space.id, batch, embedder)
        reached = batch[0].changed - 1 if batch else space.generation
        marks.append(
            IndexProgress(space=space, embedded=reached, embedded_with=mark, embedded_at=timezone.now())
        )
    snapshots.record_progress(marks, "embedded", "embedded_with", "embedded_at")
    return more or len(spaces) == SPACES_PER_ROUND


def owed(
    space_id: int, embedder: Embedder, standing_in: bool = False, since: int = -1, *, unjudged: bool = False
) -> QuerySet[Memory]:
    lacking = Q(encoding__isnull=True)
    # A stand-in leaves the wanted model's vectors alone: they are good again once that is back.
    if not standing_in:
        lacking |= ~Q(encoding__model=embedder.identity)
        if unjudged:
            lacking |= Q(standing=Standing.UNJUDGED) & (Q(role="user") | ~Q(kind=Kind.QUOTE))
    return loading.changed_since(space_id, since).exclude(state=State.ERASED).filter(lacking)


def embed(space_id: int, memories: list[Memory], embedder: Embedder) -> bool:
    """False if another worker is at this space, or the space is gone."""
    with leases.lease(f"embed:{space_id}", LEASE_SECONDS) as held:
        if not held:
            return False
        encoded = vectors.encode_with(embedder, [_passage(memory) for memory in memories])
        try:
            _store(space_id, list(zip(memories, encoded, strict=True)))
        except NotFound:
            return False
    return True


def _store(space_id: int, encoded: list[tuple[Memory, rows.Encoded]]) -> None:
    with writing():
        lock(space_id)
        # What was edited or erased while the model ran must not get the vectors of its old text.
        now = dict(
            Memory.objects.filter(id__in=[memory.id for memory, _ in encoded]).values_list("id", "changed")
        )
        unchanged = [(memory.id, one) for memory, one in encoded if now.get(memory.id) == memory.changed]
        if unchanged:
            mark_changed(space_id, [memory_id for memory_id, _ in unchanged])
            vectors.store(space_id, unchanged)
            judged = [
                Memory(id=key, standing=one.standing, standing_spans=one.standing_spans)
                for key, one in unchanged
            ]
            store_standing(judged)


def _passage(memory: Memory) -> Passage:
    is_judged = memory.standing or memory.role != "user" or memory.message_id is None
    message = (
        None
        if is_judged
        else Message.objects.filter(id=memory.message_id or 0).values_list("text", flat=True).first()
    )
    before = _said_before(memory)
    return Passage(
        memory.text,
        memory.kind,
        memory.role,
        memory.speaker,
        before,
        memory.questions,
        message,
        memory.standing,
        memory.standing_spans,
    )


def _said_before(memory: Memory) -> str:
    if memory.kind != Kind.QUOTE or memory.conversation_id is None or memory.position is None:
        return ""
    earlier = Q(position__lt=memory.position) | Q(position=memory.position, part__lt=memory.part)
    quotes = Memory.objects.filter(earlier, conversation_id=memory.conversation_id, kind=Kind.QUOTE)
    return quotes.order_by("-position", "-part").values_list("text", flat=True).first() or ""
