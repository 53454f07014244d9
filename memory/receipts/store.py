"""Writes receipts. They hold ids and spans, never a memory's text."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from memory import hot_queries
from memory.db import receipts_alias, writing
from memory.models import Feedback, FeedbackVerdict, MemoryUse, TrialReceipt, TurnReceipt
from memory.receipts.lanes import rollup
from memory.receipts.outcomes import Outcome


def save_trial(columns: dict[str, Any]) -> int:
    with writing(receipts_alias()):
        return TrialReceipt.objects.create(**columns).id


def save_turn(columns: dict[str, Any], key: str, given: Sequence[tuple[int, int]]) -> int:
    """`given` are the space and id of each memory in the block. Asking again under a `key` replaces the receipt."""
    columns = columns | {"turn_key": turn_key(columns["space"], columns["lane"], key)}
    with writing(receipts_alias()):
        receipt_id = hot_queries.insert_receipt(columns)
        if receipt_id is None:
            earlier = TurnReceipt.objects.get(turn_key=columns["turn_key"])
            if earlier.outcome == Outcome.UNREACHABLE:
                return earlier.id  # The client has given up on this turn: nobody reads this block.
            receipt_id = earlier.id
            _rewrite(receipt_id, **columns)
        if given:
            hot_queries.insert_uses(receipt_id, given)
        return receipt_id


def report_unreachable(*, space: str, lane: str, conversation: str, at: datetime, key: str) -> int:
    """A turn that got no memory as its client had no reply. If the server did answer, it was too late."""
    nothing = {"outcome": Outcome.UNREACHABLE.value, "memory_chars": 0, "memory_count": 0, "pinned_chars": 0}
    with writing(receipts_alias()):
        columns = {"space": space, "lane": lane, "conversation": conversation, "created_at": at, **nothing}
        turn, made = _turn(turn_key(space, lane, key), columns)
        if not made and turn.outcome != Outcome.UNREACHABLE:
            _rewrite(turn.id, detail=None, derived=None, query="", **nothing)
        return turn.id


def forget_attempt(space: str, lane: str, key: str) -> None:
    """A turn that asks again never got the first block, so that block must not count as given."""
    for receipt_id in hot_queries.receipts_of_turn(turn_key(space, lane, key) or ""):
        with writing(receipts_alias()):
            MemoryUse.objects.filter(receipt_id=receipt_id).delete()


def turn_key(space: str, lane: str, key: str) -> str | None:
    return (
        hashlib.sha256(f"{space}\0{lane}\0{key}".encode(errors="replace")).hexdigest()[:32] if key else None
    )


def listed(space: str) -> str:
    """A space's name as the `also` column holds it."""
    return f"\n{space}\n"


def _turn(key: str | None, columns: dict[str, Any]) -> tuple[TurnReceipt, bool]:
    if key is None:
        return TurnReceipt.objects.create(**columns), True
    return TurnReceipt.objects.get_or_create(turn_key=key, defaults=columns)


def _rewrite(receipt_id: int, **columns: Any) -> None:
    rollup.take_out(TurnReceipt.objects.filter(id=receipt_id))
    TurnReceipt.objects.filter(id=receipt_id).update(**columns, reply_ids=None, used_count=None)
    # What was said of the earlier block does not hold for this one, but a wrong memory stays wrong.
    Feedback.objects.filter(receipt_id=receipt_id).exclude(verdict=FeedbackVerdict.WRONG).delete()
    MemoryUse.objects.filter(receipt_id=receipt_id).delete()
