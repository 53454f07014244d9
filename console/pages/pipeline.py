"""The way from capture to memory, and the actions that steer extraction."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from console.api.base import grant_of
from console.pages import charts
from console.pages.handling import action, back, page, parsed
from console.pages.navigation import current_space
from memory.access import Scope, require_operator
from memory.browse import pipeline, spaces
from memory.embedding import embedder, reranker
from memory.errors import Conflict
from memory.extraction import history, ledger
from memory.extraction.trial import try_model
from memory.index import health
from memory.jobs import heartbeats
from memory.llm import spend
from memory.llm.health import model_health
from memory.llm.pauses import probe_now
from memory.models import Space
from memory.wording import counted

ROWS = 12
DAYS = 14


class LedgerForm(forms.Form):
    ledger = forms.IntegerField(required=False)


@page
def pipeline_page(request: HttpRequest) -> HttpResponse:
    grant, scope = grant_of(request), _scope(request)
    space = scope if isinstance(scope, Space) else None
    busiest = list(spaces.matching(grant)[:ROWS])
    context = {
        "space": space,
        "days": DAYS,
        "inbox": pipeline.inbox(scope),
        "refusals": pipeline.refusals(scope, DAYS, ROWS),
        "embedder": embedder.status(),
        "reranker": reranker.status(),
        "indexes": [(each, health.freshness(each)) for each in ([space] if space else busiest)],
        "model": model_health(),
        "ledger_counts": ledger.state_counts(scope),
        "ledger": [row for row in ledger.rows(scope, limit=50) if row.state not in ("done", "history")],
        "history": history.size(scope),
        **_daily_log(space or pipeline.fullest_space(grant, DAYS)),
        **(_installation(space) if grant.covers_all else {}),
    }
    return render(request, "pipeline/pipeline.html", context)


@action
def retry(request: HttpRequest) -> HttpResponse:
    count = ledger.retry(_scope(request), parsed(LedgerForm, request.POST)["ledger"])
    messages.success(request, f"{counted(count, 'conversation')} will be tried again.")
    return back(request)


@action
def skip(request: HttpRequest, ledger_id: int) -> HttpResponse:
    if not ledger.skip(ledger_id, grant_of(request)):
        raise Conflict("That conversation is no longer parked.")
    messages.success(request, "Extraction goes on after that message. The message and its quotes stay.")
    return back(request)


@action
def probe(request: HttpRequest) -> HttpResponse:
    require_operator(grant_of(request))
    probe_now()
    messages.success(request, "The model will be tried again at once.")
    return back(request)


@action
def test_model(request: HttpRequest) -> HttpResponse:
    require_operator(grant_of(request))
    trial = try_model(is_served=True)
    (messages.success if trial.passed else messages.error)(request, trial.report)
    return back(request)


@action
def start_history(request: HttpRequest) -> HttpResponse:
    count = history.start(_scope(request))
    messages.success(request, f"Extraction from history has started: {count:,} to go.")
    return back(request)


@action
def stop_history(request: HttpRequest) -> HttpResponse:
    history.stop(_scope(request))
    messages.success(request, "Extraction from history has stopped.")
    return back(request)


def _scope(request: HttpRequest) -> Scope:
    """The space that the request names, else all of the grant's."""
    named = request.GET.get("space") or request.POST.get("space")
    return (current_space(request) if named else None) or grant_of(request)


def _daily_log(space: Space | None) -> dict[str, Any]:
    if space is None:
        return {}
    log = pipeline.daily_log(space, DAYS)
    return {
        "log_space": space,
        "today": log[-1],
        "fullest": max(log, key=lambda day: day.share),
        "log_chart": charts.log_chart(log),
        "ceiling_in_view": charts.ceiling_is_in_view(log),
    }


def _installation(space: Space | None) -> dict[str, Any]:
    spent = spend.by_day(DAYS, space)
    chart = charts.spend_chart(spent, pipeline.last_days(DAYS)) if spent else None
    return {"jobs": heartbeats(), "budgets": spend.today(), "spend_chart": chart}
