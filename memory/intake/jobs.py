"""Intake's scheduled work."""

import time
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from memory import spaces
from memory.db import writing
from memory.intake import erasure, fence, inbox
from memory.intake.promotion import promote
from memory.models import InboxEntry, Message, Refusal, RequestKey, Space, SpaceErasure, SpaceSetting

ROUND_SECONDS = 1.0
KEYS_KEPT = timedelta(days=7)
REFUSALS_KEPT = timedelta(days=30)
ROWS_AT_ONCE = 500

_last_turn: dict[int, float] = {}


def flush_inboxes() -> bool:
    """One batch for each space in turn, so that a busy space cannot starve the others."""
    waiting = inbox.spaces_with_work()
    for gone in _last_turn.keys() - set(waiting):
        del _last_turn[gone]
    deadline = time.monotonic() + ROUND_SECONDS
    last = inbox.last_id() if waiting else 0
    for space_id in sorted(waiting, key=lambda space_id: _last_turn.get(space_id, 0)):
        _last_turn[space_id] = time.monotonic()
        if (space := Space.objects.filter(id=space_id).first()) and (entries := inbox.claim(space)):
            promote(space, entries)
        if time.monotonic() > deadline:
            break
    # What has come in since waits for the next tick, or an import would be promoted in many small batches.
    return bool(waiting) and inbox.has_work(up_to=last)


def reconsider_deferred() -> bool:
    inbox.reconsider()
    return False


def apply_retention() -> bool:
    now = timezone.now()
    return any(
        [
            _delete_some(RequestKey.objects.filter(created_at__lt=now - KEYS_KEPT)),
            _delete_some(InboxEntry.objects.filter(done_at__lt=now - KEYS_KEPT, origin=None)),
            _delete_some(Refusal.objects.filter(created_at__lt=now - REFUSALS_KEPT)),
            _delete_some(SpaceErasure.objects.filter(at__lt=now - fence.UNDER_WAY)),
            _expire_messages(),
        ]
    )


def _delete_some(rows: QuerySet[RequestKey | InboxEntry | Refusal | SpaceErasure]) -> bool:
    ids = list(rows.values_list("id", flat=True)[:ROWS_AT_ONCE])
    if ids:
        with writing():
            rows.filter(id__in=ids).delete()
    return len(ids) == ROWS_AT_ONCE


def _expire_messages() -> bool:
    if not SpaceSetting.objects.filter(message_days__gt=0).exists():
        return False
    by_name, more = {space.name: space for space in Space.objects.all()}, False
    for name, settings in spaces.settings_of_each(by_name).items():
        if settings.message_days:
            cutoff = timezone.now() - timedelta(days=settings.message_days)
            old = Message.objects.filter(
                conversation__space=by_name[name], recorded_at__lt=cutoff, erased=False
            )
            if ids := list(old.values_list("id", flat=True)[:ROWS_AT_ONCE]):
                erasure.expire_messages(by_name[name], ids)
                more = True
    return more
