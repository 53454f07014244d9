"""The days that a query names, in English or German words or in figures."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

MOST_PERIODS = 4
YEARS_BACK = 6

_MONTH_NAMES = (
    "january jan januar|february feb februar|march mar märz maerz|april apr|may mai|june jun juni"
    "|july jul juli|august aug|september sept sep|october oct oktober okt"
    "|november nov|december dec dezember dez"
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
# Most exact first: what one pattern has read is hidden from the next.
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
        rf"(?<![\w.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}(?!\.\d)",
        rf"\b{_DAY} ?(?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?!\w)(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|im|during|of|early|late|mid|last|since|ende|anfang)[ -]{_MONTH}",
        rf"\b(?:in|im|during|of|year|jahr|summer|winter|spring|fall|autumn) {_YEAR}",
    )
]
_WEEKDAYS = (
    "monday montag|tuesday dienstag|wednesday mittwoch|thursday donnerstag|friday freitag"
    "|saturday samstag|sunday sonntag"
)
_WEEKDAY = {name: number for number, names in enumerate(_WEEKDAYS.split("|")) for name in names.split()}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "zwei": 2, "drei": 3}
_COUNTS |= {"seven": 7, "ten": 10, "couple": 2, "few": 4, "several": 5, "paar": 4}
_COUNT = rf"(\d{{1,3}}|{'|'.join(_COUNTS)})"
_AGO = re.compile(rf"\b{_COUNT} (day|week|month)s? ago\b|\bvor {_COUNT} (tag|woche|monat)e?n?\b")
_UNIT_DAYS = {
    "day": 1,
    "tag": 1,
    "week": 7,
    "woche": 7,
    "month": 30,
    "monat": 30,
    "hour": 1 / 24,
    "stunde": 1 / 24,
}
_LAST_WEEKDAY = re.compile(rf"\b(last|on|from|since|letzten|am|seit) ({'|'.join(_WEEKDAY)})\b")
_LAST_FEW = re.compile(
    rf"\b(?:(?:last|past|previous|letzten) {_COUNT}(?: of)?|past|(?<=the )last(?= (?:day|week|month)\b(?! of)))"
    r" (hour|day|week|month|stunde|tag|woche|monat)(?:s|e?n)?\b"
)
_RELATIVE = re.compile(
    r"\b(?:(?P<today>today|this (?:morning|afternoon|evening)|heute)|(?P<two_days>day before yesterday|vorgestern)"
    r"|(?P<yesterday>yesterday|last night|gestern)|(?P<last_week>last week|letzten? woche)"
    r"|(?P<this_week>this week|dieser? woche)|(?P<last_month>last month|letzten monat)"
    r"|(?P<this_month>this month|diese[nm] monat)|(?P<this_year>this year|diese[sm] jahr)"
    r"|(?P<weekend>(?:last|past|(?:over|on|at|during) the) weekend|am wochenende))\b"
)


@dataclass(frozen=True)
class Period:
    """From `start` up to `end`, in epoch seconds."""

    start: float
    end: float


def periods_in(query: str, now: datetime) -> tuple[list[Period], str]:
    """The periods named, in the zone of `now`, and the query without them."""
    rest, today = query.lower(), now.date()
    days: list[list[tuple[date, date]]] = []
    for pattern in _CALENDAR:
        days += [list(_calendar_days(match.groupdict(), today)) for match in pattern.finditer(rest)]
        rest = pattern.sub(" ", rest)
    if not any(days):  # "Last week" beside a date counts from that date, not from today.
        days = [[span] for span in _last_few_days(rest, now)]
        rest = _LAST_FEW.sub(" ", rest)
        days += [[span] for span in _relative_days(rest, today)]
        for pattern in (_RELATIVE, _AGO, _LAST_WEEKDAY):
            rest = pattern.sub(" ", rest)

    def midnight(day: date) -> float:
        return datetime.combine(day, time(), now.tzinfo).timestamp()

    spans = [span for named in days[:MOST_PERIODS] for span in named]
    return [Period(midnight(first), midnight(after)) for first, after in spans], rest


def _calendar_days(parts: dict[str, str | None], today: date) -> Iterator[tuple[date, date]]:
    """A day or month with no year stands for that day or month in each recent year."""
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    years = [int(year)] if year else range(today.year - YEARS_BACK, today.year + 1)
    for each in years:
        with suppress(ValueError):  # 31.02.2026 names no day.
            if month is None:
                yield date(each, 1, 1), date(each + 1, 1, 1)
                continue
            first = date(each, _MONTHS.get(month) or int(month), int(day or 1))
            yield first, first + timedelta(1) if day else (first + timedelta(31)).replace(day=1)


def _last_few_days(query: str, now: datetime) -> Iterator[tuple[date, date]]:
    for count, unit in _LAST_FEW.findall(query):
        length = timedelta((_COUNTS.get(count) or int(count or 1)) * _UNIT_DAYS[unit])
        yield (now - length).date(), now.date() + timedelta(1)


def _relative_days(query: str, today: date) -> Iterator[tuple[date, date]]:
    def back(first: int, last: int) -> tuple[date, date]:
        return today - timedelta(first), today - timedelta(last - 1)

    weekday = today.weekday()
    for match in _RELATIVE.finditer(query):
        yield {
            "today": back(0, 0),
            "yesterday": back(1, 1),
            "two_days": back(2, 2),
            "this_week": back(weekday, 0),
            "last_week": back(weekday + 7, weekday + 1),
            "last_month": ((today - timedelta(today.day)).replace(day=1), today.replace(day=1)),
            "this_month": back(today.day - 1, 0),
            "this_year": (today.replace(month=1, day=1), today + timedelta(1)),
            "weekend": back((weekday + 2) % 7, (weekday + 2) % 7 - 1),
        }[str(match.lastgroup)]
    for match in _AGO.finditer(query):
        count, unit = match[1] or match[3], int(_UNIT_DAYS[match[2] or match[4]])
        middle = (_COUNTS.get(count) or int(count)) * unit
        yield back(middle + unit // 2, middle - unit // 2)
    for match in _LAST_WEEKDAY.finditer(query):
        since = (weekday - _WEEKDAY[match[2]]) % 7 or 7
        yield back(since, 0 if match[1] in ("since", "seit") else since)
