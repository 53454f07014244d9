from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from memory.recall.ranking.dates import periods_in

BERLIN = ZoneInfo("Europe/Berlin")
WEDNESDAY = datetime(2026, 4, 15, 0, 30, tzinfo=BERLIN)


def days(query):
    return [
        tuple(f"{datetime.fromtimestamp(edge, BERLIN):%Y-%m-%d}" for edge in (period.start, period.end))
        for period in periods_in(query, WEDNESDAY)[0]
    ]


@pytest.mark.parametrize(
    ("query", "first", "after"),
    [
        ("on 2026-04-03", "2026-04-03", "2026-04-04"),
        ("am 03.04.2026", "2026-04-03", "2026-04-04"),
        ("am 3. März 2026", "2026-03-03", "2026-03-04"),
        ("on May 7th, 2023", "2023-05-07", "2023-05-08"),
        ("on 7 May, 2023", "2023-05-07", "2023-05-08"),
        ("in December 2025", "2025-12-01", "2026-01-01"),
        ("in 2024", "2024-01-01", "2025-01-01"),
        ("what broke yesterday", "2026-04-14", "2026-04-15"),
        ("last week", "2026-04-06", "2026-04-13"),
        ("last month", "2026-03-01", "2026-04-01"),
        ("vor drei Tagen", "2026-04-12", "2026-04-13"),
        ("last Wednesday", "2026-04-08", "2026-04-09"),
    ],
)
def test_a_named_period_is_read_in_the_local_zone(query, first, after):
    assert days(query) == [(first, after)]


def test_a_month_without_a_year_stands_for_recent_years():
    assert {("2025-06-01", "2025-07-01"), ("2023-06-01", "2023-07-01")} <= set(days("camping in June"))


@pytest.mark.parametrize(
    "query", ["am 31.02.2026", "may I deploy", "port 2024", "version 1.2.2026.4", "2026-13-45"]
)
def test_what_is_no_date_names_no_period(query):
    assert days(query) == []
