"""The one way from the inbox to memory. An entry is marked done in the transaction that promotes it."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils import timezone

from memory import spaces
from memory.db import STORE_FAULTS, writing
from memory.errors import NotFound
from memory.index import vectors
from memory.intake import daily_log, erasure, inbox, statements
from memory.intake.drafts import Draft
from memory.intake.preparation import Piece, Prepared, prepare
from memory.models.conversations import Message
from memory.models.inbox import InboxEntry, Refusal
from memory.models.memories import Kind, Memory, State
from memory.models.spaces import Space
from memory.outcomes import Deferred
from memory.predicates.admission import Cause
from memory.predicates.ceiling import may_append
from memory.predicates.dedup import digest_of
from memory.signals import wake

EXCERPT_LENGTH = 200


def promote(space: Space, entries: list[InboxEntry]) -> None:
    """Promote the entries of one claim. `space` is as it was read before the claim."""
    try:
        batch = prepare(space, entries)
        with writing():
            _Promotion(spaces.lock(space.id), seen=space.generation).run(batch)
    except (NotFound, Space.DoesNotExist):
        return  # The space was erased meanwhile, and its inbox with it.
    except STORE_FAULTS:
        inbox.release(entries)
        raise
    except Exception:
        inbox.give_back(entries)
        raise


class _Promotion:
    """One batch, under the space's lock."""

    def __init__(self, space: Space, seen: int) -> None:
        self.space = space
        self.seen = seen
        self.now = timezone.now()
        self.day = daily_log.today(space.name)
        self.generation = space.generation + 1
        self.changed = False
        self.created: list[tuple[Memory, Piece]] = []
        self.refusals: list[Refusal] = []
        self.sizes: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.marks: dict[tuple[tuple[str, Any], ...], list[int]] = defaultdict(list)

    def run(self, batch: list[Prepared]) -> None:
        entries = inbox.held([prepared.entry for prepared in batch])
        held = set(entries.select_for_update().values_list("id", flat=True))
        batch = [prepared for prepared in batch if prepared.entry.id in held]
        self._drop_erased(batch)
        for prepared in batch:
            if not prepared.pieces:
                cause = next(reversed(prepared.refusals), "")
                self._finish(prepared, "refused" if cause else "kept", cause=cause)
            elif prepared.draft:
                self._statement(prepared, prepared.draft)
            elif prepared.entry.message:
                self._quotes(prepared, prepared.entry.message)
        self._write()

    def _drop_erased(self, batch: list[Prepared]) -> None:
        """What was erased stays so, unless someone says it again, live and afterwards."""
        digests = [_digest(prepared, piece) for prepared in batch for piece in prepared.pieces]
        # Asked to filter or group by state, SQLite takes an index that walks the whole space.
        ended = Memory.objects.filter(space=self.space, digest__in=digests, ended_at__isnull=False)
        erased_at = {
            digest: ended_at
            for ended_at, digest, state in sorted(ended.values_list("ended_at", "digest", "state"))
            if state == State.ERASED
        }
        for prepared in batch if erased_at else ():
            entry = prepared.entry
            for piece in list(prepared.pieces):
                when = erased_at.get(_digest(prepared, piece))
                if when and (entry.bulk or not self._came_after(entry, when)):
                    prepared.pieces.remove(piece)
                    prepared.refusals[Cause.ERASED] = ""
                    if entry.message_id:
                        erasure.cut_from_messages(self.space, {entry.message_id: [piece.passage.text]})

    def _came_after(self, entry: InboxEntry, moment: datetime) -> bool:
        # A moment that lies ahead was before the clock was set back, and so before what has come since.
        return moment < entry.created_at or entry.created_at <= self.now < moment

    def _fits(self, prepared: Prepared) -> bool:
        verdict = may_append(self.day, prepared.size, bulk=prepared.entry.bulk)
        if isinstance(verdict, Deferred):
            self._mark(
                prepared,
                cause=verdict.cause,
                deferred_until=verdict.until,
                deferred_under=self.day.ceiling,
                attempts=0,
                # Cutting an erased passage from its message has withdrawn it, but the rest is still owed.
                done_at=None,
            )
            return False
        self.day = replace(self.day, size=self.day.size + prepared.size)
        self.sizes[prepared.entry.writer] += prepared.size
        self.counts[prepared.entry.writer] += 1
        return True

    def _quotes(self, prepared: Prepared, message: Message) -> None:
        if not self._fits(prepared):
            return
        for part, piece in enumerate(prepared.pieces):
            quote = Memory(
                space=self.space,
                kind=Kind.QUOTE,
                text=piece.passage.text,
                digest=_digest(prepared, piece),
                role=message.role,
                speaker=message.speaker,
                lane=message.lane,
                metadata=message.metadata,
                conversation_id=message.conversation_id,
                message=message,
                position=message.position,
                part=part,
                at=message.at,
                first_at=message.at,
                changed=self.generation,
            )
            self.created.append((quote, piece))
        self.changed = True
        self._finish(prepared, "stored")

    def _statement(self, prepared: Prepared, draft: Draft) -> None:
        plan = statements.plan(self.space, draft, prepared.nearest, self.seen)
        if plan.twin or self._fits(prepared):
            memory, outcome = statements.carry_out(plan, prepared.entry, self.generation)
            if not plan.twin:
                self.created.append((memory, prepared.pieces[0]))
            self.changed = True
            self._finish(prepared, outcome, memory_id=memory.id)

    def _finish(
        self, prepared: Prepared, outcome: str, cause: str = "", memory_id: int | None = None
    ) -> None:
        entry = prepared.entry
        self._mark(prepared, done_at=self.now, outcome=outcome, cause=cause, memory_id=memory_id, draft=None)
        self.refusals += [
            Refusal(
                space=self.space,
                cause=refused,
                writer=entry.writer,
                lane=entry.lane,
                message=entry.message,
                excerpt=text[:EXCERPT_LENGTH],
            )
            for refused, text in prepared.refusals.items()
        ]

    def _mark(self, prepared: Prepared, **fields: Any) -> None:
        self.marks[tuple(fields.items())].append(prepared.entry.id)

    def _write(self) -> None:
        Memory.objects.bulk_create(memory for memory, _ in self.created if memory.id is None)
        vectors.store(
            self.space.id, [(memory.id, piece.encoded) for memory, piece in self.created if piece.encoded]
        )
        Refusal.objects.bulk_create(self.refusals)
        for writer, size in self.sizes.items():
            daily_log.append(self.space.id, self.day, writer, size, self.counts[writer])
        for fields, ids in self.marks.items():
            InboxEntry.objects.filter(id__in=ids).update(lease="", leased_until=None, **dict(fields))
        if self.changed:
            spaces.next_generation(self.space)
            for job in ("map", "graph", "warm"):
                wake(job)


def _digest(prepared: Prepared, piece: Piece) -> str:
    owner = prepared.draft or prepared.entry.message
    return digest_of(piece.passage.text, owner.metadata if owner else {})
