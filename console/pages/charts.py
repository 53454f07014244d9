"""Figures for static/console/charts.js, as plain data."""

import html
from typing import Any

Figure = dict[str, Any]


def label(text: str, width: int = 40) -> str:
    """Users' text, made safe for plotly, which reads labels as HTML of its own but not `&quot;`."""
    shortened = text if len(text) <= width else text[: width - 1] + "…"
    return html.escape(shortened, quote=False)


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    return {"data": traces, "layout": layout}
