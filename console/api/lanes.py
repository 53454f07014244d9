"""`GET lanes`: how often each lane got no memory."""

from datetime import date, datetime
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Router, Schema

from console.api.base import grant_of
from memory.access import allowed_prefix
from memory.receipts.lanes import export
from memory.receipts.lanes.report import Standing, report

router = Router(tags=["lanes"])


class LaneDay(Schema):
    day: date
    turns: int
    empty: int


class LaneFigures(Schema):
    lane: str
    turns: int
    empty: int
    rate: float
    causes: dict[str, int]
    first_contacts: int
    pins_only: int
    judged: int
    used: int
    use_rate: float | None
    chars_per_use: int | None
    median_ms: float | None
    p95_ms: float | None
    standing: Standing
    muted: bool
    daily: list[LaneDay]


class SilentLane(Schema):
    lane: str
    live_messages: int
    muted: bool


class LanesReply(Schema):
    space: str
    days: int
    since: datetime
    generated_at: datetime
    lanes: list[LaneFigures]
    silent: list[SilentLane]


@router.get("lanes", response=LanesReply)
def lanes(
    request: HttpRequest, space: str = "", days: int = 7, format: Literal["json", "csv"] = "json"
) -> dict[str, Any] | HttpResponse:
    """Empty rate per lane, worst first, for a space, a prefix of spaces or all that the token covers."""
    figures = report(allowed_prefix(grant_of(request), space), days)
    if format == "csv":
        return HttpResponse(export.as_csv(figures), content_type="text/csv; charset=utf-8")
    return export.as_json(figures)
