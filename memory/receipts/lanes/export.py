"""A lane report for dashboards."""

import csv
import io
from typing import Any

from memory.receipts.lanes.report import Lane, LaneReport
from memory.receipts.outcomes import Outcome

CAUSES = [outcome.value for outcome in Outcome if outcome is not Outcome.PACKED]
FIGURES = ("turns", "empty", "rate", "first_contacts", "median_ms", "p95_ms", "standing", "muted")
USE_FIGURES = ("judged", "used", "use_rate", "chars_per_use")
FORMULA_SIGNS = ("=", "+", "-", "@")


def as_json(report: LaneReport) -> dict[str, Any]:
    return {
        "space": report.prefix,
        "days": report.days,
        "since": report.since,
        "generated_at": report.generated_at,
        "lanes": [_lane(lane) for lane in report.lanes],
        "silent": [
            {"lane": lane.name, "live_messages": lane.live_messages, "muted": lane.muted}
            for lane in report.silent
        ],
    }


def as_csv(report: LaneReport) -> str:
    """One row a lane, with a column for every cause, so that the columns never depend on the data."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["lane", *FIGURES, *CAUSES, *USE_FIGURES])
    for lane in (*report.lanes, *report.silent):
        figures = _lane(lane)
        causes = (lane.tally.causes[cause] for cause in CAUSES)
        uses = (figures[name] for name in USE_FIGURES)
        writer.writerow([_as_text(lane.name), *(figures[name] for name in FIGURES), *causes, *uses])
    return text.getvalue()


def _lane(lane: Lane) -> dict[str, Any]:
    tally = lane.tally
    return {
        "lane": lane.name,
        "turns": tally.turns,
        "empty": tally.empty,
        "rate": tally.rate,
        "causes": dict(tally.ranked_causes),
        "first_contacts": tally.first_contacts,
        "pins_only": tally.pins_only,
        "judged": lane.usage.judged,
        "used": lane.usage.used,
        "use_rate": lane.usage.rate,
        "chars_per_use": lane.usage.chars_per_use,
        "median_ms": tally.median_ms,
        "p95_ms": tally.p95_ms,
        "standing": lane.standing.value,
        "muted": lane.muted,
        "daily": [
            {"day": day, "turns": of.turns, "empty": of.empty} for day, of in sorted(lane.daily.items())
        ],
    }


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_SIGNS) else cell
