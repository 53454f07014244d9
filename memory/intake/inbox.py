"""The inbox's entries: taking a request only once, which entries wait, and who holds them."""

import hashlib
import json
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.utils import timezone

from memory import hot_queries, spaces
from memory.db import writing
from memory.errors import Conflict
from memory.models import InboxEntry, RequestKey, Space
from memory.predicates.ceiling import DAILY_CEILING
from memory.predicates.due import has_come
from memory.predicates.limits import PENDING_COUNTED

LEASE = timedelta(seconds=15)
# A batch takes about a second to embed, which is how long a live entry may wait behind an import.
BATCH_ENTRIES = 64
BATCH_CHARACTERS = 24_000
# Imported messages are embedded later, so this many times more of them take no longer.
IMPORTED_AT_ONCE = 6
# After this many claims that came to nothing, an entry goes alone, so that it cannot hold others back.
SUSPECT_AFTER = 2
ERROR = "error"
LONGEST_RETRY = timedelta(hours=1)


@dataclass(frozen=True)
class Backlog:
    pending: int
    deferred: int
    # When the oldest pending entry arrived.
    oldest: datetime | None


def owed() -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(done_at=None)


def backlog(entries: QuerySet[InboxEntry] | None = None) -> Backlog:
    """Of the given entries, such as `owed().filter(space=space)`, or of all that are owed."""
    due = _due(timezone.now())
    counts = (owed() if entries is None else entries).aggregate(
        total=Count("id"), pending=Count("id", filter=due), oldest=Min("created_at", filter=due)
    )
    return Backlog(counts["pending"], counts["total"] - counts["pending"], counts["oldest"])


def pending_count(space_names: Sequence[str]) -> int:
    """Entries that a recall cannot see yet."""
    return hot_queries.pending_entries(space_names, PENDING_COUNTED)


def spaces_with_work() -> list[int]:
    """Their ids. Those with live entries first, and among them the one that has waited longest."""
    now = timezone.now()
    heads = owed().filter(_due(now), _free(now)).values_list("space_id", "bulk").annotate(first=Min("id"))
    return list(dict.fromkeys(space_id for space_id, _, _ in heads.order_by("bulk", "first")))


def last_id() -> int:
    return int(InboxEntry.objects.aggregate(last=Max("id"))["last"] or 0)


def has_work(*, up_to: int) -> bool:
    now = timezone.now()
    return owed().filter(_due(now), _free(now), id__lte=up_to).exists()


def leased(entry: InboxEntry) -> InboxEntry:
    """A new entry that its writer will promote itself."""
    entry.lease, entry.leased_until, entry.attempts = uuid.uuid4().hex, timezone.now() + LEASE, 1
    return entry


def record_done(entry: InboxEntry) -> None:
    """An item that another installation imported, so that importing it here adds nothing."""
    entry.bulk, entry.created_at = True, entry.done_at or timezone.now()
    entry.save()


def forget_refused(entries: list[InboxEntry]) -> None:
    """Under the space's lock: let their origins be submitted again."""
    InboxEntry.objects.filter(id__in=[entry.id for entry in entries], outcome="refused").delete()


def claim(
    space: Space, *, only: int | None = None, up_to: int | None = None, bulk: bool = True
) -> list[InboxEntry]:
    """Take the next batch under a lease, live entries before bulk ones."""
    now, lease = timezone.now(), uuid.uuid4().hex
    free = owed().filter(_due(now), _free(now), space=space)
    if not bulk:
        free = free.filter(bulk=False)
    if only is not None:
        free = free.filter(id=only)
    if up_to is not None:
        free = free.filter(id__lte=up_to)
    columns = ("id", "bulk", "size", "attempts", "message_id")
    next_up = free.order_by("bulk", "id").values_list(*columns)[: BATCH_ENTRIES * IMPORTED_AT_ONCE]
    if not next_up.exists():  # Spares a caller that polls the write lock.
        return []
    with writing():
        ids = _batch(list(next_up.select_for_update(skip_locked=True)))
        taken = InboxEntry.objects.filter(id__in=ids)
        taken.update(lease=lease, leased_until=timezone.now() + LEASE, attempts=F("attempts") + 1)
    return list(taken.filter(lease=lease).select_related("message").order_by("id"))


