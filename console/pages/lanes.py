"""Each lane's empty rate, its exports, and muting a lane."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from console.api.base import grant_of
from console.pages import charts
from console.pages.handling import action, back, page, parsed
from memory.access import allowed_prefix
from memory.audit import audited
from memory.models import Act
from memory.predicates.validation import checked_lane
from memory.receipts.lanes import export
from memory.receipts.lanes import report as muting
from memory.receipts.lanes.report import UNUSED_ADVICE, LaneReport, report

WINDOWS = {1: "24 hours", 7: "7 days", 30: "30 days"}


class WindowForm(forms.Form):
    space = forms.CharField(required=False)
    days = forms.IntegerField(required=False)


class MuteForm(forms.Form):
    lane = forms.CharField(strip=False)


@page
def lanes(request: HttpRequest) -> HttpResponse:
    figures = _report(request)
    context = {
        "report": figures,
        "windows": WINDOWS,
        "rows": [*figures.lanes, *figures.silent],
        "causes": figures.total.ranked_causes,
        "causes_chart": charts.causes_chart(figures),
        "trend_chart": charts.trend_chart(figures),
        "use_charts": charts.use_charts(figures),
        "unused_advice": UNUSED_ADVICE,
        "most_bars": charts.MOST_BARS,
        "most_lines": charts.MOST_LINES,
    }
    return render(request, "lanes/lanes.html", context)


@page
def as_csv(request: HttpRequest) -> HttpResponse:
    saved = {"Content-Disposition": 'attachment; filename="lanes.csv"'}
    return HttpResponse(
        export.as_csv(_report(request)), content_type="text/csv; charset=utf-8", headers=saved
    )


@page
def as_json(request: HttpRequest) -> HttpResponse:
    return JsonResponse(export.as_json(_report(request)), json_dumps_params={"indent": 2})


@action
def mute(request: HttpRequest) -> HttpResponse:
    lane = checked_lane(parsed(MuteForm, request.POST)["lane"])
    with audited(grant_of(request), Act.SETTING, "", f"muted the lane {lane}"):
        muting.mute(lane)
    messages.success(request, f"Lane “{lane}” is muted. It is still counted, and raises no finding.")
    return back(request)


@action
def unmute(request: HttpRequest) -> HttpResponse:
    lane = checked_lane(parsed(MuteForm, request.POST)["lane"])
    with audited(grant_of(request), Act.SETTING, "", f"unmuted the lane {lane}"):
        muting.unmute(lane)
    messages.success(request, f"Lane “{lane}” is no longer muted.")
    return back(request)


def _report(request: HttpRequest) -> LaneReport:
    given = parsed(WindowForm, request.GET)
    prefix = allowed_prefix(grant_of(request), given["space"])
    return report(prefix, 7 if given["days"] is None else given["days"])
