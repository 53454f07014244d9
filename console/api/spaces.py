"""Spaces: what they hold, their settings, and erasing one or a conversation in it."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Query, Router, Schema
from pydantic import BaseModel, Field

from console.api.base import Body, Reply, grant_of
from memory import __version__, access, jobs, purge, spaces
from memory.audit import audited, audited_settings, audited_subtree_erasure
from memory.browse.spaces import sizes
from memory.conversations.rehydration import ApiFormat, rehydrate
from memory.embedding import embedder
from memory.intake import erasure, inbox
from memory.llm.health import model_health
from memory.models import Act, Space
from memory.wording import counted

router = Router(tags=["spaces"])

FOR_A_READER = (
    "for a long reader of the database, such as an export or a backup. "
    "Until that ends, erased text is out of reach but still in the database's files."
)


class SettingsIn(Body):
    """Null goes back to what is inherited."""

    quotes: bool | None = None
    daily_ceiling: int | None = Field(None, description="In bytes.")
    message_days: int | None = Field(None, description="0 keeps messages.")


class SettingsOut(Reply):
    quotes: bool
    daily_ceiling: int
    message_days: int


class SpaceOut(BaseModel):
    name: str
    created_at: datetime


class SpacePage(BaseModel):
    items: list[SpaceOut]
    next: str | None


class SpaceStatus(SpaceOut):
    memories: dict[str, int] = Field(description="Current memories, by kind.")
    conversations: int
    episodes: int
    pending: int
    deferred: int
    promoted_today: int = Field(description="In bytes, of `settings.daily_ceiling`.")
    settings: SettingsOut


class Status(BaseModel):
    version: str
    generated_at: datetime
    embedder: str | None = Field(description="Null while search is by keyword only.")
    model: str | None
    notices: list[str] = Field(description="What is not as it should be. Empty when all is well.")
    spaces: int
    pending: int
    deferred: int
    space: SpaceStatus | None = Field(description="The space asked for, if it exists.")


class ErasedOut(BaseModel):
    erased: str


class ErasedSpacesOut(ErasedOut):
    spaces: list[str]


class Rehydrated(Schema):
    messages: list[dict[str, Any]]


@router.get("status", response=Status, summary="The state of the server, and of one space")
def status(request: HttpRequest, space: str | None = None) -> Status:
    grant = grant_of(request)
    found = None if space is None else access.space_or_none(grant, space)
    visible = access.spaces_for(grant)
    backlog, embedding, model = (
        inbox.backlog(inbox.owed().filter(space__in=visible)),
        embedder.status(),
        model_health(),
    )
    beats = jobs.heartbeats()
    waiting = purge.held_up(grant.prefix)
    notices = [
        f"{counted(waiting, 'purge waits', 'purges wait')} {FOR_A_READER}" if waiting else "",
        embedding.message,
        "" if model.state in ("ok", "off") else f"Extraction: {model.headline}",
        "" if beats else "No worker has run yet.",
        *(f"The job {beat.name} has stopped running." for beat in beats if beat.stopped),
        *(f"The job {beat.name} failed: {beat.error}." for beat in beats if beat.error),
    ]
    return Status(
        version=__version__,
        generated_at=timezone.now(),
        embedder=embedding.name or None,
        model=model.model or None,
        notices=[notice for notice in notices if notice],
        spaces=visible.count(),
        pending=backlog.pending,
        deferred=backlog.deferred,
        space=_status_of(found) if found else None,
    )


@router.get("spaces", response=SpacePage, summary="List spaces")
def list_spaces(request: HttpRequest, prefix: str = "", cursor: int = Query(0, ge=0)) -> SpacePage:  # type: ignore[type-arg]
    found = list(access.spaces_for(grant_of(request), prefix).filter(id__gt=cursor).order_by("id")[:1000])
    items = [SpaceOut(name=space.name, created_at=space.created_at) for space in found]
    return SpacePage(items=items, next=str(found[-1].id) if len(found) == 1000 else None)


@router.patch(
    "spaces/{path:name}", response=SettingsOut, summary="Change the settings of a space and those under it"
)
def configure_space(request: HttpRequest, name: str, body: SettingsIn) -> spaces.SpaceSettings:
    given = body.model_dump(exclude_unset=True)
    name = access.allowed_name(grant_of(request), name)
    with audited_settings(grant_of(request), name, given):
        spaces.configure(name, **given)
    inbox.reconsider()
    return spaces.settings_of(name)


@router.delete("spaces/{path:name}", response=ErasedSpacesOut, summary="Erase a space")
def erase_space(request: HttpRequest, name: str, subtree: bool = False) -> ErasedSpacesOut:
    """With `subtree`, also every space under it, and all but anonymous counts of their receipts."""
    name = access.present_name(grant_of(request), name)
    if subtree:
        with audited_subtree_erasure(grant_of(request), name):
            return ErasedSpacesOut(erased=name, spaces=erasure.erase_subtree(name))
    space = access.find_space(grant_of(request), name, write=True)
    with audited(grant_of(request), Act.ERASE, name, "the space"):
        erasure.erase_space(space)
    return ErasedSpacesOut(erased=name, spaces=[name])


@router.get("conversations/{path:name}/messages", tags=["conversations"], response=Rehydrated)
def messages(
    request: HttpRequest, name: str, space: str, budget: int | None = None, format: ApiFormat = "anthropic"
) -> dict[str, Any]:
    """The conversation as the API named in `format` takes it, within `budget` characters (200 or more)."""
    conversation = access.find_conversation(grant_of(request), (space, name))
    return {"messages": rehydrate(conversation, budget, format)}


@router.delete("conversations/{path:name}", response=ErasedOut, summary="Erase a conversation")
def erase_conversation(request: HttpRequest, name: str, space: str) -> ErasedOut:
    conversation = access.find_conversation(grant_of(request), (space, name), write=True)
    with audited(grant_of(request), Act.ERASE, conversation.space.name, f"conversation {conversation.id}"):
        erasure.erase_conversation(conversation)
    return ErasedOut(erased=conversation.name)


def _status_of(space: Space) -> SpaceStatus:
    [size] = sizes([space])
    backlog = inbox.backlog(inbox.owed().filter(space=space))
    return SpaceStatus(
        name=space.name,
        created_at=space.created_at,
        memories=size.kinds,
        conversations=size.conversations,
        episodes=size.episodes,
        pending=backlog.pending,
        deferred=backlog.deferred,
        promoted_today=spaces.day_of(space.name).size,
        settings=SettingsOut.model_validate(spaces.settings_of(space.name)),
    )
