"""The watch and the brief over HTTP, for CI and dashboards that are not on the server."""

from datetime import date
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from console.api.base import Body, grant_of
from memory.access import allowed_prefix, find_space, require_operator
from memory.health import brief
from memory.watch import baseline, journal, questions, report, switch

router = Router(tags=["watch"])

BY = "api"


class NewQuestion(Body):
    ask: str
    memory: int | None = None
    slot: str = ""
    text: str = ""


class NewQuestions(Body):
    space: str
    questions: list[NewQuestion]


class NewRun(Body):
    space: str
    profile: str | None = None
    budget: int | None = None


class NewBaseline(Body):
    space: str
    run: int | None = None
    reason: str = ""


@router.get("watch")
def read_watch(request: HttpRequest, space: str) -> dict[str, Any]:
    """The watch's state, questions and latest run."""
    return report.report(switch.watch_of(find_space(grant_of(request), space))).as_json()


@router.post("watch/questions")
def add_questions(request: HttpRequest, body: NewQuestions) -> dict[str, Any]:
    """Add the questions that are new or, if one is wrong, none."""
    space = find_space(grant_of(request), body.space, write=True)
    added = questions.add(space, [questions.Wanted(**each.model_dump()) for each in body.questions])
    return {"added": [question.id for question in added]}


@router.post("watch/runs")
def run_watch(request: HttpRequest, body: NewRun) -> dict[str, Any]:
    """Ask every question now, and append the run to the journal."""
    watch = switch.watch_of(find_space(grant_of(request), body.space, write=True))
    run = journal.run(watch, by=BY, profile_name=body.profile, budget=body.budget)
    return report.report(watch, run).as_json()


@router.get("watch/runs")
def list_runs(request: HttpRequest, space: str, limit: int = Query(20, ge=1, le=500)) -> dict[str, Any]:  # type: ignore[type-arg]
    """The journal, newest first."""
    watch = switch.watch_of(find_space(grant_of(request), space))
    return {"runs": [report.run_json(run) for run in report.history(watch, limit)]}


@router.post("watch/baseline")
def accept_baseline(request: HttpRequest, body: NewBaseline) -> dict[str, Any]:
    """Make a run the baseline for its profile."""
    watch = switch.watch_of(find_space(grant_of(request), body.space, write=True))
    return report.report(watch, baseline.accept(watch, body.run, by=BY, reason=body.reason).run).as_json()


@router.get("brief")
def read_brief(request: HttpRequest, space: str = "", day: date | None = None) -> dict[str, Any]:
    """The brief as of now, or as it was kept on a day. It needs a token for all spaces."""
    require_operator(grant_of(request))
    return brief.read(day, allowed_prefix(grant_of(request), space)).as_json()
