"""A run as a person reads it: each question, retrieved beside packed, and what changed since the baseline."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from memory.models import Baseline, Question, State, Watch, WatchRun
from memory.watch import journal
from memory.watch.questions import questions_of
from memory.watch.results import Mark, QuestionResult, expected_by, latest_revision, results_of
from memory.watch.switch import profile_of
from memory.watch.verdict import Verdict

MISSES = (Mark.CUT_BY_BUDGET, Mark.LEFT_OUT, Mark.NOT_RETURNED, Mark.SEARCH_EMPTY)


@dataclass(frozen=True)
class QuestionRow:
    question: Question
    memory_id: int
    # Today's words: the journal keeps none. Empty once the memory has left recall.
    expects: str
    result: QuestionResult | None
    change: str

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.question.id,
            "ask": self.question.ask,
            "origin": self.question.origin,
            "memory": self.memory_id,
            "expects": self.expects,
            "change": self.change,
            "result": self.result and self.result.as_json(),
        }


@dataclass(frozen=True)
class WatchReport:
    watch: Watch
    run: WatchRun | None
    verdict: Verdict
    baseline: Baseline | None
    rows: list[QuestionRow]

    @property
    def misses(self) -> dict[Mark, int]:
        marks = Counter(result.mark for result in results_of(self.run).values()) if self.run else Counter()
        return {miss: marks[miss] for miss in MISSES}

    @property
    def differences(self) -> list[str]:
        """What this run ran under that the baseline did not."""
        if self.run is None or self.baseline is None:
            return []
        before, now = _conditions(self.baseline.run), _conditions(self.run)
        return [
            f"{name.replace('_', ' ')} {before.get(name, 'none')} → {value}"
            for name, value in now.items()
            if before.get(name) != value
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "space": self.watch.space.name,
            "enabled": self.watch.enabled,
            "profile": self.watch.profile,
            "budget": profile_of(self.watch).budget,
            "state": self.verdict.state,
            "sentence": self.verdict.sentence,
            "advice": self.verdict.advice,
            "comparable": len(self.verdict.comparable),
            "lost": list(self.verdict.lost),
            "gained": list(self.verdict.gained),
            "misses": self.misses,
            "differences": self.differences,
            "run": self.run and run_json(self.run),
            "baseline": self.baseline and run_json(self.baseline.run),
            "questions": [row.as_json() for row in self.rows],
        }


def report(watch: Watch, run: WatchRun | None = None) -> WatchReport:
    """Of one run, or with none named, of the watch as it stands."""
    verdict = journal.judge(run) if run else journal.standing(watch)
    run = run or journal.latest_run(watch)
    results = results_of(run) if run else {}
    rows = [
        _row(question, results.get(question.id), verdict)
        for question in questions_of(watch.space)
        # Its words wait for the purge, and must not be shown meanwhile.
        if question.memory.state != State.ERASED
    ]
    rows.sort(key=lambda row: (row.change != "lost", not (row.result and row.result.mark in MISSES)))
    return WatchReport(
        watch, run, verdict, journal.baseline_of(watch, run.profile if run else watch.profile), rows
    )


def run_json(run: WatchRun) -> dict[str, Any]:
    plain = ("id", "by", "profile", "trial", "numbers", "embedder", "reranker", "model_fault", "version")
    counts = ("asked", "retrieved", "packed", "state")
    accepted = [
        {"at": each.accepted_at.isoformat(), "by": each.by, "reason": each.reason}
        for each in run.acceptances.all()
    ]
    fields = {name: getattr(run, name) for name in (*plain, *counts)}
    return fields | {"at": run.at.isoformat(), "accepted": accepted, "results": run.results}


def history(watch: Watch, limit: int) -> list[WatchRun]:
    return list(journal.runs_of(watch).prefetch_related("acceptances")[:limit])


def _row(question: Question, result: QuestionResult | None, verdict: Verdict) -> QuestionRow:
    expected = expected_by(question, timezone.now())
    change = ""
    if question.id in verdict.lost:
        change = "lost"
    elif question.id in verdict.gained:
        change = "gained"
    elif verdict.comparable and question.id not in verdict.comparable:
        change = "not comparable"
    return QuestionRow(
        question, latest_revision(question.memory).id, expected.words if expected else "", result, change
    )


def _conditions(run: WatchRun) -> dict[str, Any]:
    models = {"embedder": run.embedder or "none", "reranker": run.reranker or "none"}
    return {**run.numbers, **models, "version": run.version}
