"""Dates as people and spreadsheets spell them. One that could mean two days is never guessed."""

# ruff: noqa: DTZ001, DTZ007 - a time without a zone stays so here, and the server gives it its own.

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from memory.formats.records import FormatError
from memory.predicates.limits import is_valid_time

_NUMERIC = re.compile(r"(?<![\d:/.-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_CJK = re.compile(r"(\d{4})\s*[年년]\s*(\d{1,2})\s*[月월]\s*(\d{1,2})\s*[日일]")
_NO_DATE = {"", "-", "--", "—", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "unknown"}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_ZONE_HOURS = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class DateError(ValueError):
    pass


def order_of(dated_lines: Iterable[tuple[int, object]]) -> DateOrder | None:
    """The order that a file's own dates prove. Raises if it matters and they do not settle it."""
    proven: set[DateOrder] = set()
    doubt: FormatError | None = None
    for line, value in dated_lines:
        if not isinstance(value, str) or not (found := _NUMERIC.search(value)):
            continue
        if order := _evident_order(found):
            proven.add(order)
        elif int(found[1]) != int(found[3]):
            doubt = doubt or FormatError(_ambiguous(value), line)
    if len(proven) == 1:
        return proven.pop()
    if doubt:
        raise doubt
    return None


def read_time(value: object, order: DateOrder | None = None) -> str | None:
    """ISO 8601, with a zone only if one was given, or None for an empty value."""
    written = "" if value is None else str(value).strip().lstrip("'")
    if written.lower() in _NO_DATE:
        return None
    try:
        moment = _from_number(written) if _NUMBER.fullmatch(written) else _from_words(written, order)
    except DateError:
        raise
    except (ValueError, ArithmeticError, OSError):
        moment = None
    if moment is None or not is_valid_time(moment.replace(tzinfo=moment.tzinfo or UTC)):
        raise DateError(f"{written[:40]!r} is not a date: write it as 2024-03-15 or 2024-03-15T09:30")
    return moment.isoformat()


def machine_time(value: object) -> str | None:
    """A time that a program wrote. A message is worth keeping even where that is damaged."""
    try:
        return read_time(value)
    except DateError:
        return None


def instant(time: str | None) -> str | None:
    """One spelling for a moment, in whichever zone it was written."""
    moment = datetime.fromisoformat(time) if time else None
    return moment.astimezone(UTC).isoformat() if moment and moment.tzinfo else time


def _ambiguous(value: str) -> str:
    return f"{value[:40]!r} could be day/month or month/day: say which with --dates dmy or --dates mdy"


def _evident_order(found: re.Match[str]) -> DateOrder | None:
    if int(found[3]) > 12:
        return DateOrder.MONTH_FIRST
    return DateOrder.DAY_FIRST if int(found[1]) > 12 or found[2] == "." else None


def _from_number(written: str) -> datetime | None:
    number = float(written.replace(",", "."))
    if re.fullmatch(r"(19|20)\d{6}", written):
        return datetime.strptime(written, "%Y%m%d")
    if re.fullmatch(r"(19|20)\d{12}", written):
        return datetime.strptime(written, "%Y%m%d%H%M%S")
    if 20_000 <= number <= 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return datetime.fromtimestamp(number / per_second, UTC)
    return None


def _from_words(written: str, order: DateOrder | None) -> datetime | None:
    if len(written) > 80:
        return None
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        written = _CJK.sub(r"\1-\2-\3 ", written)
    if found := _NUMERIC.search(written):
        order = _evident_order(found) or order
        if order is None and int(found[1]) != int(found[3]):
            raise DateError(_ambiguous(written))
    # dateutil reads GMT+2 as POSIX does, two hours west. People and JavaScript mean east.
    written = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\([\w ]+\)$", "", written)
    day_first = bool(found) and order is DateOrder.DAY_FIRST
    from dateutil import parser  # Slow to load, and a hook reads only ISO times.

    first, second = (
        parser.parse(written, default=default, dayfirst=day_first, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    first.utcoffset()  # Raises for an offset of a day or more.
    # They differ if the year, month or day came from the default.
    return first if first == second else None


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise DateError(f"the time zone {name} is unknown or ambiguous: write an offset, such as +02:00")
    return _ZONE_HOURS[name] * 3600
