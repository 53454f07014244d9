"""For a caller that waits on inbox entries: it promotes them itself, beside any workers."""

import time

from django.db.models import Max, QuerySet

from memory.intake import inbox
from memory.intake.promotion import promote
from memory.models.inbox import InboxEntry
from memory.models.spaces import Space

POLL_SECONDS = 0.05


def drain(space: Space, owed: QuerySet[InboxEntry], seconds: float) -> None:
    """Return once what `owed` holds now is promoted or deferred, or when the time is up."""
    deadline = time.monotonic() + seconds
    last = owed.aggregate(last=Max("id"))["last"] or 0
    while time.monotonic() < deadline and (current := Space.objects.filter(id=space.id).first()):
        if entries := inbox.claim(current, up_to=last):
            promote(current, entries)
        elif inbox.backlog(owed.filter(id__lte=last)).pending:
            time.sleep(POLL_SECONDS)
        else:
            return
