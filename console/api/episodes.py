"""A space's episodes, and what was said around a memory."""

from datetime import datetime

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from console.api.base import UpperBound, grant_of
from console.api.memories import MemoryOut
from memory import access
from memory.browse import episodes
from memory.errors import NotFound
from memory.models import State
from memory.predicates.validation import checked_time

router = Router(tags=["episodes"])


class EpisodeListing(BaseModel):
    space: str
    since: datetime | None = None
    until: UpperBound | None = None
    limit: int = Field(20, ge=1, le=200)
    offset: int = Field(0, ge=0, le=10**9)


class EpisodeOut(MemoryOut):
    began_at: datetime


class EpisodePage(BaseModel):
    items: list[EpisodeOut]
    total: int


class Around(BaseModel):
    count: int = Field(3, ge=1, le=50, description="Quotes on each side.")


class SurroundingsOut(BaseModel):
    items: list[MemoryOut]
    earlier: int | None = Field(description="The id of the next quote before these.")
    later: int | None


@router.get("episodes", response=EpisodePage, summary="List a space's episodes, latest first")
def list_episodes(request: HttpRequest, asked: Query[EpisodeListing]) -> EpisodePage:
    space = access.space_or_none(grant_of(request), asked.space)
    since = checked_time(asked.since, "since") if asked.since else None
    until = checked_time(asked.until, "until") if asked.until else None
    if space is None:
        return EpisodePage(items=[], total=0)
    found = episodes.timeline(space, since, until)
    page = found[asked.offset : asked.offset + asked.limit]
    return EpisodePage(
        items=[EpisodeOut.of(each, began_at=each.first_at) for each in page], total=found.count()
    )


@router.get("memories/{id}/around", response=SurroundingsOut, summary="What was said around a memory")
def read_around(request: HttpRequest, id: int, asked: Query[Around]) -> SurroundingsOut:
    memory = access.find_memory(grant_of(request), id)
    if memory.state == State.ERASED:
        raise NotFound(f"Memory {id} was erased.")
    found = episodes.around(memory, asked.count)
    return SurroundingsOut(
        items=list(map(MemoryOut.of, found.quotes)), earlier=found.earlier, later=found.later
    )
