"""The two charts of the lanes page. Each bar and point leads to its receipts."""

from datetime import date
from typing import Any

from console.pages import outcomes
from console.pages.charts import Figure, figure, label
from console.pages.handling import link
from memory.receipts.lanes.report import Lane, LaneReport

MOST_BARS = 12
MOST_LINES = 6
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down")
PERCENT_AXIS = {"tickformat": ".0%", "fixedrange": True, "dtick": 0.25}


def causes_chart(report: LaneReport) -> Figure:
    lanes = report.lanes[:MOST_BARS]
    # Lanes are placed by number: as categories, two long names that are cut alike would share a bar.
    places = list(range(len(lanes)))
    totals = [
        {
            "x": lane.tally.rate,
            "y": place,
            "text": f"{lane.tally.rate:.0%}",
            "xanchor": "left",
            "showarrow": False,
        }
        for place, lane in enumerate(lanes)
    ]
    return figure(
        [_cause_bars(report, lanes, cause) for cause, _ in report.total.ranked_causes],
        barmode="stack",
        bargap=0.45,
        showlegend=False,
        annotations=totals,
        xaxis={**PERCENT_AXIS, "range": [0, 1.14]},
        yaxis={
            "tickvals": places,
            "ticktext": [label(lane.name, 18) for lane in lanes],
            "range": [max(len(lanes), 4) - 0.5, -0.5],
            "showgrid": False,
            "fixedrange": True,
        },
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
