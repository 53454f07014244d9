"""The watch's two charts: its history, and found against characters."""

import math
from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from console.pages.charts import Figure, figure
from console.pages.handling import link
from memory.models.watch import Watch, WatchRun
from memory.recall.profiles import Profile
from memory.watch.tuning import Curve

# Lines that coincide stay apart by their dashes and marks.
STYLES = (("var(--c1)", "solid", "circle"), ("var(--c2)", "dash", "square"), ("var(--c3)", "dot", "diamond"))


def history(watch: Watch, newest_first: Sequence[WatchRun]) -> Figure | None:
    runs = [run for run in reversed(newest_first) if run.profile == watch.profile and not run.trial]
    if len(runs) < 2:
        return None
    shared = {
        "x": [f"{timezone.localtime(run.at):%Y-%m-%d %H:%M:%S}" for run in runs],
        "meta": {"links": [link("watch", space=watch.space.name, run=run.id) for run in runs]},
    }
    traces = [
        _line("packed", [run.packed for run in runs], 0) | shared,
        _line("retrieved", [run.retrieved for run in runs], 1) | shared,
    ]
    return figure(traces, yaxis=_questions_axis(max(run.asked for run in runs)), hovermode="x unified")


def tuning(curves: Sequence[Curve], own: Profile) -> Figure:
    budgets = [point.budget for point in curves[0].points]
    traces = [
        _line(curve.profile, [point.packed for point in curve.points], number) | {"x": budgets}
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


def _line(name: str, values: list[int], style: int) -> dict[str, Any]:
    colour, dash, symbol = STYLES[style % len(STYLES)]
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
