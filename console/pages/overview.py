"""The overview, and the page that says how to connect an agent."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from console.pages.handling import page
from memory.browse import memories, pipeline, spaces, turns
from memory.health.finding import Severity
from memory.health.findings import findings
from memory.map.listing import RegionNames
from memory.receipts.lanes.report import report

ROWS = 6
TOPICS = 12


@page
def overview(request: HttpRequest) -> HttpResponse:
    found = findings()
    context = {
        "findings": found,
        "problems": sum(finding.severity is Severity.PROBLEM for finding in found),
        "warnings": sum(finding.severity is Severity.WARNING for finding in found),
        "report": report(days=7),
    }
    busiest = spaces.busiest()
    if busiest is None:
        return render(request, "overview/welcome.html", {**context, "server": _address(request)})
    context |= {
        "rows": ROWS,
        "totals": spaces.totals(),
        "inbox": pipeline.inbox(),
        "sizes": spaces.sizes(list(spaces.matching("")[:ROWS])),
        "topics": [topic for topic in RegionNames(busiest).topics() if not topic.small_talk][:TOPICS],
        "learned": memories.latest(ROWS),
        "turns": turns.matching(turns.TurnFilter())[:ROWS],
    }
    return render(request, "overview/overview.html", context)


@page
def first_write(request: HttpRequest) -> HttpResponse:
    """Polled by the empty install's page, which turns into the overview once a space exists."""
    return HttpResponseClientRefresh() if spaces.busiest() else HttpResponse(status=204)


@page
def connect(request: HttpRequest) -> HttpResponse:
    return render(request, "overview/connect.html", {"server": _address(request)})


def _address(request: HttpRequest) -> str:
    return (settings.HOLDFAST.public_url or request.build_absolute_uri("/")).rstrip("/")
