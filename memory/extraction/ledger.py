"""How far extraction has come in each conversation, and why it waits."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from django.conf import settings
from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.utils import timezone

from memory.access import OPERATOR, Scope, within
from memory.db import writing
from memory.extraction import enrolment
from memory.jobs import wake
from memory.llm import pauses
from memory.llm.health import waiting_until, words_for
from memory.llm.setup import lock_setup, named_model, record_options, served_options
from memory.models import CachedSummary, InboxEntry, LedgerEntry, Pause, Purge, Space
from memory.predicates.due import has_lasted
from memory.predicates.model_budget import Budget

WRITER = "extraction"
# A conversation that never goes quiet is still taken this long after its oldest new message.
LONGEST_GATHERING = timedelta(hours=1)
UNFINISHED = Q(position__lt=F("end"))
FRESH_START = {"parked": False, "attempts": 0, "window": None, "cause": "", "detail": "", "retry_at": None}


class LedgerState(StrEnum):
    PARKED = "parked"
    WAITING = "waiting"
    READY = "ready"
    GATHERING = "gathering"
    HISTORY = "history"
    DONE = "done"


@dataclass(frozen=True)
class Ticket:
    """What was owed when a flush was asked for: the position that each entry has to reach."""

    targets: Mapping[int, int]


@dataclass(frozen=True)
class LedgerRow:
    id: int
    space: str
    conversation: str
    history: bool
    state: LedgerState
    done: int
    total: int
    attempts: int
    refused: int
    cause: str
    why: str
    until: datetime | None


def note_start() -> None:
    """The server is starting. What came before a model was named is history, enrolled yet or not."""
    if named_model() and not served_options().get("model"):
        enrolment.enrol_all(None, live=False)
    with writing():
        record_options()
        pauses.probe_now()


def request_flush(space: Space) -> Ticket:
    """Stops waiting for this space's conversations to go quiet."""
    if not named_model():
        return Ticket({})
    enrolment.enrol_all(space, live=True)
    unfinished = LedgerEntry.objects.filter(UNFINISHED, space=space, wanted=True)
    with writing():
        lock_setup()
        unfinished.update(flush_to=F("end"), retry_at=None)
        wake("extract")
        return Ticket(dict(unfinished.values_list("id", "end")))


def owed(space: Space, ticket: Ticket | None = None) -> tuple[int, int]:
    """How many conversations can be extracted now, and how many wait for a cause."""
    if not named_model():
        return 0, 0
    entries = _with_states(space).filter(UNFINISHED, wanted=True)
    pending: set[int] = set()
    deferred: set[int] = set()
    for entry_id, conversation_id, position, rank in entries.values_list(
        "id", "conversation_id", "position", "rank"
    ):
        if ticket is None or position < ticket.targets.get(entry_id, 0):
            held = _STATES[rank] in (LedgerState.PARKED, LedgerState.WAITING)
            (deferred if held else pending).add(conversation_id)
    if ticket is None:
        new = enrolment.unenrolled().filter(space=space, live_at__gte=F("captured_at"))
        (deferred if pauses.holding_back(Budget.DAILY) else pending).update(new.values_list("id", flat=True))
    return len(pending - deferred), len(deferred)


def unpromoted_facts(space_id: int) -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(space_id=space_id, done_at=None, writer=WRITER)


def ready(limit: int) -> list[LedgerEntry]:
    """What to extract next: live before history, spaces in turn, and a space's history newest first."""
    last_turn = LedgerEntry.objects.filter(space=OuterRef("space"), tried_at__isnull=False).order_by(
        "-tried_at"
    )
    entries = (
        _with_states(OPERATOR)
        .filter(UNFINISHED, wanted=True, rank=_STATES.index(LedgerState.READY))
        .annotate(space_turn=Subquery(last_turn.values("tried_at")[:1]))
    )
    by_space, by_entry = F("space_turn").asc(nulls_first=True), F("tried_at").asc(nulls_first=True)
    if live := list(entries.filter(history=False).order_by(by_space, by_entry, "id")[:limit]):
        return live
    # Probes take turns too: one conversation that always breaks the server must not keep the pause alive.
    probing = [by_entry] if pauses.model_pause() else []
    return list(entries.filter(history=True).order_by(*probing, by_space, "-last_said_at", "id")[:limit])


def state_counts(scope: Scope = OPERATOR) -> dict[str, int]:
    counts = dict(_with_states(scope).values_list("rank").annotate(Count("id")).order_by())
    return {state.value: counts.get(rank, 0) for rank, state in enumerate(_STATES)}


