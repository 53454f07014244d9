"""The overview, and the page that says how to connect an agent."""

import shlex

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from console.api.base import grant_of
from console.pages.handling import page, server_address
from memory.access import spaces_for
from memory.browse import memories, pipeline, spaces, turns
from memory.health.finding import Severity
from memory.health.findings import findings
from memory.map.listing import RegionNames
from memory.receipts.lanes.report import report

ROWS = 6
TOPICS = 12


@page
def overview(request: HttpRequest) -> HttpResponse:
    grant = grant_of(request)
    found = findings(grant)
    context = {
        "findings": found,
        "problems": sum(finding.severity is Severity.PROBLEM for finding in found),
        "warnings": sum(finding.severity is Severity.WARNING for finding in found),
        "report": report(grant.prefix, days=7),
    }
    busiest = list(spaces.matching(grant)[:ROWS])
    if not busiest:
        return render(request, "overview/welcome.html", context | _ways_in(request))
    context |= {
        "rows": ROWS,
        "totals": spaces.totals(grant),
        "inbox": pipeline.inbox(grant),
        "sizes": spaces.sizes(busiest),
        "topics": [topic for topic in RegionNames(busiest[0]).topics() if not topic.small_talk][:TOPICS],
        "learned": memories.latest(grant, ROWS),
        "turns": turns.matching(grant, turns.TurnFilter())[:ROWS],
    }
    return render(request, "overview/overview.html", context)


@page
def first_write(request: HttpRequest) -> HttpResponse:
    """Polled by the empty install's page, which turns into the overview once a space exists."""
    return HttpResponseClientRefresh() if spaces_for(grant_of(request)).exists() else HttpResponse(status=204)


@page
def connect(request: HttpRequest) -> HttpResponse:
    return render(request, "overview/connect.html", _ways_in(request))


def _ways_in(request: HttpRequest) -> dict[str, str]:
    """The examples work as they are pasted, or the shell says what is missing."""
    file = settings.HOLDFAST.home / "token"
    is_at_hand = grant_of(request).may_configure and file.exists()
    otherwise = f"-$(cat {shlex.quote(str(file))})" if is_at_hand else "?set it to a token"
    return {"server": server_address(request), "token_in_shell": f"${{HOLDFAST_TOKEN:{otherwise}}}"}
