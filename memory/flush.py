"""A flush that a caller asks for."""

import time
from dataclasses import dataclass

from memory.episodes.jobs import write_owed
from memory.exchange import dropbox
from memory.extraction import ledger
from memory.forgetting.requests import follow_requests
from memory.intake import inbox
from memory.intake.promotion import POLL_SECONDS, drain
from memory.jobs import wake
from memory.models import Purge, Space
from memory.purge import purge_owed


@dataclass(frozen=True)
class Left:
    # What can be done now, and what waits for a cause.
    pending: int
    deferred: int


def flush(name: str, *, wait: bool, timeout: float) -> Left:
    """With `wait`, work beside the workers until what was owed at the call is done, or the time is up."""
    deadline = time.monotonic() + timeout
    space = Space.objects.filter(name=name).first()
    left = Left(0, 0)
    if space:
        left = _flush_space(space, deadline if wait else 0)
    owed_purges = Purge.objects.filter(space_name=name)
    purges = Purge.objects.filter(id__in=list(owed_purges.values_list("id", flat=True)))
    while wait and purges.exists() and time.monotonic() < deadline:
        purge_owed()
        time.sleep(POLL_SECONDS)
    return Left(left.pending + owed_purges.count(), left.deferred)


def _flush_space(space: Space, deadline: float) -> Left:
    dropbox.take_in(space)
    inbox.reconsider(space)
    ticket = ledger.request_flush(space)
    wake("flush")
    wake("extract")
    owed = inbox.owed().filter(space=space)
    drain(space, owed, deadline - time.monotonic())
    while time.monotonic() < deadline and ledger.owed(space, ticket)[0]:
        time.sleep(POLL_SECONDS)
    drain(space, owed, deadline - time.monotonic())  # The facts that extraction has just submitted.
    if time.monotonic() < deadline:
        follow_requests(space, deadline - time.monotonic())
    write_owed(space, deadline)
    # In this order: extraction hands work to the inbox, never the other way.
    pending, deferred = ledger.owed(space)
    backlog = inbox.backlog(owed)
    return Left(pending + backlog.pending, deferred + backlog.deferred)
