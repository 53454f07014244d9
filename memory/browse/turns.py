"""Receipts, as the console lists them."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.access import Grant
from memory.browse.memories import saying
from memory.models import Space, TrialReceipt, TurnReceipt
from memory.predicates.scope import under
from memory.predicates.validation import checked_time

EMPTY = "empty"
MOST_LANES = 100


@dataclass(frozen=True)
class TurnFilter:
    q: str = ""
    lane: str = ""
    space: str = ""
    conversation: str = ""
    outcome: str = ""
    days: int | None = None
    day: date | None = None
    since: datetime | None = None
    until: datetime | None = None
    trials: bool = False


def matching(grant: Grant, wanted: TurnFilter) -> QuerySet[TurnReceipt | TrialReceipt]:
    """Latest first. A turn is listed by its own space, as the lanes count it, whichever it also asked."""
    lookups = {
        "lane": wanted.lane,
        "conversation": wanted.conversation,
        "created_at__gte": wanted.since,
        "created_at__lte": wanted.until,
    }
    found = Q(**{lookup: value for lookup, value in lookups.items() if value})
    found &= under(grant.prefix, "space") & under(wanted.space, "space") & saying(wanted.q, "query")
    if wanted.outcome:
        found &= Q(memory_chars=0) if wanted.outcome == EMPTY else Q(outcome=wanted.outcome)
    if wanted.days:
        found &= Q(created_at__gte=timezone.now() - timedelta(days=wanted.days))
    if wanted.day:
        start = checked_time(datetime.combine(wanted.day, time()), "day")
        found &= Q(created_at__gte=start, created_at__lt=start + timedelta(days=1))
    receipts = TrialReceipt.objects.all() if wanted.trials else TurnReceipt.objects.all()
    return receipts.filter(found).defer("detail").order_by("-created_at")


def lane_names(grant: Grant) -> list[str]:
    """Hops along the index from one name to the next: DISTINCT would read every receipt."""
    names: list[str] = []
    ordered = TurnReceipt.objects.filter(under(grant.prefix, "space")).order_by("lane")
    lanes = ordered.values_list("lane", flat=True)
    while len(names) < MOST_LANES and (name := lanes.filter(lane__gt=names[-1] if names else "").first()):
        names.append(name)
    return names


def recent_queries(space: Space, limit: int = 5) -> list[str]:
    """Of real turns that got memory."""
    latest = TurnReceipt.objects.filter(space=space.name, memory_chars__gt=0).order_by("-created_at")
    return list(dict.fromkeys(latest.exclude(query="").values_list("query", flat=True)[: 10 * limit]))[:limit]
