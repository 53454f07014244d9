"""The watch's reports, as a terminal shows them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.utils import timezone

from holdfast.agents.terminal import say
from memory.wording import one_line

if TYPE_CHECKING:
    from memory.models import WatchRun
    from memory.watch.report import QuestionRow, WatchReport
    from memory.watch.tuning import Curve

BAR_WIDTH = 30


def say_report(report: "WatchReport") -> None:
    if run := report.run:
        kind = "Trial run" if run.trial else "Run"
        models = " + ".join(filter(None, (run.embedder or "keywords only", run.reranker)))
        say(f"{kind} {run.id} of {report.watch.space.name}, {timezone.localtime(run.at):%Y-%m-%d %H:%M}")
        say(f"Profile {run.profile}, {run.numbers['budget']:,} characters, {models}\n")
    if report.rows:
        say(f"{'id':>5}  {'retrieved':<10} {'packed':<7} {'miss':<14} question")
        for row in report.rows:
            say(_line(row))
        say("")
    if run:
        misses = ", ".join(f"{count} {miss.words}" for miss, count in report.misses.items() if count)
        say(f"Retrieved {run.retrieved} of {run.asked}, packed {run.packed}. Misses: {misses or 'none'}.")
    if report.baseline:
        before = report.baseline.run
        changes = f" Since then: {', '.join(report.differences)}." if report.differences else ""
        say(f"The baseline, run {before.id}, packed {before.packed} of {before.asked}.{changes}")
    verdict = report.verdict
    say(f"{verdict.state.words.capitalize()}. {verdict.sentence} {verdict.advice}".strip())


def say_journal(runs: Sequence["WatchRun"]) -> None:
    say("  run  time              profile   budget  asked  retrieved  packed  state")
    for run in runs:
        remarks = [run.state.replace("_", " "), *(["trial"] if run.trial else [])]
        remarks += [f"accepted: {each.reason}".rstrip(": ") for each in run.acceptances.all()]
        say(
            f"{run.id:>5}  {timezone.localtime(run.at):%Y-%m-%d %H:%M}  {run.profile:<8} "
            f"{run.numbers['budget']:>7,} {run.asked:>6} {run.retrieved:>10} {run.packed:>7}  "
            + one_line(", ".join(remarks))
        )


def say_curves(curves: Sequence["Curve"]) -> None:
    for curve in curves:
        say(f"{curve.profile}\n{'budget':>8} {'mean block':>11} {'retrieved':>10} {'packed':>7}")
        for point in curve.points:
            bar = "█" * (BAR_WIDTH * point.packed // max(point.asked, 1))
            say(f"{point.budget:>8,} {point.mean_chars:>11,} {point.retrieved:>10} {point.packed:>7}  {bar}")
        best = curve.best
        say(f"No budget here packs more than {best.budget:,} characters do: {best.packed} of {best.asked}.\n")


def _line(row: "QuestionRow") -> str:
    result = row.result
    if result is None or not result.asked:
        retrieved, packed, miss = "-", "-", result.mark.words if result else "not run yet"
    else:
        retrieved = f"rank {result.rank}" if result.rank else "no"
        packed, miss = ("yes", "") if result.packed else ("no", result.mark.words)
    change = f"  [{row.change}]" if row.change else ""
    ask = one_line(row.question.ask, 64)
    return f"{row.question.id:>5}  {retrieved:<10} {packed:<7} {miss:<14} {ask}{change}"
