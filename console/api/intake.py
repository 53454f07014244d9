"""The routes that write: capture, remember and flush."""

import logging
from datetime import datetime
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest
from ninja import Header, Router
from pydantic import BaseModel, ConfigDict, Field, model_validator

from console.api.base import Body, Reply, grant_of
from console.api.waiting import WaitingResponse
from memory import access, flush, tracing
from memory.formats.message_shapes import Unread, read_messages, without_langchain_envelope
from memory.intake import capture, remember
from memory.intake.drafts import Draft
from memory.predicates.limits import LABEL_LENGTH, UNREAD_LISTED
from memory.predicates.redaction import clean
from memory.predicates.validation import check_count

log = logging.getLogger(__name__)

router = Router(tags=["intake"])

IDEMPOTENCY_KEY: Any = Header(None, alias="Idempotency-Key")  # type: ignore[type-arg]


class MessageIn(BaseModel):
    """A message as Anthropic's API, OpenAI's Chat Completions or Responses API, or LangChain gives it."""

    # `read_messages` judges the other fields.
    model_config = ConfigDict(extra="allow")

    role: str | None = Field(None, description=f"One of: {', '.join(capture.ROLES)}. A `type` may imply it.")
    content: str | list[dict[str, Any] | str] | None = Field(None, description="Text, or a list of parts.")
    id: str | int | None = Field(
        None, description="Sending an id again within its conversation changes nothing."
    )
    name: str | None = None
    at: datetime | None = None

    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, sent: object) -> object:
        message = without_langchain_envelope(sent)
        if isinstance(message, dict) and isinstance(parts := message.get("content"), list):
            check_count(parts, "messages.content")
        return message


class CaptureIn(Body):
    space: str
    lane: str
    conversation: str
    metadata: dict[str, Any] | None = None
    messages: list[MessageIn] = Field(fail_fast=True)


class UnreadOut(Reply):
    field: str
    cause: str = Field(description="attachment, unknown_type, unknown_field or other_choice.")
    type: str


class CaptureOut(Reply):
    accepted: int
    repeated: int
    unread: list[UnreadOut] = Field([], description="What no memory can come from. Absent if all was read.")


class RememberIn(Body):
    space: str
    lane: str
    text: str
    category: str | None = None
    metadata: dict[str, Any] | None = None
    at: datetime | None = None
    expires_at: datetime | None = None
    pinned: bool = False
    slot: str | None = None
    replaces: int | None = None
    wait: bool = True


class RememberOut(Reply):
    outcome: str = Field(description="stored, duplicate or revised; or deferred or refused, with a cause.")
    id: int | None
    cause: str | None


class FlushIn(Body):
    space: str
    wait: bool = False
    timeout: float = Field(60, ge=0, le=3600)


class FlushOut(Reply):
    pending: int = Field(description="Work that can be done now.")
    deferred: int = Field(description="Work that waits for a cause.")


@router.post("capture", response=CaptureOut, exclude_defaults=True, summary="Commit messages to the inbox")
def capture_messages(request: HttpRequest, body: CaptureIn, key: str | None = IDEMPOTENCY_KEY) -> CaptureOut:
    space = access.allowed_name(grant_of(request), body.space, write=True)
    messages, unread = [], []
    for index, sent in enumerate(body.messages):
        for read in read_messages(sent.model_dump(exclude_unset=True), f"messages.{index}"):
            messages.append(capture.Incoming(read.role, read.content, read.id, read.name, sent.at))
            unread += read.unread
        check_count(messages, "messages")  # A whole reply can hold many.
    with tracing.memory_span("create_memory", body.lane) as span:
        span.set_attribute("gen_ai.memory.record.count", len(messages))
        captured = capture.capture(
            space, body.conversation, messages, lane=body.lane, metadata=body.metadata, key=key
        )
    return CaptureOut(accepted=captured.accepted, repeated=captured.repeated, unread=_reported(unread))


def _reported(unread: list[Unread]) -> list[UnreadOut]:
    # Whoever sends a picture knows that it is one. The rest is news, and older clients drop the reply.
    unexpected = [each for each in unread if each.cause != "attachment"]
    if unexpected:
        log.warning("Parts of a capture cannot be read (%d). Its reply lists them.", len(unexpected))
    listed = [*unexpected, *(each for each in unread if each.cause == "attachment")][:UNREAD_LISTED]
    return [
        UnreadOut(
            field=clean(each.field)[:LABEL_LENGTH], cause=each.cause, type=clean(each.type)[:LABEL_LENGTH]
        )
        for each in listed
    ]


@router.post("remember", response=RememberOut, summary="Store a note")
def remember_note(
    request: HttpRequest, body: RememberIn, key: str | None = IDEMPOTENCY_KEY
) -> remember.Remembered:
    space = access.allowed_name(grant_of(request), body.space, write=True)
    draft = Draft(**body.model_dump(exclude={"space", "lane", "wait"}, exclude_none=True))
    with tracing.memory_span("upsert_memory", body.lane) as span:
        remembered = remember.remember(space, draft, lane=body.lane, wait=body.wait, key=key)
        span.set_attribute("holdfast.outcome", str(remembered.outcome))
        return remembered


@router.post("flush", response=FlushOut, summary="Do the work that a space is owed")
def flush_space(request: HttpRequest, body: FlushIn) -> flush.Left | WaitingResponse:
    space = access.allowed_name(grant_of(request), body.space, write=True)
    if body.wait and isinstance(request, ASGIRequest):
        return WaitingResponse(flush.flush_in_steps(space, body.timeout, flush.PATIENCE_SECONDS))
    return flush.flush(space, wait=body.wait, timeout=body.timeout)
