"""Imported messages, on their way to capture, and their conversations' titles."""

from datetime import datetime

from memory import spaces
from memory.errors import CallerError
from memory.exchange.items import (
    ERASED_EARLIER,
    REPEATED,
    WRITER,
    ImportOutcome,
    ImportResult,
    MessageItem,
    TitleItem,
    invalid,
)
from memory.exchange.journal import Journal
from memory.formats.blocks import text_of
from memory.intake import fence, titles
from memory.intake.capture import Incoming, capture
from memory.intake.writer import open_writer
from memory.models import Conversation, Message, StepKind
from memory.predicates.admission import CUT_MARK, is_neutral_opener
from memory.predicates.redaction import clean

_NEUTRAL_OPENER = ImportResult(ImportOutcome.SKIPPED, "placeholders for a missing prompt")


def take(space: str, items: list[MessageItem], dry_run: bool, journal: Journal) -> list[ImportResult]:
    """The items are of one conversation."""
    seen = _already_there(space, items)
    makes_quotes = spaces.settings_of(space).quotes
    results, new = [], []
    for item in items:
        text = text_of(item.content)
        if item.id in seen or is_neutral_opener(item.role, text):
            results.append(seen.get(item.id, _NEUTRAL_OPENER))
            continue
        seen[item.id] = REPEATED
        new.append(Incoming(item.role, item.content, item.id, item.name, item.at))
        results.append(ImportResult(ImportOutcome.ADDED, size=len(text.encode()) if makes_quotes else 0))
    if dry_run or not new:
        return results
    stored: set[str | None] = set()

    def note_down(messages: list[Message]) -> None:
        journal.record(messages[0].conversation.space_id, StepKind.MESSAGE, (each.id for each in messages))
        stored.update(each.external_id for each in messages)

    try:
        place = items[0]
        capture(
            space, place.conversation, new, lane=place.lane, writer=WRITER, bulk=True, on_stored=note_down
        )
    except fence.SpaceErased:
        raise
    except fence.ErasedMeanwhile:
        return [ERASED_EARLIER] * len(items)
    except CallerError as error:
        if len(items) == 1:
            return [invalid(error)]
        return [result for item in items for result in take(space, [item], dry_run, journal)]
    # A hook may have captured the same message a moment ago.
    return [
        REPEATED if result.outcome is ImportOutcome.ADDED and item.id not in stored else result
        for item, result in zip(items, results, strict=True)
    ]


def take_title(space: str, item: TitleItem, dry_run: bool, journal: Journal) -> ImportResult:
    untitled = Conversation.objects.filter(space__name=space, name=item.conversation, title=None).first()
    if dry_run or untitled is None:
        return REPEATED
    with open_writer(untitled.space_id) as writer:
        if not titles.give_title(writer.space, item.conversation, item.title):
            return ERASED_EARLIER
        journal.record(untitled.space_id, StepKind.TITLE, [untitled.id])
    return ImportResult(ImportOutcome.ADDED)


def _already_there(space: str, items: list[MessageItem]) -> dict[str | None, ImportResult]:
    by_id: dict[str | None, MessageItem] = {item.id: item for item in items}
    own = Message.objects.filter(conversation__space__name=space, conversation__name=items[0].conversation)
    seen = dict(own.filter(external_id__in=by_id).values_list("external_id", "erased"))
    # A fork begins with copies of another conversation's messages. An id alone could be a coincidence.
    unseen = [item.id for item in items if item.forks and item.id not in seen]
    elsewhere = Message.objects.filter(external_id__in=unseen)
    for found_in, message_id, at, text, erased in elsewhere.values_list(
        "conversation__space__name", "external_id", "at", "text", "erased"
    ):
        if found_in == space and (erased or _is_copy(by_id[message_id], at, text)):
            seen[message_id] = erased
    return {message_id: ERASED_EARLIER if erased else REPEATED for message_id, erased in seen.items()}


def _is_copy(item: MessageItem, at: datetime, stored: str) -> bool:
    """What is stored may be a part: a hook can catch half a reply, and an erasure cuts passages out."""
    text = clean(text_of(item.content))
    return text == stored or (at == item.at and (stored in text or CUT_MARK in stored))
