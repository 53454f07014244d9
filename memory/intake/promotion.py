"""The one way from the inbox to memory. An entry is marked done in the transaction that promotes it."""

import time
from collections import defaultdict
from datetime import datetime
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from memory.db import STORE_FAULTS
from memory.errors import NotFound
from memory.intake import erasure, inbox, statements
from memory.intake.drafts import Draft
from memory.intake.preparation import Piece, Prepared, prepare
from memory.intake.writer import MemoryWriter, erasure_times, open_writer
from memory.jobs import wake
from memory.models import ForgetRequest, InboxEntry, Kind, Memory, Message, Space
from memory.outcomes import Allowed, Deferred
from memory.predicates.admission import RefusalCause
from memory.predicates.dedup import digest_of

POLL_SECONDS = 0.05


def promote(space: Space, entries: list[InboxEntry]) -> None:
    """Promote the entries of one claim. `space` is as it was read before the claim."""
    try:
        batch = prepare(space, entries)
        with open_writer(space.id) as writer:
            _Promotion(writer, seen=space.generation).run(batch)
    except (NotFound, Space.DoesNotExist):
        return  # The space was erased meanwhile, and its inbox with it.
    except STORE_FAULTS:
        inbox.release(entries)
        raise
    except Exception:
        inbox.give_back(entries)
        raise


def drain(space: Space, owed: QuerySet[InboxEntry], seconds: float) -> None:
    """Promote beside any workers. Return once what `owed` holds now is promoted or deferred, or when the time is up."""
    deadline = time.monotonic() + seconds
    last = owed.aggregate(last=Max("id"))["last"] or 0
    while time.monotonic() < deadline and (current := Space.objects.filter(id=space.id).first()):
        if entries := inbox.claim(current, up_to=last):
            promote(current, entries)
        elif inbox.backlog(owed.filter(id__lte=last)).pending:
            time.sleep(POLL_SECONDS)
        else:
            return


class _Promotion:
    """One batch, under the space's lock."""

    def __init__(self, writer: MemoryWriter, seen: int) -> None:
        self.writer = writer
        self.seen = seen
        self.now = timezone.now()
        self.marks: dict[tuple[tuple[str, Any], ...], list[int]] = defaultdict(list)

    def run(self, batch: list[Prepared]) -> None:
        entries = inbox.held([prepared.entry for prepared in batch])
        held = set(entries.select_for_update().values_list("id", flat=True))
        batch = [prepared for prepared in batch if prepared.entry.id in held]
        self._drop_erased(batch)
        self.writer.grown.update(each.entry.message.conversation_id for each in batch if each.entry.message)
        for prepared in batch:
            if prepared.asks_to_forget:
                # Also if the ceiling holds its quotes back.
                ForgetRequest.objects.get_or_create(space=self.writer.space, message=prepared.entry.message)
                wake("forget")
            if not prepared.pieces:
                cause = prepared.admission.cause
                self._finish(prepared, "refused" if cause else "kept", cause=cause)
            elif prepared.draft:
                self._statement(prepared, prepared.draft)
            elif prepared.entry.message:
                self._quotes(prepared, prepared.entry.message)
        for fields, ids in self.marks.items():
            InboxEntry.objects.filter(id__in=ids).update(lease="", leased_until=None, **dict(fields))

    def _drop_erased(self, batch: list[Prepared]) -> None:
        """What was erased stays so, unless someone says it again, live and afterwards."""
        space = self.writer.space
        digests = [_digest(prepared, piece) for prepared in batch for piece in prepared.pieces]
        erased_at = erasure_times(space.name, digests)
        for prepared in batch if erased_at else ():
            entry = prepared.entry
            for piece in list(prepared.pieces):
                when = erased_at.get(_digest(prepared, piece))
                if when and (entry.bulk or not self._came_after(entry, when)):
                    prepared.pieces.remove(piece)
                    prepared.admission.refusals[RefusalCause.ERASED] = ""
                    if entry.message_id:
                        erasure.cut_from_messages(space, {entry.message_id: [piece.passage.text]})
                    # It has been in the database's files again, as a message or a draft.
                    erasure.schedule_purge(space, fingerprints=b"")

    def _came_after(self, entry: InboxEntry, moment: datetime) -> bool:
        # A moment that lies ahead was before the clock was set back, and so before what has come since.
        return moment < entry.created_at or entry.created_at <= self.now < moment

    def _fits(self, prepared: Prepared) -> bool:
        verdict = self.writer.charge(prepared.size, prepared.entry.writer, bulk=prepared.entry.bulk)
        if isinstance(verdict, Deferred):
            self._mark(
                prepared,
                cause=verdict.cause,
                deferred_until=verdict.until,
                deferred_under=self.writer.day.ceiling,
                attempts=0,
                # Cutting an erased passage from its message has withdrawn it, but the rest is still owed.
                done_at=None,
            )
        return isinstance(verdict, Allowed)

    def _quotes(self, prepared: Prepared, message: Message) -> None:
        if not self._fits(prepared):
            return
        for part, piece in enumerate(prepared.pieces):
            quote = Memory(
                kind=Kind.QUOTE,
                text=piece.passage.text,
                digest=_digest(prepared, piece),
                role=piece.passage.role,
                speaker=piece.passage.speaker,
                lane=message.lane,
                metadata=message.metadata,
                conversation_id=message.conversation_id,
                message=message,
                position=message.position,
                part=part,
                at=message.at,
                first_at=message.at,
            )
            self.writer.create_later(quote, piece.encoded)
        self._finish(prepared, "stored")

    def _statement(self, prepared: Prepared, draft: Draft) -> None:
        plan = statements.plan(self.writer, draft, prepared.nearest, self.seen)
        if plan.same or self._fits(prepared):
            memory, outcome = statements.carry_out(
                self.writer, plan, prepared.entry, prepared.pieces[0].encoded
            )
            self._finish(prepared, outcome, memory_id=memory.id)

    def _finish(
        self, prepared: Prepared, outcome: str, cause: str = "", memory_id: int | None = None
    ) -> None:
        entry = prepared.entry
        self._mark(prepared, done_at=self.now, outcome=outcome, cause=cause, memory_id=memory_id, draft=None)
        self.writer.note_refusals(prepared.admission.refusals, entry.writer, entry.lane, entry.message)

    def _mark(self, prepared: Prepared, **fields: Any) -> None:
        self.marks[tuple(fields.items())].append(prepared.entry.id)


def _digest(prepared: Prepared, piece: Piece) -> str:
    owner = prepared.draft or prepared.entry.message
    return digest_of(piece.passage.text, owner.metadata if owner else {})
