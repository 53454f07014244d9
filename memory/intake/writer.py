"""The one door. Every memory is created here, whoever wrote it, and every change to one is announced here.

`admit_*` says what of a text may be stored. A `MemoryWriter` then holds the space's lock, and does the rest:
it keeps out what was erased, charges the ceiling, gives a slot one value, raises the generation and wakes the jobs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from datetime import datetime
from enum import Enum, auto

from django.db.models import F, Min
from django.utils import timezone

from memory import spaces
from memory.db import writing
from memory.index import vectors
from memory.index.rows import Encoded
from memory.intake import episode_sources, fence
from memory.intake.drafts import Draft
from memory.intake.endings import end, latest_version, quotes_that_say
from memory.jobs import wake
from memory.models import DailyLog, Kind, Memory, Message, Refusal, Space, State
from memory.outcomes import Allowed, Deferred, Refused
from memory.predicates import admission
from memory.predicates.admission import Admission, RefusalCause
from memory.predicates.ceiling import Day, may_append
from memory.predicates.dedup import digest_of
from memory.predicates.standing import Standing

EXCERPT_LENGTH = 200
READERS = ("map", "graph", "warm")


class Foreseen(Enum):
    NEW = auto()
    DUPLICATE = auto()


def admit_draft(space: str, draft: Draft, *, bulk: bool = False) -> Admission:
    """A note or fact. One that replaces another takes over its slot, and is judged as that slot's value.

    Someone asked for each live note. Nobody chose the lines of an imported file one by one.
    """
    target = target_of(space, draft)
    slot = draft.slot or (target.slot if target else "")
    return admission.admit_statement(draft.text, slot=slot, asked_for=draft.kind == Kind.NOTE and not bulk)


def admit_message(message: Message, after: str) -> Admission:
    """`after` is the last passage of the message before."""
    if message.erased:
        return Admission(refusals={RefusalCause.ERASED: ""})
    is_tool_result = any(block["type"].endswith("tool_result") for block in message.blocks or ())
    refusals: dict[str, str] = {RefusalCause.TOOL_OUTPUT: ""} if is_tool_result else {}
    if message.blocks and not message.text.strip():
        return Admission(refusals=refusals)
    admitted = admission.admit_message(message.text, message.role, after=after)
    return Admission(admitted.texts, refusals | admitted.refusals)


def admit_memory(memory: Memory) -> Admission:
    """One that comes whole, from an export. It gets the verdict that its first writer would get now."""
    if (message := memory.message) is None:
        return admission.admit_statement(memory.text, slot=memory.slot, asked_for=memory.kind == Kind.NOTE)
    before = Message.objects.filter(conversation_id=message.conversation_id, position=message.position - 1)
    text, erased = before.values_list("text", "erased").first() or ("", False)
    after = None if erased or admission.CUT_MARK in text else admission.last_passage(text)
    return admission.admit_quote(memory.text, message.text, message.role, after=after)


def foresee(space: str, drafts: Sequence[Draft]) -> list[Refused | Foreseen]:
    """What the flush will do with imported drafts, as far as that can be told without vectors or the lock."""
    drafts = fence.screen_drafts(space, drafts, bulk=True)
    admissions = [admit_draft(space, draft, bulk=True) for draft in drafts]
    digests = [
        digest_of("".join(each.texts), draft.metadata) for draft, each in zip(drafts, admissions, strict=True)
    ]
    known = Memory.objects.filter(space__name=space, digest__in=digests).defer("text")
    fates: dict[str, Refused | Foreseen] = {
        memory.digest: Foreseen.DUPLICATE for memory in known if memory.is_in_force()
    }
    fates |= dict.fromkeys(erasure_times(space, digests), Refused(RefusalCause.ERASED))
    return [
        fates.get(digest, Foreseen.NEW) if each.texts else Refused(each.cause)
        for each, digest in zip(admissions, digests, strict=True)
    ]


def target_of(space: str, draft: Draft) -> Memory | None:
    """The current version of the memory that the draft names in `replaces`."""
    named = Memory.objects.filter(space__name=space, id=draft.replaces).first() if draft.replaces else None
    return named and latest_version(named)


def erasure_times(space: str, digests: Sequence[str]) -> dict[str, datetime]:
    """When each of these texts was last erased, if ever."""
    # Asked to filter or group by state, SQLite takes an index that walks the whole space.
    ended = Memory.objects.filter(space__name=space, digest__in=digests, ended_at__isnull=False)
    rows = sorted(ended.values_list("ended_at", "digest", "state"))
    return {digest: ended_at for ended_at, digest, state in rows if ended_at and state == State.ERASED}


def lock_space(name: str) -> Space:
    """Inside a transaction: the space under its lock, made if it is new. Not for a writer that an erasure overtook."""
    locked = spaces.lock_for_write(name)
    for each in {name, locked.name}:
        fence.check_space(each)
    return locked


@contextmanager
def open_writer(space: int | str) -> Iterator["MemoryWriter"]:
    """One transaction under the lock of the space with this id, or with this name, which is made if it is new."""
    with writing():
        writer = MemoryWriter(spaces.lock(space) if isinstance(space, int) else lock_space(space))
        yield writer
        writer._commit()


class MemoryWriter:
    def __init__(self, locked: Space) -> None:
        self.space = locked
        self._generation: int | None = None
        self._day: Day | None = None
        self._sizes: Counter[str] = Counter()
        self._entries: Counter[str] = Counter()
        self._unsaved: list[Memory] = []
        self._encodings: list[tuple[Memory, Encoded]] = []
        self._refusals: list[Refusal] = []
        self._wakes = set(READERS)
        # The ids of conversations whose messages were promoted.
        self.grown: set[int] = set()

    def generation(self) -> int:
        """For the `changed` of each memory that this transaction touches. Asking raises the space's, once."""
        self._generation = self._generation or spaces.next_generation(self.space)
        return self._generation

    @property
    def day(self) -> Day:
        self._day = self._day or spaces.day_of(self.space.name)
        return self._day

    def charge(self, size: int, by: str, *, bulk: bool) -> Allowed | Deferred:
        """Count so many bytes against today's ceiling, if they fit under it."""
        verdict = may_append(self.day, size, bulk=bulk)
        if isinstance(verdict, Allowed):
            self._day = replace(self.day, size=self.day.size + size)
            self._sizes[by] += size
            self._entries[by] += 1
        return verdict

    def note_refusals(
        self, refusals: dict[str, str], by: str, lane: str, message: Message | None = None
    ) -> None:
        self._refusals += [
            Refusal(
                space=self.space,
                cause=cause,
                writer=by,
                lane=lane,
                message=message,
                excerpt=text[:EXCERPT_LENGTH],
            )
            for cause, text in refusals.items()
        ]

    def slot_holder(self, slot: str) -> Memory | None:
        # The exclusion lets the database use its partial index.
        holders = Memory.objects.filter(space=self.space, state=State.CURRENT, slot=slot).exclude(slot="")
        return holders.first() if slot else None

    def create_later(self, quote: Memory, encoded: Encoded | None) -> None:
        """For what has no slot and needs no id yet: these are inserted together, at the commit."""
        self._unsaved.append(self._stamped(quote, encoded))

    def rewrite(self, episode: Memory, encoded: Encoded | None) -> None:
        """Create it, or with an id write it in place."""
        vectors.drop([episode.id] if episode.id else [])
        self._stamped(episode, encoded).save()

    def create(
        self,
        memory: Memory,
        by: str,
        encoded: Encoded | None = None,
        replaces: Memory | None = None,
        sparing: Iterable[int] = (),
    ) -> bool:
        """Whether it revised another. Of two values for a slot, the one that was said later is current."""
        self._stamped(memory, encoded)
        holder = self.slot_holder(memory.slot) if memory.state == State.CURRENT else None
        if holder and not replaces and arrives_late(memory.at, holder):
            self._file_as_history(memory, holder)
            return False
        return self.supersede([holder, replaces], memory, memory.first_at, by, sparing)

    def supersede(
        self,
        outdated: Iterable[Memory | None],
        successor: Memory,
        at: datetime,
        by: str,
        sparing: Iterable[int],
    ) -> bool:
        """Save `successor` in place of the others, if any. Quotes of the `sparing` messages stay in recall."""
        ending = [memory for memory in dict.fromkeys(outdated) if memory and memory != successor]
        # The old value first: it must let go of the slot.
        for memory in ending:
            self.end(memory, State.REVISED, at, by, sparing)
        if ending and successor.slot:
            self._cut_short(successor.slot, at)
        successor.changed = self.generation()
        successor.save()
        if ending:
            Memory.objects.filter(id__in=[memory.id for memory in ending]).update(replaced_by=successor)
        return bool(ending)

    def end(self, memory: Memory, state: State, at: datetime, by: str, sparing: Iterable[int] = ()) -> None:
        """Take it out of recall. Where a chat said a note's words too, what that quote says besides goes on alone."""
        end(memory, state, at, self.generation(), by, sparing)
        if memory.kind == Kind.EPISODE:
            episode_sources.keep(memory.conversation_id, wanted=False)
        spared: set[int | None] = set(sparing)
        for quote, rests in list(quotes_that_say(memory)) if memory.kind == Kind.NOTE else ():
            if quote.message_id in spared or quote.pinned:
                continue
            ending = {
                "state": State.RETIRED,
                "ended_at": max(at, quote.first_at),
                "changed": self.generation(),
            }
            Memory.objects.filter(id=quote.id).update(ended_with=memory, **ending)
            for text in (text for rest in rests for text in admission.admit_message(rest, quote.role).texts):
                rest = copy(quote)
                rest.pk, rest.text, rest.digest = None, text, digest_of(text, quote.metadata)
                rest.part = Memory.objects.filter(message=quote.message).count()
                rest.standing, rest.standing_spans = Standing.UNJUDGED, []
                self._stamped(rest, None).save()

    def _stamped(self, memory: Memory, encoded: Encoded | None) -> Memory:
        memory.space, memory.changed = self.space, self.generation()
        if encoded:
            memory.standing, memory.standing_spans = encoded.standing, list(encoded.standing_spans)
            self._encodings.append((memory, encoded))
        elif memory.state != State.ERASED:
            self._wakes.add("embed")
        return memory

    def _file_as_history(self, late: Memory, holder: Memory) -> None:
        """Fit a value that arrived late between its neighbours in time, so that `as_of` finds one value."""
        later = Memory.objects.filter(space=self.space, slot=late.slot, first_at__gt=late.first_at)
        self._cut_short(late.slot, late.first_at)
        late.state, late.replaced_by = State.REVISED, holder
        late.ended_at = later.aggregate(first=Min("first_at"))["first"] or late.first_at
        late.save()

    def _cut_short(self, slot: str, at: datetime) -> None:
        """An earlier value that was due to hold past `at` ends there."""
        values = Memory.objects.filter(space=self.space, slot=slot, first_at__lte=at, ended_at__gt=at)
        values.update(ended_at=at, changed=self.generation())

    def _commit(self) -> None:
        Memory.objects.bulk_create(self._unsaved)
        vectors.store(self.space.id, [(memory.id, encoded) for memory, encoded in self._encodings])
        Refusal.objects.bulk_create(self._refusals)
        episode_sources.follow(self.space.id, self._generation, self.grown)
        for by, size in self._sizes.items():
            own = {"space": self.space, "day": self.day.date, "writer": by}
            entries, ceiling = self._entries[by], self.day.ceiling
            if not DailyLog.objects.filter(**own).update(
                size=F("size") + size, entries=F("entries") + entries, ceiling=ceiling
            ):
                DailyLog.objects.create(**own, size=size, entries=entries, ceiling=ceiling)
        for job in sorted(self._wakes) if self._generation else ():
            wake(job)


def arrives_late(at: datetime, holder: Memory) -> bool:
    """A value that is dated ahead has not been said yet, and so outranks nothing."""
    return at < holder.at <= timezone.now()
