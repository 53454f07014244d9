"""Recall, its receipts, and what a client tells about its context."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from ninja import Router, Schema
from pydantic import Field, StrictBool, StrictInt

from console.api.base import Body, UpperBound, grant_of
from memory.access import Grant, allowed_name, find_memory, require_write
from memory.errors import Invalid
from memory.predicates.admission import own_words
from memory.predicates.limits import LABEL_LENGTH, SPACES_BESIDE
from memory.predicates.long_prompts import readable_part
from memory.predicates.standing import shown_as
from memory.predicates.validation import checked_lane, checked_metadata, checked_name, checked_time
from memory.recall import defined_profiles, receipts, turn
from memory.recall.explain import why_not
from memory.recall.helped import help_of
from memory.recall.request import Filter, RecallRequest
from memory.recall.results import Candidate
from memory.receipts import context, feedback, store
from memory.receipts.outcomes import Outcome

router = Router(tags=["recall"])
Kind = Literal["note", "fact", "quote", "episode"]
Verdict = Literal["helped", "irrelevant", "wrong", "missing"]
Labels = Annotated[list[str], Field(max_length=50)]


class FilterBody(Body):
    kind: Kind | list[Kind] | None = None
    category: str | Labels | None = None
    role: str | Labels | None = None
    since: datetime | None = None
    until: UpperBound | None = None
    metadata: dict[str, Any] | None = None


class RecallBody(Body):
    space: str
    lane: str
    query: str | None = Field(None, description="Required, but for the profile `opening`.")
    profile: str | None = Field(
        None,
        description="`live`, `answer`, `topic`, `opening`, or one defined for the space. "
        "By default the space's default, else `live`.",
    )
    budget: StrictInt | None = Field(None, description="Characters in the block, in place of the profile's.")
    also: list[str] | None = Field(None, max_length=SPACES_BESIDE)
    conversation: str | None = None
    filter: FilterBody | None = None
    as_of: UpperBound | None = None
    trial: StrictBool = Field(False, description="Leave lane figures and the conversation's state alone.")


class RecalledMemory(Schema):
    id: int
    space: str
    kind: Kind
    text: str
    category: str | None
    role: str | None
    speaker: str | None
    conversation: str | None
    metadata: dict[str, Any]
    at: datetime
    recorded_at: datetime
    pinned: bool
    standing: str | None
    slot: str | None
    score: float
    packed: bool


class RecallReply(Schema):
    block: str
    outcome: Outcome
    pins_only: bool = Field(
        description="The block holds what is pinned, and nothing was found for the query."
    )
    receipt: int
    generated_at: datetime
    pending: int
    semantic: bool
    notices: list[str]
    items: list[RecalledMemory]


class MissedTurnBody(Body):
    space: str
    lane: str
    conversation: str | None = None
    at: datetime | None = None
    key: str | None = Field(None, max_length=200, description="The Idempotency-Key that the recall had.")


class ResetBody(Body):
    space: str


class FeedbackBody(Body):
    verdict: Verdict
    memory: StrictInt | None = Field(None, description="A memory's id. Without it, the whole block.")
    note: str | None = None


class OfferedQuestion(Schema):
    ask: str
    memory: int


class FeedbackReply(Schema):
    receipt: int
    memory: int | None
    verdict: Verdict
    up_for_review: bool
    to_watch: list[OfferedQuestion] = Field(description="Questions that `POST watch/questions` would take.")


class WhyNotReply(Schema):
    cause: str
    sentence: str
    score: float | None
    rank: int | None


@router.post("recall", response=RecallReply)
def recall(request: HttpRequest, body: RecallBody) -> HttpResponse:
    """The block for a prompt, and the memories behind it. An empty block has its cause in `outcome`."""
    ask = _ask(grant_of(request), body)
    profile = defined_profiles.for_space(ask.space, body.profile).with_budget(body.budget)
    if profile.needs_query and body.query is None:
        raise Invalid("query", f"is required for the profile {profile.name!r}")
    key = request.headers.get("Idempotency-Key", "")
    recalled = turn.recall(profile, ask, lane=checked_lane(body.lane), trial=body.trial, key=key)
    # Written as it is: validating each item against the schema again would cost every turn a millisecond.
    reply = {
        "block": recalled.block,
        "outcome": recalled.outcome,
        "pins_only": recalled.packed.only_pins is not None,
        "receipt": recalled.receipt_id,
        "generated_at": recalled.generated_at,
        "pending": recalled.pending,
        "semantic": recalled.found.semantic,
        "notices": recalled.found.notices,
        "items": [_item(candidate) for candidate in recalled.packed.items],
    }
    return JsonResponse(reply)


@router.get("receipts/{int:id}")
def receipt(request: HttpRequest, id: int, trial: bool = False) -> dict[str, Any]:
    """What one recall did: its query, block, candidates and timings, and its reply and uses."""
    view = receipts.find_receipt(grant_of(request), id, trial=trial)
    return view.as_json() | help_of(view).as_json()


@router.post("receipts/{int:id}/feedback", response=FeedbackReply)
def give_feedback(request: HttpRequest, id: int, body: FeedbackBody) -> dict[str, Any]:
    """Say whether a turn's memory helped. It changes no rank."""
    grant = grant_of(request)
    require_write(grant)
    view = receipts.find_receipt(grant, id)
    memory = None if body.memory is None else find_memory(grant, body.memory)
    said = feedback.give(view.id, body.verdict, memory, body.note or "")
    return {
        "receipt": view.id,
        "memory": said.memory_id or None,
        "verdict": said.verdict,
        "up_for_review": said.verdict == "wrong" and bool(said.memory_id),
        "to_watch": [{"ask": view.query, "memory": key} for key in help_of(view).to_watch],
    }


