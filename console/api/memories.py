"""Listing, reading and changing memories."""

import json
from datetime import datetime
from typing import Annotated, Any, Self

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from console.api.base import Body, UpperBound, grant_of
from memory import access
from memory.audit import audited, audited_forgetting
from memory.browse import records
from memory.errors import Invalid, NotFound
from memory.forgetting import confirming, subject
from memory.intake import changes, erasure
from memory.models import Act, Kind, Memory, State
from memory.predicates import validation
from memory.predicates.forgetting import MOST_MEMORIES
from memory.predicates.limits import LARGEST_ID
from memory.predicates.standing import shown_as

router = Router(tags=["memories"])

WRITER = "api"


class MemoryOut(BaseModel):
    id: int
    space: str
    kind: str
    state: str
    text: str
    category: str | None
    role: str | None
    speaker: str | None
    conversation: str | None
    metadata: dict[str, Any]
    at: datetime
    recorded_at: datetime
    expires_at: datetime | None
    pinned: bool
    standing: str | None = Field(description="`lasting`, `own_words`, `confirmed` or `dismissed`.")
    twin_of: int | None = Field(description="The first memory that says the same in other words.")
    slot: str | None

    @classmethod
    def of(cls, memory: Memory, **more: Any) -> Self:
        return cls(
            id=memory.id,
            space=memory.space.name,
            kind=memory.kind,
            state=memory.state,
            text=memory.text,
            category=memory.category or None,
            role=memory.role or None,
            speaker=memory.speaker or None,
            conversation=memory.conversation.name if memory.conversation else None,
            metadata=memory.metadata,
            at=memory.at,
            recorded_at=memory.recorded_at,
            expires_at=memory.expires_at,
            pinned=memory.pinned,
            standing=shown_as(memory.standing),
            twin_of=memory.twin_of_id,
            slot=memory.slot or None,
            **more,
        )


class Listing(BaseModel):
    space: str
    kind: list[Kind] = []
    category: list[str] = []
    role: list[str] = []
    since: datetime | None = None
    until: UpperBound | None = None
    metadata: str = Field("{}", description="A JSON object of values that must all match.")
    slot: str = ""
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$")
    limit: int = Field(100, ge=1, le=1000)


class Page(BaseModel):
    items: list[MemoryOut]
    next: str | None


class SourceOut(BaseModel):
    writer: str
    lane: str
    at: datetime
    conversation: str | None
    message: str | None = Field(description="The message's id, if it was given one.")
    position: int | None
    text: str


class StepOut(BaseModel):
    id: int = Field(description="The version that this happened to.")
    text: str
    action: str
    by: str
    at: datetime


class MemoryInFull(MemoryOut):
    replaced_by: int | None
    sources: list[SourceOut]
    history: list[StepOut]


class Edit(Body):
    text: str = Field("", description="A new text makes a new version, with a new id.")
    category: str | None = None
    pinned: bool = False
    standing: bool = Field(False, description="Confirm or dismiss it as the user's standing words.")
    expires_at: datetime | None = None


class Forgetting(Body):
    space: str
    about: str | None = Field(None, description="List what is about this, and change nothing.")
    ids: list[Annotated[int, Field(ge=1, le=LARGEST_ID)]] | None = Field(None, max_length=MOST_MEMORIES)
    erase: bool = Field(False, description="With `ids`: for good. Otherwise they are retired.")
    dry_run: bool = Field(False, description="With `ids`: say what would go, and change nothing.")


class ForgottenOut(MemoryOut):
    reason: str = Field(description="`words`, `meaning`, `echo` or `source`, or `named` for one of `ids`.")
    sure: bool = Field(description="False for a memory that is only related to the subject.")


class Forgotten(BaseModel):
    outcome: str = Field(description="`listed`, `retired` or `erased`.")
    items: list[ForgottenOut]
    more: bool = Field(default=False, description="More is about the subject than one listing holds.")
    also: list[str] = Field(
        default=[], description="For `erase` with `dry_run`: all else that would go, in words."
    )
    also_ids: list[int] = Field(default=[], description="The further memories that would go or be shortened.")
    notices: list[str] = []


@router.get("memories", response=Page, summary="List a space's current memories")
def list_memories(request: HttpRequest, asked: Query[Listing]) -> Page:
    space = access.space_or_none(grant_of(request), asked.space)
    lookups = {
        "kind__in": asked.kind,
        "category__in": [
            validation.checked_name(name, "category", required=False) for name in asked.category
        ],
        "role__in": [validation.checked_name(name, "role", required=False) for name in asked.role],
        "at__gte": asked.since and validation.checked_time(asked.since, "since"),
        "at__lte": asked.until and validation.checked_time(asked.until, "until"),
        "slot": validation.checked_name(asked.slot, "slot", required=False),
    }
    metadata, before = _metadata(asked.metadata), int(asked.cursor) if asked.cursor else None
    if space is None:
        return Page(items=[], next=None)
    found, last = records.page(space, size=asked.limit, before=before, metadata=metadata, **lookups)
    return Page(items=[MemoryOut.of(memory) for memory in found], next=str(last) if last else None)


