"""The charts of the pipeline page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from django.template.defaultfilters import filesizeformat

from console.pages.charts import Figure, figure, label
from memory.browse.pipeline import LogDay
from memory.llm.spend import Spend

# A ceiling this many times the fullest day would flatten every bar, so the axis stops short of it.
CEILING_IN_VIEW = 5
DAY_AXIS = {"type": "date", "tickformat": "%-d %b", "showgrid": False, "fixedrange": True, "nticks": 6}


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