@router.get("receipts/{int:id}/why-not", response=WhyNotReply)
def receipt_why_not(request: HttpRequest, id: int, memory: int, trial: bool = False) -> dict[str, Any]:
    """Why that recall did not give this memory."""
    grant = grant_of(request)
    return asdict(why_not(receipts.find_receipt(grant, id, trial=trial), find_memory(grant, memory).id))


@router.post("receipts")
def report_missed_turn(request: HttpRequest, body: MissedTurnBody) -> dict[str, int]:
    """Record a turn that got no memory because its client had no reply from the server."""
    now = timezone.now()
    receipt_id = store.report_unreachable(
        space=allowed_name(grant_of(request), body.space),
        lane=checked_lane(body.lane),
        conversation=_conversation(body.conversation),
        at=min(_time(body.at, "at") or now, now),
        key=body.key or "",
    )
    return {"receipt": receipt_id}


@router.post("conversations/{path:name}/reset")
def reset_context(request: HttpRequest, name: str, body: ResetBody) -> dict[str, str]:
    """Say that a conversation's context was cleared or compacted, so that recall may repeat itself."""
    context.reset(allowed_name(grant_of(request), body.space), checked_name(name, "conversation"))
    return {"outcome": "reset"}


def _ask(grant: Grant, body: RecallBody) -> RecallRequest:
    return RecallRequest(
        space=allowed_name(grant, body.space),
        query=own_words(readable_part(body.query or ""))[0],
        also=tuple(allowed_name(grant, name, field="also") for name in body.also or ()),
        conversation=_conversation(body.conversation),
        filter=_filter(body.filter) if body.filter else Filter(),
        as_of=_time(body.as_of, "as_of"),
    )


def _filter(body: FilterBody) -> Filter:
    wanted = Filter(
        kind=_labels(body.kind, "filter.kind"),
        category=_labels(body.category, "filter.category"),
        role=_labels(body.role, "filter.role"),
        since=_time(body.since, "filter.since"),
        until=_time(body.until, "filter.until"),
        metadata=checked_metadata(body.metadata, "filter.metadata"),
    )
    if wanted.since and wanted.until and wanted.since > wanted.until:
        raise Invalid("filter.since", "must not be after filter.until")
    return wanted


def _labels(given: str | Sequence[str] | None, field: str) -> tuple[str, ...]:
    values = [given] if isinstance(given, str) else given or []
    return tuple(checked_name(value, field, LABEL_LENGTH, required=False) for value in values)


def _conversation(name: str | None) -> str:
    return checked_name(name or "", "conversation", required=False)


def _time(moment: datetime | None, field: str) -> datetime | None:
    return checked_time(moment, field) if moment else None


def _item(candidate: Candidate) -> dict[str, Any]:
    memory = candidate.memory
    return {
        "id": memory.id,
        "space": memory.space,
        "kind": memory.kind,
        "text": memory.text,
        "category": memory.category or None,
        "role": memory.role or None,
        "speaker": memory.speaker or None,
        "conversation": memory.conversation or None,
        "metadata": memory.metadata,
        "at": memory.at,
        "recorded_at": memory.recorded_at,
        "pinned": memory.pinned,
        "standing": shown_as(memory.standing),
        "slot": memory.slot or None,
        "score": round(candidate.score, 6),
        "packed": candidate.packed,
    }
