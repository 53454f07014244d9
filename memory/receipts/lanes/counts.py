"""Exact counts for a window: whole hours from the roll-up, the rest from the receipts themselves."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import chain

from django.db.models import Count
from django.utils import timezone

from memory.db import consistent_read, receipts_alias
from memory.models import LaneHour, Message, TurnReceipt
from memory.predicates.scope import under
from memory.receipts.lanes.rollup import is_of_another_zone
from memory.receipts.lanes.tally import CountedTurn, Tally, hour_of, turns_of, with_first_contacts
from memory.receipts.outcomes import Outcome

ByDay = dict[date, Tally]


def by_lane_and_day(prefix: str, since: datetime) -> dict[str, ByDay]:
    zone = timezone.get_default_timezone()
    lanes: dict[str, ByDay] = defaultdict(lambda: defaultdict(Tally))
    whole_hours_from = hour_of(since) + timedelta(hours=1)
    hours = LaneHour.objects.filter(prefix=prefix, hour__gte=whole_hours_from, turns__gt=0)
    receipts = TurnReceipt.objects.filter(under(prefix, "space"))
    first_minutes = receipts.filter(created_at__gte=since, created_at__lt=whole_hours_from)
    # No filter on time here: with one, SQLite walks the time index instead of the few uncounted rows.
    uncounted = receipts.filter(counted=False)

    # Or a roll-up between two reads would count its turns twice or not at all.
    with consistent_read(receipts_alias()):
        if is_of_another_zone():
            hours, uncounted = hours.none(), receipts.filter(created_at__gte=whole_hours_from)
        for lane, hour, *counts in hours.values_list("lane", "hour", *Tally.COLUMNS):
            lanes[lane][hour.astimezone(zone).date()].add(*counts)
        latest = (turn for turn in turns_of(uncounted) if turn.created_at >= whole_hours_from)
        for turn in chain(turns_of(first_minutes), latest):
            lanes[turn.lane][turn.created_at.astimezone(zone).date()].count(turn)
    return dict(lanes)


def live_messages(prefix: str, since: datetime, leave_out: list[str]) -> dict[str, int]:
    """How many messages each lane captured as they were said. Imports do not count."""
    live = Message.objects.filter(
        under(prefix, "conversation__space__name"), bulk=False, recorded_at__gte=since
    )
    live = live.exclude(conversation__space__erased=True)
    return dict(live.exclude(lane__in=leave_out).values_list("lane").annotate(Count("id")))


def latest_chances(lane: str, prefix: str, since: datetime, limit: int) -> list[CountedTurn]:
    """The last turns that could have got memory, latest first."""
    receipts = TurnReceipt.objects.filter(under(prefix, "space"), lane=lane, created_at__gte=since)
    chances = with_first_contacts(receipts.exclude(outcome=Outcome.ALREADY_GIVEN)).filter(first_contact=False)
    return [CountedTurn._make(row) for row in chances.order_by("-created_at")[:limit]]
