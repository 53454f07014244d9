"""Which real turns got a memory, and how often each memory was given."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import Count, Exists, OuterRef, Q

from memory.access import OPERATOR, Grant
from memory.models import Memory, MemoryUse, PastUses, TurnReceipt
from memory.predicates.scope import under


def turns_that_used(memory: Memory, grant: Grant = OPERATOR, limit: int = 20) -> list[TurnReceipt]:
    """Newest first, among the turns that still have their detail. A turn may be another space's, by `also`."""
    covered = TurnReceipt.objects.filter(under(grant.prefix, "space"), id=OuterRef("receipt_id"))
    uses = MemoryUse.objects.filter(Exists(covered), space_id=memory.space_id, memory_id=memory.id)
    latest = uses.order_by("-receipt_id").values_list("receipt_id", flat=True)[:limit]
    turns = TurnReceipt.objects.filter(id__in=list(latest))
    return list(turns.defer("detail", "derived").order_by("-created_at", "-id"))


def use_counts(space_id: int, memory_ids: Iterable[int] | None = None) -> dict[int, int]:
    """Over all time. A memory that was never given is left out."""
    only = {} if memory_ids is None else {"memory_id__in": list(memory_ids)}
    recent = (
        MemoryUse.objects.filter(space_id=space_id, **only)
        .values_list("memory_id")
        .annotate(turns=Count("*"))
    )
    counts = Counter(dict(recent))
    past = PastUses.objects.filter(space_id=space_id, count__gt=0, **only)
    counts.update(dict(past.values_list("memory_id", "count")))
    return dict(counts)


def judged_counts(space_id: int) -> dict[int, tuple[int, int]]:
    """For each memory, over all time: of how many turns it is known whether they used it, and how many did."""
    past = PastUses.objects.filter(space_id=space_id, judged__gt=0).values_list("memory_id", "judged", "used")
    counts = {memory_id: (judged, used) for memory_id, judged, used in past}
    recent = MemoryUse.objects.filter(space_id=space_id, used__isnull=False).values_list("memory_id")
    for memory_id, judged, used in recent.annotate(turns=Count("*"), uses=Count("id", filter=Q(used=True))):
        earlier = counts.get(memory_id, (0, 0))
        counts[memory_id] = (earlier[0] + judged, earlier[1] + used)
    return counts
