"""The memories that deserve a look: those marked wrong, and those often given and never used."""

from more_itertools import sliced

from memory.db import receipts_alias, writing
from memory.models import Memory, PastUses
from memory.models.receipts import Feedback, FeedbackVerdict
from memory.predicates.standing import shown_as
from memory.predicates.starvation import is_never_used
from memory.receipts.uses import judged_counts, use_counts

BATCH = 500


def marked_wrong(space_id: int) -> list[int]:
    """Memories in force with a `wrong` that nobody has settled, the latest first."""
    marks = Feedback.objects.filter(space_id=space_id, verdict=FeedbackVerdict.WRONG, settled=False)
    marked = list(dict.fromkeys(marks.order_by("-id").values_list("memory_id", flat=True)))
    in_force = _in_force(space_id, marked)
    return [memory_id for memory_id in marked if memory_id in in_force]


def latest_wrong(space_id: int, memory_ids: list[int]) -> dict[int, Feedback]:
    marks = Feedback.objects.filter(
        space_id=space_id, memory_id__in=memory_ids, verdict=FeedbackVerdict.WRONG
    )
    return {mark.memory_id: mark for mark in marks.order_by("id")}


def never_used(space_id: int) -> list[tuple[int, int]]:
    """Each memory's id and how often it was given, the most given first.

    Standing memories are left out: a reply follows a preference without repeating it.
    """
    kept = PastUses.objects.filter(space_id=space_id, settled=True)
    settled = set(kept.values_list("memory_id", flat=True))
    idle = [key for key, counts in judged_counts(space_id).items() if is_never_used(*counts)]
    in_force = _in_force(space_id, [key for key in idle if key not in settled])
    given = use_counts(space_id) if in_force else {}
    listed = [(key, given.get(key, 0)) for key, is_standing in in_force.items() if not is_standing]
    return sorted(listed, key=lambda pair: (-pair[1], pair[0]))


def settle(space_id: int, memory_id: int) -> None:
    """Take a memory off both lists. Only a new `wrong` brings it back."""
    own = {"space_id": space_id, "memory_id": memory_id}
    with writing(receipts_alias()):
        Feedback.objects.filter(**own, verdict=FeedbackVerdict.WRONG).update(settled=True)
        PastUses.objects.bulk_create(
            [PastUses(**own, count=0, settled=True)],
            update_conflicts=True,
            unique_fields=["memory_id"],
            update_fields=["settled"],
        )


def _in_force(space_id: int, memory_ids: list[int]) -> dict[int, bool]:
    """Those of the memories that are in force, and whether each is standing."""
    rows = Memory.objects.in_force().filter(space_id=space_id).values_list("id", "pinned", "standing")
    return {
        key: pinned or bool(shown_as(standing))
        for batch in sliced(memory_ids, BATCH)
        for key, pinned, standing in rows.filter(id__in=batch)
    }
