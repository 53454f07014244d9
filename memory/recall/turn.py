"""One whole recall: search, pack, and the receipt of both."""

import time
from dataclasses import replace

from django.utils import timezone

from memory.recall import record
from memory.recall.ask import Ask
from memory.recall.pack import pack
from memory.recall.profiles import Profile, require_profile
from memory.recall.results import Found, Outcome, Packed, Recalled
from memory.recall.scope import entries_pending
from memory.recall.search import as_recorded, search


def recall(profile: Profile, ask: Ask, *, lane: str, trial: bool = False, key: str = "") -> Recalled:
    """A `trial` leaves lane figures, use counts and what a conversation was given alone.

    `key` is the client's name for this turn: asking again under it replaces the receipt.
    """
    require_profile(profile)
    started, at = time.monotonic(), ask.now or timezone.now()
    if key and not trial:
        record.forget_attempt(ask.space, lane, key)
    try:
        # Counted first: what is promoted meanwhile is then pending or found, and never neither.
        pending = entries_pending(ask.spaces)
        found = search(profile, ask)
        searched = time.monotonic()
        packed = pack(profile, found)
    except Exception as error:
        # A lane that only fails must show in its figures. The fault goes on to the caller; its
        # message stays out of the receipt, as it may quote a memory.
        failed = Found(as_recorded(ask), timings={"search": 1000 * (time.monotonic() - started)})
        nothing = Packed("", Outcome.ERROR)
        record.write(
            profile, failed, nothing, lane=lane, at=at, trial=trial, key=key, error=type(error).__name__
        )
        raise
    found = replace(found, timings={**found.timings, "pack": 1000 * (time.monotonic() - searched)})
    receipt_id = record.write(profile, found, packed, lane=lane, at=at, trial=trial, key=key)
    return Recalled(found, packed, receipt_id, at, pending)
