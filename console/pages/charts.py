"""The charts of the lanes, pipeline and watch pages, as plain data for static/console/charts.js."""

import html
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from console.pages import outcomes
from console.pages.handling import link
from memory.browse.pipeline import LogDay
from memory.llm.spend import Spend
from memory.models import Watch, WatchRun
from memory.recall.profiles import Profile
from memory.receipts.lanes.report import Lane, LaneReport
from memory.watch.tuning import Curve
from memory.wording import one_line, percent

Figure = dict[str, Any]

MOST_BARS = 12
MOST_LINES = 6
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down")
PERCENT_AXIS = {"tickformat": ".0%", "fixedrange": True, "dtick": 0.25}

# A ceiling this many times the fullest day would flatten every bar, so the axis stops short of it.
CEILING_IN_VIEW = 5
DAY_AXIS = {"type": "date", "tickformat": "%-d %b", "showgrid": False, "fixedrange": True, "nticks": 6}

# Lines that coincide stay apart by their dashes and marks.
LINE_STYLES = (
    ("var(--c1)", "solid", "circle"),
    ("var(--c2)", "dash", "square"),
    ("var(--c3)", "dot", "diamond"),
)


def label(text: str, width: int = 40) -> str:
    """Users' text, made safe for plotly, which reads labels as HTML of its own but not `&quot;`."""
    return html.escape(one_line(text, width), quote=False)


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    return {"data": traces, "layout": layout}


def causes_chart(report: LaneReport) -> Figure:
    lanes = report.lanes[:MOST_BARS]
    return figure(
        [_cause_bars(report, lanes, cause) for cause, _ in report.total.ranked_causes],
        barmode="stack",
        bargap=0.45,
        showlegend=False,
        annotations=_bar_ends([(lane.tally.rate, percent(lane.tally.rate)) for lane in lanes]),
        xaxis={**PERCENT_AXIS, "range": [0, 1.14]},
        yaxis=_lane_axis(lanes),
    )


def _cause_bars(report: LaneReport, lanes: list[Lane], cause: str) -> dict[str, Any]:
    filters = {"outcome": cause, "space": report.prefix, "days": report.days}
    return {
        "type": "bar",
        "orientation": "h",
        "name": label(outcomes.words(cause)),
        "y": list(range(len(lanes))),
        "x": [lane.tally.causes[cause] / lane.tally.turns for lane in lanes],
        "marker": {"color": outcomes.colour(cause)},
        "hoverinfo": "text",
        "hovertext": [
            f"<b>{label(lane.name)}</b><br>{label(outcomes.words(cause))}: "
            f"{lane.tally.causes[cause]:,} of {lane.tally.turns:,} turns"
            for lane in lanes
        ],
        "meta": {"links": [link("receipts", lane=lane.name, **filters) for lane in lanes]},
    }


def use_charts(report: LaneReport) -> tuple[Figure, Figure] | None:
    """The share of turns that used memory, and the characters for each use. None while no turn is judged."""
    lanes = sorted(
        (lane for lane in report.lanes if lane.usage.judged), key=lambda lane: lane.usage.rate or 0
    )
    if not (lanes := lanes[:MOST_BARS]):
        return None
    shares = [(lane.usage.rate or 0, f"{lane.usage.used:,} of {lane.usage.judged:,}") for lane in lanes]
    costs = [
        (cost or 0, f"{cost:,}" if cost else "no use") for cost in (x.usage.chars_per_use for x in lanes)
    ]
    widest = max(cost for cost, _ in costs) or 1
    return (
        _lane_bars(report, lanes, shares, "var(--c3)", {**PERCENT_AXIS, "range": [0, 1.24]}),
        _lane_bars(report, lanes, costs, "var(--c1)", {"fixedrange": True, "range": [0, 1.24 * widest]}),
    )


