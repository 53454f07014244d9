"""The slow half of a promotion, done outside any transaction: admit, cut, embed, look for neighbours."""

import time
from dataclasses import dataclass, field, replace

from django.db.models import Q

from memory.index import vectors
from memory.intake import daily_log, inbox
from memory.intake.drafts import Draft
from memory.intake.echoes import is_only_marks
from memory.intake.passages import cut
from memory.models.conversations import Message
from memory.models.inbox import InboxEntry
from memory.models.memories import Kind
from memory.models.spaces import Space
from memory.outcomes import Allowed, Refused
from memory.predicates.admission import Cause, admit, admit_passage, own_words
from memory.predicates.ceiling import may_append
from memory.predicates.dedup import NEAREST_VECTORS
from memory.spaces import settings_of

EMBEDDED_AT_ONCE = 128


@dataclass
class Piece:
    """One memory to be."""

    passage: vectors.Passage
    encoded: vectors.Encoded | None = None


@dataclass
class Prepared:
    entry: InboxEntry
    pieces: list[Piece] = field(default_factory=list)
    # Each cause for which something was kept out, with the text that it was.
    refusals: dict[str, str] = field(default_factory=dict)
    draft: Draft | None = None
    nearest: list[int] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(len(piece.passage.text.encode()) for piece in self.pieces)


def prepare(space: Space, entries: list[InboxEntry]) -> list[Prepared]:
    quotes = settings_of(space.name).quotes
    said_before = _said_before([entry.message for entry in entries if entry.message]) if quotes else {}
    batch = []
    for entry in entries:
        if entry.message is None:
            batch.append(_statement(entry))
        else:
            batch.append(_quotes(entry, entry.message, said_before) if quotes else Prepared(entry))
    _embed([piece for prepared in _likely_to_fit(space, batch) for piece in prepared.pieces], entries)
    for prepared in batch:
        if prepared.draft and prepared.pieces and (encoded := prepared.pieces[0].encoded):
            prepared.nearest = [
                found for found, _ in vectors.nearest_statements(space, encoded, NEAREST_VECTORS)
            ]
    return batch


def _admitted(prepared: Prepared, text: str, role: str, *, after: str = "", slot: str = "") -> str:
    words, injected = own_words(text)
    if injected:
        prepared.refusals[injected.cause] = ""
    verdict = admit(words, role, after=after, slot=slot)
    if isinstance(verdict, Refused) and (words or not injected):
        prepared.refusals[verdict.cause] = words
    return words if isinstance(verdict, Allowed) else ""


def _statement(entry: InboxEntry) -> Prepared:
    prepared, draft = Prepared(entry), Draft.from_json(entry.draft or {"text": ""})
    if text := _admitted(prepared, draft.text, role="", slot=draft.slot):
        prepared.draft = replace(draft, text=text)
        passage = vectors.Passage(text, draft.kind, draft.role, draft.speaker, questions=draft.questions)
        prepared.pieces = [Piece(passage)]
    return prepared


def _quotes(entry: InboxEntry, message: Message, said_before: dict[tuple[int, int], str]) -> Prepared:
    prepared = Prepared(entry)
    if any(block["type"].endswith("tool_result") for block in message.blocks or ()):
        prepared.refusals[Cause.TOOL_OUTPUT] = ""
    if message.blocks and not message.text.strip():
        return prepared
    context = said_before.get((message.conversation_id, message.position), "")
    for text in cut(_admitted(prepared, message.text, message.role, after=context)):
        if is_only_marks(text):
            prepared.refusals[Cause.ERASED] = ""
        elif isinstance(verdict := admit_passage(text), Refused):
            prepared.refusals[verdict.cause] = text
        else:
            passage = vectors.Passage(text, Kind.QUOTE.value, message.role, message.speaker, context)
            prepared.pieces.append(Piece(passage))
            context = text
    return prepared


def _said_before(messages: list[Message]) -> dict[tuple[int, int], str]:
    """By conversation and position: the last passage of the message before."""
    known = {(message.conversation_id, message.position): message.text for message in messages}
    wanted = Q(pk__in=[])
    for conversation_id, position in known:
        if position and (conversation_id, position - 1) not in known:
            wanted |= Q(conversation_id=conversation_id, position=position - 1)
    for conversation_id, position, text in Message.objects.filter(wanted).values_list(
        "conversation_id", "position", "text"
    ):
        known[conversation_id, position] = text
    return {
        (conversation_id, position + 1): "".join(cut(own_words(text)[0])[-1:])
        for (conversation_id, position), text in known.items()
    }


def _likely_to_fit(space: Space, batch: list[Prepared]) -> list[Prepared]:
    """Only to spare the embedder: the ceiling is decided under the lock."""
    day = daily_log.today(space.name)
    return [
        prepared
        for prepared in batch
        if isinstance(may_append(day, prepared.size, bulk=prepared.entry.bulk), Allowed)
    ]


def _embed(pieces: list[Piece], entries: list[InboxEntry]) -> None:
    renewed = time.monotonic()
    for start in range(0, len(pieces), EMBEDDED_AT_ONCE):
        if time.monotonic() - renewed > inbox.LEASE.total_seconds() / 4:
            inbox.renew(entries)
            renewed = time.monotonic()
        some = pieces[start : start + EMBEDDED_AT_ONCE]
        for piece, encoded in zip(
            some, vectors.encode([piece.passage for piece in some]) or (), strict=False
        ):
            piece.encoded = encoded
