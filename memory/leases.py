"""Named leases, for work that one worker at a time should do. A dead holder's lease runs out."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from memory.db import writing
from memory.models import Lease
from memory.predicates.due import has_come


@dataclass(frozen=True)
class HeldLease:
    name: str
    holder: str
    length: timedelta

    def renew(self) -> bool:
        """Extend the lease, or say that it was lost. Inside a transaction, it then holds until the commit."""
        with writing():
            mine = Lease.objects.filter(name=self.name, holder=self.holder)
            return bool(mine.update(until=timezone.now() + self.length))

    def release(self) -> None:
        with writing():
            Lease.objects.filter(name=self.name, holder=self.holder).delete()


def acquire(name: str, seconds: float) -> HeldLease | None:
    held = HeldLease(name, uuid.uuid4().hex, timedelta(seconds=seconds))
    with writing():
        now = timezone.now()
        Lease.objects.filter(has_come("until", now, held.length), name=name).delete()
        Lease.objects.bulk_create([Lease(name, held.holder, now + held.length)], ignore_conflicts=True)
        return held if Lease.objects.filter(name=name, holder=held.holder).exists() else None


@contextmanager
def lease(name: str, seconds: float) -> Iterator[HeldLease | None]:
    """Yields None while someone else holds it."""
    held = acquire(name, seconds)
    try:
        yield held
    finally:
        if held:
            held.release()


def release_all() -> None:
    """For a runner that knows itself to be the only one: what is held was held by its dead predecessor."""
    with writing():
        Lease.objects.all().delete()
