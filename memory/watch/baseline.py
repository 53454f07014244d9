"""Accepting a run as what later runs are compared with."""

from memory import spaces
from memory.db import writing
from memory.errors import Conflict, Invalid
from memory.models import Baseline, Watch, WatchRun
from memory.predicates.limits import REASON_LENGTH
from memory.predicates.redaction import clean
from memory.watch import journal
from memory.watch.results import results_of
from memory.wording import counted


def accept(watch: Watch, run_id: int | None = None, *, by: str, reason: str = "") -> Baseline:
    """With no run named, the latest one that was not a trial."""
    if len(reason) > REASON_LENGTH:
        raise Invalid("reason", f"must be at most {REASON_LENGTH:,} characters")
    reason = clean(reason).strip()
    with writing():
        spaces.lock(watch.space_id)
        latest = journal.runs_of(watch).filter(trial=False).first()
        run = latest if run_id is None else journal.find_run(watch, run_id)
        if run is None:
            raise Conflict("The watch has not run yet. Run it, look over the result, and then accept it.")
        if objection := objection_to(run):
            raise Conflict(f"Run {run.id} cannot be the baseline. {objection}")
        if not reason and (lost := losses(run)):
            worse = f"run {run.id} loses {counted(lost, 'question')} that the baseline found"
            raise Invalid("reason", f"is needed, because {worse}")
        return Baseline.objects.create(run=run, by=by, reason=reason)


def objection_to(run: WatchRun) -> str:
    """Why no reason would make this run a baseline, if so."""
    if run.model_fault:
        return f"It ran on a missing or substituted model. {run.model_fault}"
    if run.trial:
        return "It tried another budget than the watch's own."
    if not run.asked:
        return "It asked no questions."
    if run.embedder and any(result.asked and not result.embedded for result in results_of(run).values()):
        return "Some of its memories were not embedded yet. Run it again when they are."
    return ""


def losses(run: WatchRun) -> int:
    """Questions that the baseline found and this run did not, whether or not they are comparable."""
    baseline = journal.baseline_of(run.watch, run.profile)
    if baseline is None:
        return 0
    now = results_of(run)
    found_before = [question for question, result in results_of(baseline.run).items() if result.packed]
    return sum(now[each].asked and not now[each].packed for each in found_before if each in now)
