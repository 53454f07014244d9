"""Capture: messages into the inbox in one commit, with no embedding, dedup or model."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from memory import hot_queries, spaces
from memory.db import writing
from memory.errors import Invalid
from memory.intake import fence
from memory.intake.inbox import fingerprint, once
from memory.intake.resent import resent_rows
from memory.intake.writer import lock_space
from memory.jobs import wake
from memory.models import Conversation, InboxEntry, Message, Space
from memory.predicates import limits, validation
from memory.predicates.admission import is_neutral_opener
from memory.predicates.redaction import clean, clean_blocks

ROLES = (*limits.SPOKEN_ROLES, "system", "developer", "tool")


@dataclass(frozen=True)
class Incoming:
    role: str
    content: str | list[dict[str, Any]]
    id: str | None = None
    name: str = ""
    at: datetime | None = None


@dataclass(frozen=True)
class Captured:
    accepted: int
    repeated: int


def capture(
    space: str,
    conversation: str,
    messages: Sequence[Incoming],
    *,
    lane: str,
    metadata: Mapping[str, Any] | None = None,
    writer: str = "capture",
    bulk: bool = False,
    key: str | None = None,
    on_stored: Callable[[list[Message]], None] | None = None,
) -> Captured:
    """`on_stored` gets the new messages, if there are any, inside the transaction."""
    validation.check_count(messages, "messages")
    validation.checked_space_name(space)
    name = validation.checked_name(conversation, "conversation")
    shared = {
        "lane": validation.checked_lane(lane),
        "metadata": validation.checked_metadata(metadata),
        "bulk": bulk,
    }
    checked = (
        checked_message(message, f"messages.{index}", shared) for index, message in enumerate(messages)
    )
    rows = [row for row in checked if not is_neutral_opener(row.role, row.text)]
    if not rows:
        return Captured(0, len(messages))
    request = [name, shared, [(row.external_id, row.digest, row.at) for row in rows]]
    screened_for = fence.erased_so_far(space)
    fence.screen_messages(space, name, rows, screened_for)
    with writing():
        locked = lock_space(space)
        space = locked.name  # It may have been renamed or merged since.
        fence.check_conversation(locked, name)
        if (erased := fence.erased_so_far(space)) is not screened_for:
            fence.screen_messages(space, name, rows, erased)
        accepted = once(locked, key, request, lambda: _append(locked, name, rows, writer, on_stored))
    return Captured(accepted, len(messages) - accepted)


def checked_message(message: Incoming, field: str, shared: dict[str, Any]) -> Message:
    if message.role not in ROLES:
        raise Invalid(f"{field}.role", f"must be one of {', '.join(ROLES)}")
    if isinstance(message.content, str):
        validation.check_message_length(len(message.content), f"{field}.content")
        text, blocks = clean(message.content), None
    else:
        blocks = _checked_blocks(message.content, f"{field}.content")
        text = "\n\n".join(block["text"] for block in blocks if block["type"] == "text")
    # Again, since a mark can be longer than the secret that it hides.
    validation.check_message_length(len(text), f"{field}.content")
    name = validation.checked_name(message.name, f"{field}.name", required=False)
    # Clients resend history with a string turned into a block, thinking dropped or a cache marker moved.
    tools = [block.get("id") or block.get("tool_use_id") for block in blocks or ()]
    return Message(
        external_id=None if message.id is None else validation.checked_name(message.id, f"{field}.id"),
        role=message.role,
        name=name,
        text=text,
        blocks=blocks,
        digest=fingerprint([message.role, name, text.strip(), [tool for tool in tools if tool]]),
        at=message.at and validation.checked_time(message.at, f"{field}.at"),  # type: ignore[misc]
        **shared,
    )


def import_conversation(conversation: Conversation) -> None:
    """From an export, under the space's lock."""
    conversation.save()


def import_message(conversation: Conversation, message: Message, writer: str, *, owes_quotes: bool) -> None:
    """From an export, under the space's lock. Unless it `owes_quotes`, they come as rows of their own."""
    message.conversation, message.position = conversation, conversation.message_count
    message.save()
    conversation.message_count += 1
    conversation.last_at, conversation.captured_at = message.at, timezone.now()
    conversation.erased = conversation.erased and message.erased
    conversation.save(update_fields=["message_count", "last_at", "captured_at", "erased"])
    if owes_quotes:
        _owe_quotes(conversation.space_id, [message], writer)


def _owe_quotes(space_id: int, messages: list[Message], writer: str) -> None:
    InboxEntry.objects.bulk_create(
        InboxEntry(
            space_id=space_id,
            message=each,
            writer=writer,
            lane=each.lane,
            bulk=each.bulk,
            size=len(each.text),
        )
        for each in messages
    )
    wake("flush")


def _checked_blocks(blocks: list[dict[str, Any]], field: str) -> list[dict[str, Any]]:
    validation.check_nesting(blocks, field)
    for index, block in enumerate(blocks):
        if not isinstance(block, dict) or not isinstance(block.get("type"), str):
            raise Invalid(f"{field}.{index}", "a block needs a `type`")
        if block["type"] == "text" and not isinstance(block.get("text"), str):
            raise Invalid(f"{field}.{index}.text", "must be a string")
    validation.check_message_length(
        sum(len(block["text"]) for block in blocks if block["type"] == "text"), field
    )
    return clean_blocks(blocks)


def _append(
    space: Space,
    name: str,
    rows: list[Message],
    writer: str,
    on_stored: Callable[[list[Message]], None] | None,
) -> int:
    known = Conversation.objects.filter(space=space, name=name).first()
    conversation = known or Conversation.objects.create(space=space, name=name, lane=rows[0].lane)
    rows = _unseen(conversation, rows, is_new=not known)
    if not rows:
        return 0
    if not rows[0].bulk:
        spaces.count_captured(space, sum(map(_stored_size, rows)))
    now = timezone.now()
    for position, row in enumerate(rows, conversation.message_count):
        row.conversation, row.position, row.at, row.recorded_at = conversation, position, row.at or now, now
    Message.objects.bulk_create(rows)
    _owe_quotes(space.id, rows, writer)
    first_role = next((row.role for row in rows if row.role in limits.SPOKEN_ROLES), "")
    Conversation.objects.filter(id=conversation.id).update(
        opened_by=conversation.opened_by or first_role,
        message_count=conversation.message_count + len(rows),
        last_at=rows[-1].at,
        captured_at=now,
        live_at=conversation.live_at if rows[0].bulk else now,
        erased=conversation.erased and all(row.erased for row in rows),
    )
    if on_stored:
        on_stored(rows)
    return len(rows)


def _stored_size(message: Message) -> int:
    return len((json.dumps(message.blocks, ensure_ascii=False) if message.blocks else message.text).encode())


def _unseen(conversation: Conversation, rows: list[Message], is_new: bool) -> list[Message]:
    ids = [row.external_id for row in rows if row.external_id is not None]
    seen: set[str | None] = set()
    if not is_new:
        if ids:
            seen.update(hot_queries.stored_message_ids(conversation.id, ids))
        if len(ids) < len(rows):
            resent = resent_rows(conversation, rows)
            rows = [
                row for index, row in enumerate(rows) if index not in resent or row.external_id is not None
            ]
    unseen = []
    for row in rows:
        if row.external_id is None or row.external_id not in seen:
            unseen.append(row)
            seen.add(row.external_id)
    return unseen