def _lane_bars(
    report: LaneReport,
    lanes: list[Lane],
    bars: Sequence[tuple[float, str]],
    colour: str,
    axis: dict[str, Any],
) -> Figure:
    filters = {"outcome": "packed", "space": report.prefix, "days": report.days}
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(lanes))),
        "x": [length for length, _ in bars],
        "marker": {"color": colour},
        "hoverinfo": "none",
        "meta": {"links": [link("receipts", lane=lane.name, **filters) for lane in lanes]},
    }
    return figure(
        [trace],
        bargap=0.45,
        showlegend=False,
        annotations=_bar_ends(bars),
        xaxis=axis,
        yaxis=_lane_axis(lanes),
    )


def _bar_ends(bars: Sequence[tuple[float, str]]) -> list[dict[str, Any]]:
    return [
        {"x": length, "y": place, "text": label(text), "xanchor": "left", "showarrow": False}
        for place, (length, text) in enumerate(bars)
    ]


def _lane_axis(lanes: list[Lane]) -> dict[str, Any]:
    """Lanes are placed by number: as categories, two long names that are cut alike would share a bar."""
    return {
        "tickvals": list(range(len(lanes))),
        "ticktext": [label(lane.name, 18) for lane in lanes],
        "range": [max(len(lanes), 4) - 0.5, -0.5],
        "showgrid": False,
        "fixedrange": True,
    }


def trend_lanes(report: LaneReport) -> list[Lane]:
    """Those in trouble, then the busiest."""
    return sorted(report.lanes, key=lambda lane: (not lane.needs_attention, -lane.tally.turns))[:MOST_LINES]


def trend_chart(report: LaneReport) -> Figure:
    dates = report.dates
    day_ms = 24 * 3600 * 1000
    return figure(
        [_trend_line(report, lane, dates, place) for place, lane in enumerate(trend_lanes(report))],
        showlegend=True,
        hovermode="closest",
        xaxis={
            "type": "date",
            "tickformat": "%-d %b",
            "dtick": day_ms * max(1, len(dates) // 4),
            "tick0": dates[-1].isoformat(),
            "showgrid": False,
            "fixedrange": True,
        },
        yaxis={**PERCENT_AXIS, "range": [-0.04, 1.06]},
    )


def _trend_line(report: LaneReport, lane: Lane, dates: list[date], place: int) -> dict[str, Any]:
    tallies = [lane.daily.get(day) for day in dates]
    colour = f"var(--c{(6, 1, 3, 2, 4, 7)[place] if report.troubled else (1, 3, 2, 4, 7, 5)[place]})"
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": label(lane.name, 18),
        "x": [day.isoformat() for day in dates],
        # A day without turns is a gap, not a good day.
        "y": [tally.rate if tally else None for tally in tallies],
        "line": {"color": colour, "width": 2},
        "marker": {"symbol": SYMBOLS[place], "size": 6},
        "hoverinfo": "text",
        "hovertext": [
            f"<b>{label(lane.name)}</b><br>{day:%d %b}: {tally.empty:,} of {tally.turns:,} empty"
            if tally
            else ""
            for day, tally in zip(dates, tallies, strict=True)
        ],
        "meta": {"links": [link("receipts", lane=lane.name, space=report.prefix, day=day) for day in dates]},
    }


def ceiling_is_in_view(log: list[LogDay]) -> bool:
    return any(day.size * CEILING_IN_VIEW >= day.ceiling for day in log)