def rows(scope: Scope = OPERATOR, state: str | None = None, limit: int = 100) -> list[LedgerRow]:
    entries = _with_states(scope).select_related("space", "conversation")
    if state:
        entries = entries.filter(rank=_STATES.index(LedgerState(state)))
    held = {budget is Budget.HISTORY: pauses.holding_back(budget) for budget in Budget}
    return [
        _row(entry, _STATES[entry.rank], held[entry.history])
        for entry in entries.order_by("rank", "-last_said_at", "id")[:limit]
    ]


def retry(scope: Scope = OPERATOR, ledger_id: int | None = None) -> int:
    """Gives parked conversations a fresh start, and says how many there were."""
    with writing():
        lock_setup()
        wake("extract")
        return _parked(scope, ledger_id).update(**FRESH_START, flush_to=F("end"))


def skip(ledger_id: int, scope: Scope = OPERATOR) -> bool:
    """Passes over the one message that a conversation is parked at. Its quotes stay."""
    with writing():
        lock_setup()
        wake("extract")
        moved = {"position": F("position") + 1, "offset": 0, "flush_to": F("end")}
        return bool(_parked(scope, ledger_id).update(**FRESH_START, **moved))


def shorten(conversation_id: int, length: int) -> None:
    """Under the space's lock, for a conversation that has lost its last messages."""
    entries = LedgerEntry.objects.filter(conversation_id=conversation_id)
    entries.filter(start__gte=length).delete()
    entries.filter(position__gte=length).update(position=length, offset=0, parked=False)
    entries.filter(end__gt=length).update(end=length)


_STATES = list(LedgerState)


def purge(erased: Purge) -> None:
    with writing():
        # Any summary of the space may quote what was erased, as a source or as a neighbour.
        CachedSummary.objects.filter(memory__space_id=erased.space_id).delete()
        entries = LedgerEntry.objects.filter(space_id=erased.space_id)
        (entries if erased.whole_space else entries.filter(conversation__erased=True)).delete()


def _parked(scope: Scope, ledger_id: int | None) -> QuerySet[LedgerEntry]:
    parked = LedgerEntry.objects.filter(within(scope), parked=True)
    return parked if ledger_id is None else parked.filter(id=ledger_id)


def _with_states(scope: Scope) -> QuerySet[Any]:
    """The one definition of each state, as `rank`: its index in LedgerState."""
    now = timezone.now()
    quiet = timedelta(seconds=settings.HOLDFAST.quiet_seconds)
    held = [budget is Budget.HISTORY for budget in Budget if not named_model() or pauses.holding_back(budget)]
    due = (
        Q(history=True)
        | Q(position__lt=F("flush_to"))
        | has_lasted("conversation__live_at", now, quiet)
        | has_lasted("owed_since", now, max(quiet, LONGEST_GATHERING))
    )
    first_match = [
        (~UNFINISHED, LedgerState.DONE),
        (Q(wanted=False), LedgerState.HISTORY),
        (Q(parked=True), LedgerState.PARKED),
        (Q(history__in=held) | Q(retry_at__range=(now, now + LONGEST_GATHERING)), LedgerState.WAITING),
        (due, LedgerState.READY),
    ]
    rank = Case(
        *(When(condition, then=Value(_STATES.index(state))) for condition, state in first_match),
        default=Value(_STATES.index(LedgerState.GATHERING)),
    )
    entries = LedgerEntry.objects.filter(within(scope), conversation__erased=False, space__erased=False)
    return entries.annotate(rank=rank)


def _row(entry: LedgerEntry, state: LedgerState, pause: Pause | None) -> LedgerRow:
    cause, why, until = entry.cause, entry.detail, None
    if state is LedgerState.WAITING and not named_model():
        cause, why = "no_model", "No model is named."
    elif state is LedgerState.WAITING:
        cause, until = (pause.cause, pause.until) if pause else (entry.cause, entry.retry_at)
        why = f"Held by: {words_for(cause)}" + (f", {waiting_until(until)}." if until else ".")
    elif state is LedgerState.GATHERING:
        why = "The conversation has not gone quiet yet."
    elif state is LedgerState.HISTORY:
        why = "History is extracted only when you ask."
    elif state is LedgerState.PARKED:
        why = f"Message {entry.position + 1} failed {entry.attempts} times. {entry.detail}"
    return LedgerRow(
        id=entry.id,
        space=entry.space.name,
        conversation=entry.conversation.name,
        history=entry.history,
        state=state,
        done=entry.position - entry.start,
        total=entry.end - entry.start,
        attempts=entry.attempts,
        refused=entry.refused,
        cause=cause,
        why=why,
        until=until,
    )
