"""What callers say of a turn's memory. It overrules the estimate of use, and never changes a rank."""

from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.errors import Conflict, Invalid, NotFound
from memory.models import Feedback, FeedbackVerdict, Memory, MemoryUse, State, TurnReceipt
from memory.predicates.limits import REASON_LENGTH
from memory.predicates.redaction import clean

WHOLE_BLOCK = 0
_MEANS_USED: dict[str, bool] = {FeedbackVerdict.HELPED: True, FeedbackVerdict.IRRELEVANT: False}


def give(receipt_id: int, verdict: str, memory: Memory | None = None, note: str = "") -> Feedback:
    """On one memory, or on the whole block. It takes the place of an earlier verdict on the same."""
    if verdict not in FeedbackVerdict.values:
        raise Invalid("verdict", f"must be one of {', '.join(FeedbackVerdict.values)}")
    if len(note) > REASON_LENGTH:
        raise Invalid("note", f"must be at most {REASON_LENGTH:,} characters")
    note = clean(note).strip()
    with writing(receipts_alias()):
        turn = TurnReceipt.objects.select_for_update().filter(id=receipt_id).first()
        if turn is None:
            raise NotFound(f"There is no receipt {receipt_id}.")
        given = dict(MemoryUse.objects.filter(receipt_id=turn.id).values_list("memory_id", "space_id"))
        _check(turn, verdict, memory, given)
        memory_id, space_id = (memory.id, memory.space_id) if memory else (WHOLE_BLOCK, 0)
        if not memory and verdict == FeedbackVerdict.WRONG and len(given) == 1:
            [(memory_id, space_id)] = given.items()
        # A block can have helped and still have lacked something.
        earlier = Feedback.objects.filter(receipt_id=turn.id, memory_id=memory_id)
        missing = {"verdict": FeedbackVerdict.MISSING}
        (
            earlier.filter(**missing) if verdict == FeedbackVerdict.MISSING else earlier.exclude(**missing)
        ).delete()
        said = Feedback.objects.create(
            receipt_id=turn.id,
            space_id=space_id,
            memory_id=memory_id,
            verdict=verdict,
            note=note,
            created_at=timezone.now(),
        )
        recount(turn.id)
    return said


def feedback_on(receipt_id: int) -> list[Feedback]:
    return list(Feedback.objects.filter(receipt_id=receipt_id).order_by("id"))


def recount(receipt_id: int) -> None:
    """Lay a turn's feedback over its estimate, inside the transaction that changed either."""
    said = Feedback.objects.filter(receipt_id=receipt_id, verdict__in=_MEANS_USED)
    stated = {key: _MEANS_USED[verdict] for key, verdict in said.values_list("memory_id", "verdict")}
    whole = stated.get(WHOLE_BLOCK)
    uses = list(MemoryUse.objects.filter(receipt_id=receipt_id))
    for use in uses:
        # That a block helped does not say which of several memories did.
        by_block = whole if whole is False or (whole and len(uses) == 1) else use.estimated
        use.used = stated.get(use.memory_id, by_block)
    MemoryUse.objects.bulk_update(uses, ["used"])
    count = max(sum(bool(use.used) for use in uses), int(bool(whole)))
    is_known = count or all(use.used is not None for use in uses)
    # A turn that got no memory, or only pins, counts in the empty rate and not here.
    fed = TurnReceipt.objects.filter(id=receipt_id, memory_chars__gt=0)
    if uses:
        fed.update(used_count=count if is_known else None)
    elif whole is not None:  # Its detail is gone, and with it which memories it used.
        (fed.exclude(used_count__gt=0) if whole else fed).update(used_count=count)


def _check(turn: TurnReceipt, verdict: str, memory: Memory | None, given: dict[int, int]) -> None:
    if memory is None:
        if verdict != FeedbackVerdict.MISSING and not (turn.memory_chars or turn.pinned_chars):
            raise Invalid("verdict", "this turn got no memory, so only `missing` can be said of it")
        return
    if memory.state == State.ERASED:
        raise Invalid("memory", "has been erased")
    if memory.space.name not in (turn.space, *turn.also.split("\n")):
        raise Invalid("memory", "is in a space that this turn did not ask")
    if verdict == FeedbackVerdict.MISSING:
        if memory.id in given:
            raise Invalid("memory", "was in this turn's block, so it was not missing")
    elif turn.detail is None:
        if verdict != FeedbackVerdict.WRONG:
            raise Conflict("This receipt no longer knows its memories. Give feedback on the whole block.")
    elif memory.id not in given:
        raise Invalid("memory", "was not in this turn's block. If it should have been, say `missing`")