def log_chart(log: list[LogDay]) -> Figure:
    fullest = max(day.size for day in log)
    unit, name = (2**20, "MB") if fullest >= 2**20 else (2**10, "KB")
    days = [day.day.isoformat() for day in log]
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": label(writer),
            "x": days,
            "y": [day.by_writer.get(writer, 0) / unit for day in log],
            "hoverinfo": "text",
            "hovertext": [
                f"<b>{label(writer)}</b>: {filesizeformat(day.by_writer.get(writer, 0))}<br>"
                f"{day.day:%d %b}: {filesizeformat(day.size)} of {filesizeformat(day.ceiling)}"
                for day in log
            ],
        }
        for writer in sorted({writer for day in log for writer in day.by_writer})
    ]
    if ceiling_is_in_view(log):
        line = {"color": "var(--bad)", "dash": "dash", "width": 1.5, "shape": "hvh"}
        heights = [day.ceiling / unit for day in log]
        traces.append(
            {"type": "scatter", "mode": "lines", "name": "ceiling", "x": days, "y": heights, "line": line}
        )
    top = min(max(day.ceiling for day in log), fullest * CEILING_IN_VIEW) if ceiling_is_in_view(log) else 0
    heights_axis = {
        "ticksuffix": f" {name}",
        "fixedrange": True,
        "range": [0, 1.08 * max(top, fullest, 1) / unit],
    }
    return figure(traces, barmode="stack", bargap=0.35, showlegend=True, xaxis=DAY_AXIS, yaxis=heights_axis)


def spend_chart(spent: Iterable[Spend], days: list[date]) -> Figure:
    by_purpose: Mapping[str, Counter[date]] = defaultdict(Counter)
    for row in spent:
        by_purpose[row.purpose][row.day] += row.tokens
    traces = [
        {
            "type": "bar",
            "name": label(purpose),
            "x": [day.isoformat() for day in days],
            "y": [tokens[day] for day in days],
            "hovertemplate": "%{x|%-d %b}: %{y:,} tokens<extra></extra>",
        }
        for purpose, tokens in sorted(by_purpose.items())
    ]
    return figure(
        traces, barmode="stack", bargap=0.35, showlegend=True, xaxis=DAY_AXIS, yaxis={"fixedrange": True}
    )


def history_chart(watch: Watch, newest_first: Sequence[WatchRun]) -> Figure | None:
    runs = [run for run in reversed(newest_first) if run.profile == watch.profile and not run.trial]
    if len(runs) < 2:
        return None
    shared = {
        "x": [f"{timezone.localtime(run.at):%Y-%m-%d %H:%M:%S}" for run in runs],
        "meta": {"links": [link("watch", space=watch.space.name, run=run.id) for run in runs]},
    }
    traces = [
        _watch_line("packed", [run.packed for run in runs], 0) | shared,
        _watch_line("retrieved", [run.retrieved for run in runs], 1) | shared,
    ]
    return figure(traces, yaxis=_questions_axis(max(run.asked for run in runs)), hovermode="x unified")


def tuning_chart(curves: Sequence[Curve], own: Profile) -> Figure:
    budgets = [point.budget for point in curves[0].points]
    traces = [
        _watch_line(curve.profile, [point.packed for point in curve.points], number) | {"x": budgets}
        for number, curve in enumerate(curves)
    ]
    budget_axis = {
        "type": "log",
        "tickvals": budgets,
        "ticktext": [f"{budget:,}" for budget in budgets],
        "title": {"text": "budget in characters"},
    }
    upright = {"type": "line", "x0": own.budget, "x1": own.budget, "yref": "paper", "y0": 0, "y1": 1}
    caption = {"text": "the watch's budget", "x": math.log10(own.budget), "yref": "paper", "y": 0.03}
    return figure(
        traces,
        xaxis=budget_axis,
        yaxis=_questions_axis(curves[0].points[0].asked) | {"title": {"text": "questions packed"}},
        hovermode="x unified",
        shapes=[upright | {"line": {"color": "var(--muted)", "width": 1}}],
        annotations=[caption | {"showarrow": False, "xanchor": "left"}],
    )


def _watch_line(name: str, values: list[int], style: int) -> dict[str, Any]:
    colour, dash, symbol = LINE_STYLES[style % len(LINE_STYLES)]
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "y": values,
        "line": {"color": colour, "dash": dash, "width": 2},
        "marker": {"symbol": symbol, "size": 6},
    }


def _questions_axis(most: int) -> dict[str, Any]:
    return {"range": [0, max(most, 1) * 1.06], "dtick": max(1, math.ceil(most / 5))}
