"""Running a watch, by hand or on its schedule, and what its journal says."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from memory import __version__
from memory.db import writing
from memory.embedding import embedder, reranker
from memory.errors import NotFound
from memory.models import Baseline, Watch, WatchRun
from memory.predicates.due import has_come
from memory.predicates.limits import LARGEST_ID
from memory.watch import bench, switch
from memory.watch.questions import questions_of
from memory.watch.results import results_of
from memory.watch.switch import profile_of
from memory.watch.verdict import Verdict, WatchState, compare, not_armed

STALE_AFTER = timedelta(hours=36)
NO_QUESTIONS = not_armed("It has no questions.", "Add some, or take the suggested ones.")

BETWEEN_RUNS = timedelta(hours=6)
AFTER_A_FAULT = timedelta(hours=1)
BEFORE_THE_BRIEF = timedelta(minutes=30)


def run(
    watch: Watch,
    *,
    by: str,
    profile_name: str | None = None,
    budget: int | None = None,
    now: datetime | None = None,
) -> WatchRun:
    usual = profile_of(watch, profile_name)
    profile = usual.with_budget(budget)
    watch.space.refresh_from_db()
    now = now or timezone.now()
    fault_before = bench.model_fault(profile)
    results = [bench.try_question(profile, watch.space, each, now) for each in questions_of(watch.space)]
    entry = WatchRun(
        watch=watch,
        at=now,
        by=by,
        profile=profile.name,
        trial=profile.budget != usual.budget,
        numbers=profile.numbers(),
        embedder=embedder.status().name,
        reranker=reranker.status().name if profile.rerank else "",
        model_fault=fault_before or bench.model_fault(profile),
        version=__version__,
        results=[result.as_json() for result in results],
        asked=sum(result.asked for result in results),
        retrieved=sum(result.retrieved for result in results),
        packed=sum(result.packed for result in results),
    )
    entry.state = judge(entry).state
    with writing():
        entry.save()
    return entry


def judge(entry: WatchRun) -> Verdict:
    """Against the baseline and the questions that the watch has now."""
    questions = list(entry.watch.questions.order_by("id").values_list("id", flat=True))
    if not questions:
        return NO_QUESTIONS
    baseline = baseline_of(entry.watch, entry.profile)
    before = results_of(baseline.run) if baseline else None
    packs_less = baseline is not None and entry.numbers.get("price", 0) > baseline.run.numbers.get("price", 0)
    return compare(questions, results_of(entry), before, entry.model_fault, packs_less)


def standing(watch: Watch) -> Verdict:
    """The state of the watch itself: its latest run under its own profile, if that is recent."""
    if not watch.enabled:
        return not_armed("It is switched off.", "Switch it on.")
    latest = latest_run(watch)
    if latest is None:
        return not_armed("It has not run yet.", "Run it.") if watch.questions.exists() else NO_QUESTIONS
    verdict = judge(latest)
    if verdict.state is WatchState.HOLDING and timezone.now() - latest.at > STALE_AFTER:
        since = f"{timezone.localtime(latest.at):%Y-%m-%d %H:%M %Z}"
        return not_armed(f"It has not run since {since}.", "Run it, and check that the workers are alive.")
    return verdict


def runs_of(watch: Watch) -> QuerySet[WatchRun]:
    return watch.runs.order_by("-id")


def latest_run(watch: Watch) -> WatchRun | None:
    return runs_of(watch).filter(profile=watch.profile, trial=False).first()


def find_run(watch: Watch, run_id: int) -> WatchRun:
    if entry := watch.runs.filter(id=min(run_id, LARGEST_ID)).first():
        return entry
    raise NotFound(f"The watch of {watch.space.name!r} has no run {run_id}.")


def baseline_of(watch: Watch, profile: str) -> Baseline | None:
    accepted = Baseline.objects.filter(run__watch=watch, run__profile=profile)
    return accepted.select_related("run").order_by("-id").first()


def run_watches() -> bool:
    """Run the watch that has been due for longest."""
    watch = due_watches().order_by("due_at").first()
    if watch is None:
        return False
    now = timezone.now()
    # Claimed first: a watch that keeps failing comes back in an hour, and does not hold up the others.
    claimed = _move_due(watch, now + AFTER_A_FAULT) and watch.questions.exists()
    if claimed and not run(watch, by="schedule").model_fault:
        _move_due(watch, min(now + BETWEEN_RUNS, _next_morning_run(now)))
    return due_watches().exists()


def due_watches() -> QuerySet[Watch]:
    return switch.switched_on().filter(has_come("due_at", timezone.now(), BETWEEN_RUNS))


def _move_due(watch: Watch, moment: datetime) -> bool:
    """False if someone moved it meanwhile: another worker, or an operator who added a question."""
    with writing():
        moved = Watch.objects.filter(id=watch.id, due_at=watch.due_at).update(due_at=moment)
    watch.due_at = moment
    return bool(moved)


def _next_morning_run(now: datetime) -> datetime:
    brief_at = timezone.localtime(now).replace(hour=settings.HOLDFAST.brief_hour, minute=0, second=0)
    times = (brief_at.replace(microsecond=0) - BEFORE_THE_BRIEF + timedelta(days=days) for days in range(3))
    return next(moment for moment in times if moment > now)