@router.get("memories/{id}", response=MemoryInFull, summary="A memory, its sources and its history")
def read_memory(request: HttpRequest, id: int) -> MemoryInFull:
    memory = access.find_memory(grant_of(request), id)
    if memory.state == State.ERASED:
        raise NotFound(f"Memory {id} was erased.")
    return _in_full(memory)


@router.patch("memories/{id}", response=MemoryInFull, summary="Edit or pin a memory")
def edit_memory(request: HttpRequest, id: int, body: Edit) -> MemoryInFull:
    memory = access.find_memory(grant_of(request), id, write=True)
    given = body.model_dump(exclude_unset=True)
    if "category" in given:
        given["category"] = given["category"] or ""
    with audited(grant_of(request), Act.EDIT, memory.space.name, f"memory {id}: {', '.join(given)}"):
        return _in_full(changes.edit(memory, WRITER, **given))


@router.delete("memories/{id}", response=MemoryOut, summary="Retire or erase a memory")
def forget_memory(request: HttpRequest, id: int, erase: bool = False) -> MemoryOut:
    memory = access.find_memory(grant_of(request), id, write=True)
    with audited(grant_of(request), Act.ERASE if erase else Act.RETIRE, memory.space.name, f"memory {id}"):
        (erasure.erase_memory if erase else changes.retire)(memory, WRITER)
    return MemoryOut.of(memory)


@router.post("memories/{id}/restore", response=MemoryInFull, summary="Bring a memory back into recall")
def restore_memory(request: HttpRequest, id: int) -> MemoryInFull:
    memory = access.find_memory(grant_of(request), id, write=True)
    with audited(grant_of(request), Act.RESTORE, memory.space.name, f"memory {id}"):
        return _in_full(changes.restore(memory, WRITER))


@router.post(
    "forget", response=Forgotten, summary="List what is about a subject, or retire or erase memories"
)
def forget(request: HttpRequest, body: Forgetting) -> Forgotten:
    if (body.about is None) == (body.ids is None):
        raise Invalid("about", "give it to list what would go, or `ids` to carry that out, and not both")
    space = access.space_or_none(
        grant_of(request), body.space, write=body.ids is not None and not body.dry_run
    )
    if body.about is not None:
        listing = subject.memories_about(space, body.about) if space else subject.Listing([])
        items = [ForgottenOut.of(each.memory, reason=each.reason, sure=each.sure) for each in listing.items]
        notices = list(listing.notices) if space else [f"There is no space {body.space!r}."]
        return Forgotten(outcome="listed", items=items, more=listing.more, notices=notices)
    if space is None:
        raise NotFound(f"There is no space {body.space!r}.")
    memories = confirming.named_memories(space, body.ids or [])
    reply = Forgotten(outcome="listed", items=[])
    if not body.dry_run:
        with audited_forgetting(grant_of(request), space.name, memories, erase=body.erase):
            confirming.forget(space, memories, WRITER, erase=body.erase)
        memories = confirming.named_memories(space, body.ids or [])
        reply.outcome = "erased" if body.erase else "retired"
    elif body.erase:
        also = confirming.consequences(space, memories)
        reply.also, reply.also_ids = also.sentences, [each.id for each in (*also.memories, *also.shortened)]
    reply.items = [ForgottenOut.of(memory, reason="named", sure=True) for memory in memories]
    return reply


def _metadata(text: str) -> dict[str, Any]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise Invalid("metadata", 'must be a JSON object, such as {"team": "ops"}')
    return validation.checked_metadata(values)


def _in_full(memory: Memory) -> MemoryInFull:
    history = [
        StepOut(id=event.memory.id, text=event.memory.text, action=event.action, by=event.by, at=event.at)
        for event in records.events(memory)
    ]
    sources = [
        SourceOut(
            writer=source.writer,
            lane=source.lane,
            at=source.at,
            conversation=source.message.conversation.name if source.message else None,
            message=source.message.external_id if source.message else None,
            position=source.message.position if source.message else None,
            text=source.message.text if source.message else source.wording or memory.text,
        )
        for source in records.sources(memory)
    ]
    return MemoryInFull.of(memory, replaced_by=memory.replaced_by_id, sources=sources, history=history)
