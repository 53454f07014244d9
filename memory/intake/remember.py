"""How notes and facts enter the inbox."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.utils import timezone

from memory.db import STORE_FAULTS, writing
from memory.errors import Invalid
from memory.intake import fence, inbox
from memory.intake.drafts import Draft
from memory.intake.inbox import once
from memory.intake.promotion import promote
from memory.intake.writer import lock_space
from memory.jobs import wake
from memory.models import InboxEntry, Memory, Space, State
from memory.predicates import validation

log = logging.getLogger(__name__)

QUEUED = "queued"
WAIT_SECONDS = 30


@dataclass(frozen=True)
class Remembered:
    """`outcome` is stored, duplicate or revised, or else deferred or refused with a `cause`."""

    outcome: str
    id: int | None = None
    cause: str | None = None


def submit(
    space: str, drafts: Sequence[Draft], *, lane: str, writer: str, bulk: bool = False
) -> list[InboxEntry]:
    """Put drafts into the inbox, also as part of the caller's transaction.

    Returns the new entries: a draft whose `origin` the space has seen before makes none.
    """
    lane, checked = validation.checked_lane(lane), [draft.checked() for draft in drafts]
    if not checked:
        return []
    with writing():
        locked = lock_space(space)
        checked = fence.screen_drafts(locked.name, checked, bulk=bulk)
        origins = [draft.origin for draft in checked if draft.origin]
        seen = set(
            InboxEntry.objects.filter(space=locked, origin__in=origins).values_list("origin", flat=True)
        )
        entries = []
        for draft in checked:
            if not draft.origin or draft.origin not in seen:
                entries.append(_entry(locked, draft, lane, writer, bulk))
                seen.add(draft.origin)
        wake("flush")
        return InboxEntry.objects.bulk_create(entries)


def remember(
    space: str,
    draft: Draft,
    *,
    lane: str,
    writer: str = "remember",
    wait: bool = True,
    key: str | None = None,
) -> Remembered:
    """Commit one draft to the inbox and then, with `wait`, promote it."""
    lane, draft = validation.checked_lane(lane), draft.checked()
    mine: list[InboxEntry] = []

    def write() -> int:
        _check_replaces(locked, draft)
        entry = _entry(locked, draft, lane, writer, bulk=False)
        if wait:
            mine.append(inbox.leased(entry))
        else:
            wake("flush")
        entry.save()
        return entry.id

    with writing():
        locked = lock_space(space)
        entry_id = once(locked, key, [lane, draft.to_json()], write)
    try:
        if mine:
            promote(locked, mine)
        return _result(locked, entry_id, WAIT_SECONDS if wait else 0)
    except STORE_FAULTS:
        # The entry is committed, so an error would tell the caller to send what is already there.
        log.exception("a note is in the inbox, but could not be promoted")
        return Remembered("deferred", cause=QUEUED)


def settle(space: Space, entry_id: int) -> Remembered:
    """Promote one submitted entry now, or wait for whoever is doing so."""
    return _result(space, entry_id, WAIT_SECONDS)


def _entry(space: Space, draft: Draft, lane: str, writer: str, bulk: bool) -> InboxEntry:
    return InboxEntry(
        space=space,
        draft=replace(draft, at=draft.at or timezone.now(), origin=None).to_json(),
        origin=draft.origin or None,
        size=len(draft.text),
        writer=writer,
        lane=lane,
        bulk=bulk,
    )


def _check_replaces(space: Space, draft: Draft) -> None:
    replaceable = Memory.objects.filter(space=space).exclude(state=State.ERASED)
    if draft.replaces is not None and not replaceable.filter(id=draft.replaces).exists():
        raise Invalid("replaces", f"this space has no memory {draft.replaces}")


def _result(space: Space, entry_id: int, patience: float) -> Remembered:
    """A request that is sent again may find its entry unfinished, in other hands or in none."""
    deadline = time.monotonic() + patience
    while entry := InboxEntry.objects.filter(id=entry_id).first():
        if entry.done_at:
            return Remembered(entry.outcome, entry.memory_id, entry.cause or None)
        if entry.cause or time.monotonic() >= deadline:
            return Remembered("deferred", cause=entry.cause or QUEUED)
        if claimed := inbox.claim(space, only=entry_id):
            promote(space, claimed)
        else:
            time.sleep(0.05)
    return Remembered("refused", cause="erased")
