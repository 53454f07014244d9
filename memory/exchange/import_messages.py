"""Imported messages, on their way to capture."""

from datetime import datetime

from memory import spaces
from memory.errors import CallerError
from memory.exchange.items import WRITER, ImportOutcome, ImportResult, MessageItem, invalid
from memory.formats.blocks import text_of
from memory.intake.capture import Incoming, capture
from memory.models import Message
from memory.predicates.admission import CUT_MARK
from memory.predicates.redaction import clean


def take(space: str, items: list[MessageItem], dry_run: bool) -> list[ImportResult]:
    """The items are of one conversation."""
    seen = _already_there(space, items)
    makes_quotes = spaces.settings_of(space).quotes
    results, new = [], []
    for item in items:
        if item.id in seen:
            results.append(ImportResult(ImportOutcome.REPEATED))
            continue
        seen.add(item.id)
        new.append(Incoming(item.role, item.content, item.id, item.name, item.at))
        results.append(
            ImportResult(ImportOutcome.ADDED, size=len(text_of(item.content).encode()) if makes_quotes else 0)
        )
    try:
        if new and not dry_run:
            capture(space, items[0].conversation, new, lane=items[0].lane, writer=WRITER, bulk=True)
    except CallerError as error:
        if len(items) == 1:
            return [invalid(error)]
        return [result for item in items for result in take(space, [item], dry_run)]
    return results


def _already_there(space: str, items: list[MessageItem]) -> set[str | None]:
    by_id: dict[str | None, MessageItem] = {item.id: item for item in items}
    own = Message.objects.filter(conversation__space__name=space, conversation__name=items[0].conversation)
    seen = set(own.filter(external_id__in=by_id).values_list("external_id", flat=True))
    # A fork begins with copies of another conversation's messages. An id alone could be a coincidence.
    unseen = [item.id for item in items if item.forks and item.id not in seen]
    elsewhere = Message.objects.filter(external_id__in=unseen)
    for found_in, message_id, at, text, erased in elsewhere.values_list(
        "conversation__space__name", "external_id", "at", "text", "erased"
    ):
        if found_in == space and (erased or _is_copy(by_id[message_id], at, text)):
            seen.add(message_id)
    return seen


def _is_copy(item: MessageItem, at: datetime, stored: str) -> bool:
    """What is stored may be a part: a hook can catch half a reply, and an erasure cuts passages out."""
    text = clean(text_of(item.content))
    return text == stored or (at == item.at and (stored in text or CUT_MARK in stored))
