"""Reads the time at which a limit resets out of the sentence that announces it."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]

# "Resets 6:30am", read at 06:31, is a reset that runs late, not tomorrow's.
RUNNING_LATE = timedelta(minutes=10)

_EPOCH = re.compile(r"\|(\d{10})\b")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?: at (\d\d):(\d\d))?")
_SPOKEN = re.compile(
    rf"""resets?\s+(?:at\s+|on\s+)?
    (?:(?P<weekday>{"|".join(WEEKDAYS)})[a-z]*,?\s+)?
    (?:(?P<month>{"|".join(MONTHS)})[a-z]*\s+(?P<day>\d{{1,2}})\b,?\s*(?:\d{{4}},?\s*)?)?
    (?:(?:at\s+)?(?P<hour>\d{{1,2}})(?::(?P<minute>\d\d))?\s*(?P<half>[ap]m)?)?
    (?:\s*\((?P<zone>[\w/+-]+)\))?""",
    re.IGNORECASE | re.VERBOSE,
)


def stated_reset(text: str, now: datetime) -> datetime | None:
    """The stated reset, if it lies ahead. A time without a zone is read in the zone of `now`."""
    try:
        reset = _read(text, now)
    except ValueError:  # "Feb 31", "25pm": the sentence states no usable time.
        return None
    return reset if reset and reset > now else None


def _read(text: str, now: datetime) -> datetime | None:
    if epoch := _EPOCH.search(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    if iso := _ISO.search(text):
        year, month, day, hour, minute = (int(part or 0) for part in iso.groups())
        return datetime(year, month, day, hour, minute, tzinfo=UTC)
    for spoken in _SPOKEN.finditer(text):
        if spoken["month"] or spoken["weekday"] or spoken["minute"] or spoken["half"]:
            return _next_occurrence(spoken, now.astimezone(_zone(spoken["zone"]) or now.tzinfo))
    return None


def _next_occurrence(spoken: re.Match[str], now: datetime) -> datetime:
    hour = int(spoken["hour"] or 0)
    if spoken["half"]:
        hour = hour % 12 + (12 if spoken["half"].lower() == "pm" else 0)
    moment = now.replace(hour=hour, minute=int(spoken["minute"] or 0), second=0, microsecond=0)
    if spoken["month"]:
        moment = moment.replace(month=MONTHS.index(spoken["month"].lower()) + 1, day=int(spoken["day"]))
        return moment.replace(year=now.year + 1) if now - moment > timedelta(days=180) else moment
    period = timedelta(days=1)
    if spoken["weekday"]:
        moment += timedelta(days=WEEKDAYS.index(spoken["weekday"].lower()) - now.weekday())
        period = timedelta(weeks=1)
    return moment + period if now - moment > RUNNING_LATE else moment


def _zone(name: str | None) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
