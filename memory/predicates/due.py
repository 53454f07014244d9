"""When a wait is over, on a clock that may be set back."""

from datetime import datetime, timedelta

from django.db.models import Q


def has_come(field: str, now: datetime, longest: timedelta) -> Q:
    """The time in `field` has come. One far beyond the `longest` wait was set before the clock went back."""
    return Q(**{f"{field}__lte": now}) | Q(**{f"{field}__gt": now + 2 * longest})


def has_lasted(field: str, now: datetime, wait: timedelta) -> Q:
    """`wait` has passed since the time in `field`, which lies ahead if the clock has gone back."""
    return Q(**{f"{field}__lte": now - wait}) | Q(**{f"{field}__gt": now + wait})
