"""`GET conversations` and `GET receipts`."""

from datetime import datetime
from typing import Literal

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from console.api import recall
from console.api.base import UpperBound, grant_of
from console.api.paging import Paged
from memory import access
from memory.browse import conversations, turns
from memory.predicates.validation import checked_name, checked_time
from memory.receipts.outcomes import Outcome

router = Router(tags=["conversations"])


class ConversationListing(Paged):
    space: str
    lane: str = ""


class ConversationOut(BaseModel):
    name: str
    space: str
    title: str | None
    lane: str
    messages: int
    created_at: datetime
    last_at: datetime = Field(description="When its last message was said.")


class ConversationPage(BaseModel):
    items: list[ConversationOut]
    next: str | None


class ReceiptListing(Paged):
    space: str = Field("", description="A space, or a prefix of spaces.")
    lane: str = ""
    conversation: str = ""
    outcome: Outcome | Literal["empty"] | None = Field(
        None, description="`empty` is any turn without memory."
    )
    since: datetime | None = None
    until: UpperBound | None = None
    trial: bool = False


class ReceiptOut(BaseModel):
    id: int
    space: str
    lane: str
    conversation: str | None
    profile: str
    query: str
    outcome: str
    memory_chars: int
    memory_count: int
    duration_ms: float
    created_at: datetime


class ReceiptPage(BaseModel):
    items: list[ReceiptOut]
    next: str | None


@router.get("conversations", response=ConversationPage, summary="List a space's conversations")
def list_conversations(request: HttpRequest, asked: Query[ConversationListing]) -> ConversationPage:
    space = access.space_or_none(grant_of(request), asked.space)
    lane = checked_name(asked.lane, "lane", required=False)
    found, cursor = asked.page_of(conversations.in_lane(space, lane)) if space else ([], None)
    items = [
        ConversationOut(
            name=each.name,
            space=asked.space,
            title=each.title or None,
            lane=each.lane,
            messages=each.message_count,
            created_at=each.created_at,
            last_at=each.last_at,
        )
        for each in found
    ]
    return ConversationPage(items=items, next=cursor)


# On the router of `POST receipts`: one path cannot be shared between two.
@recall.router.get("receipts", response=ReceiptPage, summary="List receipts")
def list_receipts(request: HttpRequest, asked: Query[ReceiptListing]) -> ReceiptPage:
    wanted = turns.TurnFilter(
        space=access.allowed_prefix(grant_of(request), asked.space),
        lane=checked_name(asked.lane, "lane", required=False),
        conversation=checked_name(asked.conversation, "conversation", required=False),
        outcome=asked.outcome or "",
        since=asked.since and checked_time(asked.since, "since"),
        until=asked.until and checked_time(asked.until, "until"),
        trials=asked.trial,
    )
    found, cursor = asked.page_of(turns.matching(grant_of(request), wanted))
    items = [
        ReceiptOut.model_validate(vars(each) | {"conversation": each.conversation or None}) for each in found
    ]
    return ReceiptPage(items=items, next=cursor)
