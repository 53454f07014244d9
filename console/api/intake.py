"""The routes that write: capture, remember and flush."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Header, Router
from pydantic import Field

from console.api.base import Body, Reply, grant_of
from memory import access, flush
from memory.intake import capture, remember
from memory.intake.drafts import Draft

router = Router(tags=["intake"])

IDEMPOTENCY_KEY: Any = Header(None, alias="Idempotency-Key")  # type: ignore[type-arg]


class MessageIn(Body):
    role: str = Field(description=f"One of: {', '.join(capture.ROLES)}.")
    content: str | list[dict[str, Any]] = Field(description="Text, or Anthropic content blocks.")
    id: str | int | None = Field(
        None, description="Sending an id again within its conversation changes nothing."
    )
    name: str | None = None
    at: datetime | None = None


class CaptureIn(Body):
    space: str
    lane: str
    conversation: str
    metadata: dict[str, Any] | None = None
    messages: list[MessageIn]


class CaptureOut(Reply):
    accepted: int
    repeated: int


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


@router.post("capture", response=CaptureOut, summary="Commit messages to the inbox")
def capture_messages(
    request: HttpRequest, body: CaptureIn, key: str | None = IDEMPOTENCY_KEY
) -> capture.Captured:
    space = access.allowed_name(grant_of(request), body.space, write=True)
    messages = [
        capture.Incoming(
            sent.role, sent.content, None if sent.id is None else str(sent.id), sent.name or "", sent.at
        )
        for sent in body.messages
    ]
    return capture.capture(
        space, body.conversation, messages, lane=body.lane, metadata=body.metadata, key=key
    )


@router.post("remember", response=RememberOut, summary="Store a note")
def remember_note(
    request: HttpRequest, body: RememberIn, key: str | None = IDEMPOTENCY_KEY
) -> remember.Remembered:
    space = access.allowed_name(grant_of(request), body.space, write=True)
    draft = Draft(**body.model_dump(exclude={"space", "lane", "wait"}, exclude_none=True))
    return remember.remember(space, draft, lane=body.lane, wait=body.wait, key=key)


@router.post("flush", response=FlushOut, summary="Do the work that a space is owed")
def flush_space(request: HttpRequest, body: FlushIn) -> flush.Left:
    space = access.allowed_name(grant_of(request), body.space, write=True)
    return flush.flush(space, wait=body.wait, timeout=body.timeout)
