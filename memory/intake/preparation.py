"""The slow half of a promotion, done outside any transaction: admit, cut, embed, look for neighbours."""

import time
from dataclasses import dataclass, field, replace
from itertools import pairwise

from more_itertools import sliced

from memory import spaces
from memory.index import rows, vectors
from memory.index.backlog import passages_before
from memory.index.keys import Passage
from memory.intake import inbox, writer
from memory.intake.drafts import Draft
from memory.intake.forget_requests import requests_of, set_apart
from memory.models import InboxEntry, Kind, Message, Space
from memory.outcomes import Allowed
from memory.predicates.admission import Admission, admit_message
from memory.predicates.ceiling import may_append
from memory.predicates.decisions import Decision, decision_in, may_hold_a_decision
from memory.predicates.dedup import NEAREST_VECTORS
from memory.predicates.forgetting import Asked
from memory.spaces import settings_of

EMBEDDED_AT_ONCE = 128
# In messages before its result.
CALL_LOOKED_FOR = 20


@dataclass
class Piece:
    """One memory to be."""

    passage: Passage
    encoded: rows.Encoded | None = None
    # Whether `index.backlog` can embed it later. Until then it is found by its words.
    can_wait: bool = False


@dataclass
class Prepared:
    entry: InboxEntry
    admission: Admission = field(default_factory=Admission)
    pieces: list[Piece] = field(default_factory=list)
    draft: Draft | None = None
    # Notes and facts by id, each with its cosine on the scale of `Embedder.closeness`.
    nearest: dict[int, float] = field(default_factory=dict)
    asks_to_forget: bool = False

    @property
    def size(self) -> int:
        return sum(len(piece.passage.text.encode()) for piece in self.pieces)


def prepare(space: Space, entries: list[InboxEntry]) -> list[Prepared]:
    quotes = settings_of(space.name).quotes
    places = [(entry.message.conversation_id, entry.message.position) for entry in entries if entry.message]
    said_before = passages_before(places) if quotes else {}
    batch = []
    for entry in entries:
        if entry.message is None:
            batch.append(_statement(space, entry))
        else:
            requests = requests_of(entry.message)
            batch.append(_quotes(entry, entry.message, said_before, requests) if quotes else Prepared(entry))
            batch[-1].asks_to_forget = bool(requests)
    is_quick = inbox.is_quick_to_embed(entries)
    pieces = (piece for prepared in _likely_to_fit(space, batch) for piece in prepared.pieces)
    _embed([piece for piece in pieces if is_quick or not piece.can_wait], entries)
    for prepared in batch:
        if prepared.draft and prepared.pieces and (encoded := prepared.pieces[0].encoded):
            prepared.nearest = dict(vectors.nearest_statements(space, encoded, NEAREST_VECTORS))
    return batch


def _statement(space: Space, entry: InboxEntry) -> Prepared:
    draft = Draft.from_json(entry.draft or {"text": ""})
    prepared = Prepared(entry, writer.admit_draft(space.name, draft, bulk=entry.bulk))
    for text in prepared.admission.texts:
        prepared.draft = replace(draft, text=text)
        prepared.pieces = [
            Piece(
                Passage(
                    text,
                    draft.kind,
                    draft.role,
                    draft.speaker,
                    questions=draft.questions,
                    standing=draft.standing,
                )
            )
        ]
    return prepared


def _quotes(
    entry: InboxEntry, message: Message, said_before: dict[tuple[int, int], str], requests: list[Asked]
) -> Prepared:
    before = said_before.get((message.conversation_id, message.position), "")
    admission = writer.admit_message(message, after=before)
    pieces = [
        Piece(
            Passage(text, Kind.QUOTE.value, message.role, message.speaker, context, message=message.text),
            can_wait=True,
        )
        for context, text in pairwise([before, *set_apart(admission.texts, requests)])
    ]
    for decision in _decisions(message):
        pieces += [
            Piece(Passage(text, Kind.QUOTE.value, decision.role, decision.speaker, message=decision.text))
            for text in admit_message(decision.text, decision.role).texts
        ]
    return Prepared(entry, admission, pieces)


def _decisions(message: Message) -> list[Decision]:
    results = [b for b in message.blocks or () if b["type"] == "tool_result" and may_hold_a_decision(b)]
    if not results:
        return []
    before = Message.objects.filter(
        conversation_id=message.conversation_id,
        position__range=(message.position - CALL_LOOKED_FOR, message.position),
        role="assistant",
    )
    earlier = before.values_list("blocks", flat=True)
    calls = {str(block.get("id")): block for blocks in earlier for block in blocks or ()}
    found = (decision_in(result, calls.get(str(result.get("tool_use_id")), {})) for result in results)
    return list(filter(None, found))


def _likely_to_fit(space: Space, batch: list[Prepared]) -> list[Prepared]:
    """Only to spare the embedder: the ceiling is decided under the lock."""
    day = spaces.day_of(space.name)
    return [
        prepared
        for prepared in batch
        if isinstance(may_append(day, prepared.size, bulk=prepared.entry.bulk), Allowed)
    ]


def _embed(pieces: list[Piece], entries: list[InboxEntry]) -> None:
    renewed = time.monotonic()
    for some in sliced(pieces, EMBEDDED_AT_ONCE):
        if time.monotonic() - renewed > inbox.LEASE.total_seconds() / 4:
            inbox.renew(entries)
            renewed = time.monotonic()
        for piece, encoded in zip(
            some, vectors.encode([piece.passage for piece in some]) or (), strict=False
        ):
            piece.encoded = encoded
