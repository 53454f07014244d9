"""A space's watch: its runs, questions, baseline and tuning."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages import charts
from console.pages.handling import View, action, link, page
from console.pages.navigation import current_space
from memory.access import find_memory, find_space
from memory.audit import record
from memory.errors import Invalid
from memory.models import Act, Space
from memory.predicates import limits
from memory.predicates.limits import LARGEST_ID
from memory.recall import defined_profiles, receipts
from memory.watch import baseline, journal, question_file, questions, report, suggestions, switch, tuning
from memory.wording import counted

BY = "console"
RUNS_LISTED = 15
RUNS_CHARTED = 120


@page
def watch_page(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    watch = switch.watch_or_none(space) if space else None
    if watch is None:
        offered = suggestions.suggest(space) if space else []
        return render(request, "watch/start.html", {"space": space, "suggestions": offered})
    run_id = _number(request.GET.get("run", ""), "run")
    shown = report.report(watch, None if run_id is None else journal.find_run(watch, run_id))
    runs = report.history(watch, RUNS_CHARTED)
    context = {
        "space": space,
        "report": shown,
        "is_past": shown.run != journal.latest_run(watch),
        "runs": runs[:RUNS_LISTED],
        "history": charts.history_chart(watch, runs),
        "objection": baseline.objection_to(shown.run) if shown.run else "",
        "losses": baseline.losses(shown.run) if shown.run else 0,
        "profiles": defined_profiles.all_for(watch.space.name),
        "default_profile": defined_profiles.for_space(watch.space.name).name,
    }
    return render(request, "watch/watch.html", context)


@page
def tuning_page(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    watch = switch.watch_or_none(space) if space else None
    if watch is None or not watch.questions.exists():
        return redirect(link("watch", space=space and space.name))
    curves, own = tuning.curves(watch), switch.profile_of(watch)
    context = {"space": space, "curves": curves, "own": own, "chart": charts.tuning_chart(curves, own)}
    return render(request, "watch/tuning.html", context)


@page
def suggestions_page(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    offered = suggestions.suggest(space) if space else []
    return render(request, "watch/start.html", {"space": space, "suggestions": offered, "adding": True})


def on_watch(act: Callable[[HttpRequest, Space], str]) -> View:
    """A form's target: it acts, says how that went, and goes back to the watch."""

    @action
    @wraps(act)
    def view(request: HttpRequest) -> HttpResponse:
        space = find_space(grant_of(request), request.POST.get("space", ""))
        messages.success(request, act(request, space))
        return redirect(link("watch", space=space.name))

    return view


@on_watch
def run(request: HttpRequest, space: Space) -> str:
    done = journal.run(switch.watch_of(space), by=BY)
    return f"Run {done.id} is in the journal."


@on_watch
def accept(request: HttpRequest, space: Space) -> str:
    run_id, reason = _posted(request, "run"), request.POST.get("reason", "")
    accepted = baseline.accept(switch.watch_of(space), run_id, by=BY, reason=reason)
    return f"Run {accepted.run_id} is now the baseline."


@on_watch
def configure(request: HttpRequest, space: Space) -> str:
    if "off" in request.POST:
        switch.switch_off(space)
        record(grant_of(request), Act.SETTING, space.name, "switched the watch off")
        return "The watch is off. Its questions and journal are kept."
    budget = _posted(request, "budget")
    used = switch.profile_of(switch.switch_on(space, request.POST.get("profile"), budget))
    record(
        grant_of(request),
        Act.SETTING,
        space.name,
        f"set the watch to {used.name}, {used.budget:,} characters",
    )
    return f"The watch is on, with the profile {used.name} at {used.budget:,} characters."


@on_watch
def add(request: HttpRequest, space: Space) -> str:
    if file := request.FILES.get("file"):
        wanted = question_file.parse(file.read(limits.WATCH_FILE_BYTES + 1))
    else:
        wanted = [questions.Wanted(request.POST.get("ask", ""), text=request.POST.get("text", ""))]
    return _added(len(questions.add(space, wanted)))


@on_watch
def adopt(request: HttpRequest, space: Space) -> str:
    ticked = [_ticked(request, _number(value, "memory") or 0) for value in request.POST.getlist("memory")]
    if not ticked:
        raise Invalid("questions", "tick at least one")
    added = len(questions.add(space, ticked))
    journal.run(switch.watch_of(space), by=BY)
    return f"{_added(added)} Look over this run, and accept it as the baseline."


@on_watch
def remove(request: HttpRequest, space: Space) -> str:
    questions.remove(space, [_posted(request, "question") or 0])
    return "The question is removed."


@action
def expect(request: HttpRequest) -> HttpResponse:
    """From a receipt's page: this turn should get that memory."""
    trial = request.POST.get("trial") == "1"
    receipt = receipts.find_receipt(grant_of(request), _posted(request, "receipt") or 0, trial=trial)
    memory = find_memory(grant_of(request), _posted(request, "memory") or 0)
    added = questions.expect(receipt, memory)
    messages.success(request, _added(len(added)))
    return redirect(link("watch", space=memory.space.name))


def _ticked(request: HttpRequest, memory_id: int) -> questions.Wanted:
    memory, turn = find_memory(grant_of(request), memory_id), _posted(request, f"turn-{memory_id}")
    receipt = receipts.find_receipt(grant_of(request), turn) if turn else None
    return suggestions.as_shown(memory, request.POST.get(f"ask-{memory_id}", ""), receipt)


def _added(number: int) -> str:
    return f"Added {counted(number, 'question')}." if number else "The watch has that already."


def _posted(request: HttpRequest, field: str) -> int | None:
    return _number(request.POST.get(field, ""), field)


def _number(text: str, field: str) -> int | None:
    text = text.strip().removeprefix("#")
    if text and not (text.isdecimal() and len(text) < len(str(LARGEST_ID))):
        raise Invalid(field, "must be a whole number")
    return int(text) if text else None
