"""Embeds the memories that have no vectors of the model in use, and judges those that were stored unjudged."""

import time
from collections.abc import Collection
from datetime import timedelta
from operator import itemgetter

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Left
from django.utils import timezone
from more_itertools import constrained_batches, map_reduce

from memory import leases
from memory.db import writing
from memory.embedding import embedder as embedders
from memory.embedding.encoder import Embedder
from memory.errors import NotFound
from memory.index import loading, rows, snapshots, vectors
from memory.index.keys import Passage
from memory.models import InboxEntry, IndexProgress, Kind, Memory, Message, Space, State
from memory.predicates.admission import last_passage
from memory.predicates.limits import PASSAGE_LENGTH
from memory.predicates.standing import Standing
from memory.spaces import lock, mark_changed, store_standing

BATCH = 256
BATCH_CHARACTERS = 32_000
SPACES_PER_ROUND = 200
ROUND_SECONDS = 2.0
LEASE_SECONDS = 60
# An import that has brought nothing for this long is taken to be over.
IMPORT_PAUSE = timedelta(seconds=0.5)


def embed_backlog() -> bool:
    """One batch for each space in turn. With nothing to do this costs one query."""
    resolved = embedders.resolver.resolve()
    embedder, standing_in = resolved.model, resolved.status.substituted
    if embedder is None:
        return False
    mark = f"{embedder.identity}/judged" + ("/stand-in" if standing_in else "")
    spaces = list(
        Space.objects.exclude(index_progress__embedded=F("generation"), index_progress__embedded_with=mark)
        .filter(*no_import_under_way("id"))
        .select_related("index_progress")
        .order_by(F("index_progress__embedded_at").asc(nulls_first=True))[:SPACES_PER_ROUND]
    )
    deadline = time.monotonic() + ROUND_SECONDS
    marks, more = [], False
    try:
        for space in spaces:
            if time.monotonic() > deadline:
                return True
            known = getattr(space, "index_progress", None)
            since = known.embedded if known and known.embedded_with == mark else -1
            # Its turn counts even if it fails, or it would be first in every round and keep the others waiting.
            turn = IndexProgress(space=space, embedded=since, embedded_with=mark, embedded_at=timezone.now())
            marks.append(turn)
            batch = next_batch(owed(space.id, embedder, standing_in, since, unjudged=True))
            if batch:
                more |= embed(space.id, batch, embedder)
            turn.embedded = batch[0].changed - 1 if batch else space.generation
    finally:
        snapshots.record_progress(marks, "embedded", "embedded_with", "embedded_at")
    return more or len(spaces) == SPACES_PER_ROUND


def no_import_waiting(space_field: str) -> Q:
    """A condition for a query. An import's words go first: other work beside them would take most of the cores."""
    return ~Q(Exists(_imported(space_field).filter(done_at=None, cause="")))


def no_import_under_way(space_field: str) -> list[Q]:
    """The same, and not between two of its batches either."""
    now = timezone.now()
    just_done = _imported(space_field).filter(done_at__range=(now - IMPORT_PAUSE, now))
    return [no_import_waiting(space_field), ~Q(Exists(just_done))]


def _imported(space_field: str) -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(space=OuterRef(space_field), bulk=True)


def next_batch(memories: QuerySet[Memory]) -> list[Memory]:
    """About two seconds of work."""
    first = memories.order_by("changed", "id")[:BATCH]
    batches = constrained_batches(
        first, BATCH_CHARACTERS, get_len=lambda memory: len(memory.text), strict=False
    )
    return list(next(batches, ()))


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


def awaiting_vectors(space: Space) -> QuerySet[Memory]:
    """Those that were stored ahead of their embedding. None while there is no model."""
    reached = IndexProgress.objects.filter(space=space).values_list("embedded", flat=True).first()
    changed = loading.changed_since(space.id, -1 if reached is None else reached)
    awaiting = changed.exclude(state=State.ERASED).filter(encoding__isnull=True)
    return awaiting if embedders.current() else awaiting.none()


def embed(space_id: int, memories: list[Memory], embedder: Embedder) -> bool:
    """False if another worker is at this space, or the space is gone."""
    with leases.lease(f"embed:{space_id}", LEASE_SECONDS) as held:
        if not held:
            return False
        encoded = vectors.encode_with(embedder, _passages(memories), in_bulk=True)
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


def _passages(memories: list[Memory]) -> list[Passage]:
    """As a promotion would have made them."""
    quotes = [memory for memory in memories if memory.kind == Kind.QUOTE and memory.message_id]
    own = Message.objects.filter(id__in={quote.message_id for quote in quotes})
    # What judges a passage reads no further into its message.
    starts = dict(own.values_list("id", Left("text", PASSAGE_LENGTH + 1)))
    before = _said_before(quotes)
    return [
        Passage(
            memory.text,
            memory.kind,
            memory.role,
            memory.speaker,
            before.get(memory.id, ""),
            memory.questions,
            starts.get(memory.message_id or 0),
            memory.standing,
            memory.standing_spans,
        )
        for memory in memories
    ]


def _said_before(quotes: list[Memory]) -> dict[int, str]:
    """By id: the passage before, in the same message or at the end of the one before."""
    firsts = [quote for quote in quotes if not quote.part and quote.conversation_id and quote.position]
    places = [(quote.conversation_id or 0, quote.position or 0) for quote in firsts]
    ends = passages_before(places)
    before = {quote.id: ends.get(place, "") for quote, place in zip(firsts, places, strict=True)}
    later = [quote for quote in quotes if quote.part]
    siblings = Memory.objects.filter(
        message__in={quote.message_id for quote in later}, part__in={quote.part - 1 for quote in later}
    )
    texts = {(key, part): text for key, part, text in siblings.values_list("message_id", "part", "text")}
    return before | {quote.id: texts.get((quote.message_id or 0, quote.part - 1), "") for quote in later}


def passages_before(places: Collection[tuple[int, int]]) -> dict[tuple[int, int], str]:
    """For each pair of a conversation's id and a position: the last passage of the message before."""
    wanted = Q(pk__in=[])
    for conversation_id, positions in map_reduce(places, itemgetter(0), itemgetter(1)).items():
        wanted |= Q(conversation_id=conversation_id, position__in=[position - 1 for position in positions])
    earlier = Message.objects.filter(wanted).values_list("conversation_id", "position", "text")
    return {(key, position + 1): last_passage(text) for key, position, text in earlier}
