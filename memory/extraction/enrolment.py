"""Brings captured messages into the ledger, as live or as history. Capture itself never touches it."""

from datetime import timedelta
from itertools import groupby

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length
from django.utils import timezone
from more_itertools import sliced

from memory.db import writing
from memory.llm.setup import lock_setup, named_model
from memory.models import Conversation, LedgerEntry, Message, ModelSetup, Space
from memory.predicates.limits import SPOKEN_ROLES

BATCH = 20
# Captures commit out of order, so a sweep looks well behind the last complete one.
LOOK_BACK = timedelta(hours=1)


def unenrolled() -> QuerySet[Conversation]:
    up_to_date = LedgerEntry.objects.filter(conversation=OuterRef("id"), end=OuterRef("message_count"))
    return Conversation.objects.filter(
        ~Exists(up_to_date), message_count__gt=0, erased=False, space__erased=False
    )


def sweep() -> bool:
    """Enrols a batch of conversations. True if more are waiting."""
    now = timezone.now()
    complete_at = ModelSetup.objects.values_list("enrolled_at", flat=True).first()
    recent = unenrolled()
    if complete_at:
        recent = recent.filter(captured_at__gte=min(complete_at, now) - LOOK_BACK)
    if _enrol_batch(recent, live=bool(named_model())):
        return True
    if complete_at is None or abs(now - complete_at) > LOOK_BACK:
        with writing():
            ModelSetup.objects.filter(id=lock_setup().id).update(enrolled_at=now)
    return False


def enrol_all(space: Space | None, *, live: bool) -> None:
    conversations = unenrolled().filter(space=space) if space else unenrolled()
    for ids in sliced(sorted(conversations.values_list("id", flat=True)), BATCH):
        _enrol_batch(Conversation.objects.filter(id__in=ids), live=live)


def _enrol_batch(conversations: QuerySet[Conversation], *, live: bool) -> bool:
    ids = list(conversations.values_list("id", flat=True)[:BATCH])
    if ids:
        with writing():
            lock_setup()
            for conversation in Conversation.objects.filter(id__in=ids, erased=False).order_by("id"):
                _enrol(conversation, live)
    return len(ids) == BATCH


def _enrol(conversation: Conversation, live: bool) -> None:
    """Imports are history, and so is whatever arrives while no model is named."""
    entry = LedgerEntry.objects.select_for_update().filter(conversation=conversation).order_by("start").last()
    start = entry.end if entry else 0
    arrived = (
        Message.objects.filter(conversation=conversation, position__gte=start)
        .order_by("position")
        .values("position", "bulk", "role", "at", length=Length("text"))
    )
    for history, run in groupby(arrived, key=lambda message: message["bulk"] or not live):
        messages = list(run)
        # What the operator asked for was the history of that day: a later import needs a new request.
        if entry is None or entry.history != history or (history and entry.wanted):
            entry = LedgerEntry(
                space_id=conversation.space_id,
                conversation=conversation,
                history=history,
                wanted=not history,
                start=start,
                position=start,
            )
        elif entry.position == entry.end:
            entry.owed_since = timezone.now()
        entry.end = start = messages[-1]["position"] + 1
        entry.characters += sum(m["length"] for m in messages if m["role"] in SPOKEN_ROLES)
        entry.last_said_at = messages[-1]["at"]
        entry.save()