def held(entries: list[InboxEntry]) -> QuerySet[InboxEntry]:
    """Those of one claim that nobody has taken over or finished."""
    return owed().filter(id__in=[entry.id for entry in entries], lease=entries[0].lease)


def renew(entries: list[InboxEntry]) -> None:
    with writing():
        held(entries).update(leased_until=timezone.now() + LEASE)


def give_back(entries: list[InboxEntry]) -> None:
    """After a fault. An entry that keeps failing alone waits, longer each time; it is never dropped."""
    attempts = entries[0].attempts
    with writing():
        if len(entries) == 1 and attempts > SUSPECT_AFTER:
            until = timezone.now() + min(timedelta(seconds=2 ** min(attempts, 20)), LONGEST_RETRY)
            held(entries).update(cause=ERROR, deferred_until=until)
        held(entries).update(lease="", leased_until=None)


def release(entries: list[InboxEntry]) -> None:
    """After a fault of the store, which does not count against the entries."""
    with writing():
        held(entries).update(lease="", leased_until=None, attempts=F("attempts") - 1)


def release_all() -> None:
    """For a server that knows itself to be the only one: what is leased was leased by its dead predecessor."""
    with writing():
        owed().exclude(lease="").update(lease="", leased_until=None)


def reconsider(space: Space | None = None) -> None:
    """Let entries go that wait for a ceiling which has since been raised, or for a day the clock has left."""
    waiting = owed().filter(deferred_until__gt=timezone.now(), cause=DAILY_CEILING)
    waiting = waiting.filter(space=space) if space else waiting
    groups = list(waiting.values_list("space__name", "deferred_under", "deferred_until").distinct())
    settings = spaces.settings_of_each(name for name, _, _ in groups) if groups else {}
    for name, ceiling, until in groups:
        assert ceiling is not None and until is not None
        if settings[name].daily_ceiling > ceiling or until > timezone.now() + timedelta(hours=26):
            with writing():
                group = waiting.filter(space__name=name, deferred_under=ceiling, deferred_until=until)
                group.update(deferred_until=None, cause="")


def _due(now: datetime) -> Q:
    retried = Q(cause=ERROR) & has_come("deferred_until", now, LONGEST_RETRY)
    return Q(deferred_until=None) | Q(deferred_until__lte=now) | retried


def _free(now: datetime) -> Q:
    return Q(leased_until=None) | has_come("leased_until", now, LEASE)


def is_quick_to_embed(entries: list[InboxEntry]) -> bool:
    """Not of an import, whose next batch is waiting."""
    return not entries[0].bulk and sum(entry.size for entry in entries) <= BATCH_CHARACTERS


def _batch(rows: list[tuple[int, bool, int, int, int | None]]) -> list[int]:
    ids: list[int] = []
    characters, times = 0, IMPORTED_AT_ONCE
    for entry_id, bulk, size, attempts, message_id in rows:
        characters += size
        times = times if bulk and message_id else 1
        is_full = len(ids) >= times * BATCH_ENTRIES or characters > times * BATCH_CHARACTERS
        suspect = attempts >= SUSPECT_AFTER
        if ids and (suspect or bulk != rows[0][1] or is_full):
            break
        ids.append(entry_id)
        if suspect:
            break
    return ids


def fingerprint(value: Any) -> str:
    return hashlib.blake2b(
        json.dumps(value, sort_keys=True, default=str).encode(), digest_size=16
    ).hexdigest()


def once(locked: Space, key: str | None, request: Any, write: Callable[[], Any]) -> Any:
    """Under the space's lock: the result of `write`, which must be JSON, from this time or the first."""
    if not key:
        return write()
    key, digest = fingerprint(key), fingerprint(request)
    if earlier := RequestKey.objects.filter(space=locked, key=key).first():
        if earlier.request_digest != digest:
            raise Conflict("Idempotency-Key: it was used before, for a different request.")
        return earlier.result
    return RequestKey.objects.create(space=locked, key=key, request_digest=digest, result=write()).result
