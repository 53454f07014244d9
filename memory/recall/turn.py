"""One whole recall: search, pack, and the receipt of both."""

import time
from dataclasses import replace

from django.utils import timezone

from memory import tracing
from memory.intake import inbox
from memory.recall import receipts
from memory.recall.packing.pack import pack
from memory.recall.profiles import Profile, require_profile
from memory.recall.request import RecallRequest
from memory.recall.results import Packed, Recalled, SearchResult
from memory.recall.search import as_recorded, search
from memory.receipts import store
from memory.receipts.outcomes import Outcome


def recall(
    profile: Profile, request: RecallRequest, *, lane: str, trial: bool = False, key: str = ""
) -> Recalled:
    """A `trial` leaves lane figures, use counts and what a conversation was given alone.

    `key` is the client's name for this turn: asking again under it replaces the receipt.
    """
    require_profile(profile)
    with tracing.memory_span("search_memory", lane) as span:
        recalled = _recall(profile, request, lane, trial, key)
        span.set_attributes(
            {
                "gen_ai.memory.record.count": len(recalled.packed.lines),
                "holdfast.profile": profile.name,
                "holdfast.outcome": recalled.packed.outcome.value,
                "holdfast.block.characters": len(recalled.block),
                "holdfast.receipt.id": recalled.receipt_id,
                **{f"holdfast.{stage}.ms": ms for stage, ms in recalled.found.timings.items()},
            }
        )
        return recalled


def _recall(profile: Profile, request: RecallRequest, lane: str, trial: bool, key: str) -> Recalled:
    started, at = time.monotonic(), request.now or timezone.now()
    if key and not trial:
        store.forget_attempt(request.space, lane, key)
    try:
        # Counted first: what is promoted meanwhile is then pending or found, and never neither.
        pending = inbox.pending_count(request.spaces)
        found = search(profile, request)
        searched = time.monotonic()
        packed = pack(profile, found)
    except Exception as error:
        # A lane that only fails must show in its figures. The fault goes on to the caller; its
        # message stays out of the receipt, as it may quote a memory.
        failed = SearchResult(as_recorded(request), timings={"search": 1000 * (time.monotonic() - started)})
        nothing = Packed("", Outcome.ERROR)
        receipts.write(
            profile, failed, nothing, lane=lane, at=at, trial=trial, key=key, error=type(error).__name__
        )
        raise
    found = replace(found, timings={**found.timings, "pack": 1000 * (time.monotonic() - searched)})
    receipt_id = receipts.write(profile, found, packed, lane=lane, at=at, trial=trial, key=key)
    return Recalled(found, packed, receipt_id, at, pending)
