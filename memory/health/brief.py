"""The morning brief: what needs attention now, and what happened yesterday."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone
from pydantic import TypeAdapter

from memory.db import writing
from memory.errors import NotFound
from memory.extraction import ledger
from memory.health.finding import Finding, Severity
from memory.health.findings import findings
from memory.health.learned import Learned, learned_on, texts_of
from memory.llm import spend
from memory.llm.health import model_health
from memory.models import Alert, KeptBrief, Purge, Watch
from memory.predicates.scope import covers
from memory.watch import journal, switch
from memory.watch.verdict import WatchState
from memory.wording import counted

KEPT_DAYS = 90
BRIEF_PARTS = ("findings", "watches", "learned", "learned_today")


@dataclass(frozen=True)
class WatchLine:
    space: str
    state: WatchState
    sentence: str
    asked: int
    retrieved: int
    packed: int


@dataclass(frozen=True)
class Extraction:
    model: str
    headline: str
    waiting: int
    parked: int
    calls_yesterday: int
    tokens_yesterday: int


@dataclass(frozen=True)
class Brief:
    day: date
    generated_at: datetime
    findings: list[Finding]
    watches: list[WatchLine]
    extraction: Extraction
    # Yesterday, and since midnight.
    learned: list[Learned]
    learned_today: list[Learned]

    @property
    def yesterday(self) -> date:
        return self.day - timedelta(days=1)

    @property
    def headline(self) -> str:
        severities = [finding.severity for finding in self.findings]
        parts = [
            counted(severities.count(severity), severity.value)
            for severity in (Severity.PROBLEM, Severity.WARNING)
            if severity in severities
        ]
        if parts:
            return f"{' and '.join(parts)}."
        return (
            "Nothing needs attention." if self.watches else "No trouble was found, but recall is not watched."
        )

    def narrowed(self, prefix: str) -> "Brief":
        return replace(
            self,
            findings=[each for each in self.findings if not each.space or covers(prefix, each.space)],
            watches=[each for each in self.watches if covers(prefix, each.space)],
            learned=[each for each in self.learned if covers(prefix, each.space)],
            learned_today=[each for each in self.learned_today if covers(prefix, each.space)],
        )

    def texts(self) -> dict[int, str]:
        return texts_of([*self.learned, *self.learned_today])

    def as_json(self) -> dict[str, Any]:
        texts = {str(memory): text for memory, text in self.texts().items()}
        return {"headline": self.headline, **_STORED.dump_python(self, mode="json"), "texts": texts}


_STORED = TypeAdapter(Brief)


def compose(prefix: str = "") -> Brief:
    now = timezone.now()
    day = timezone.localdate(now)
    yesterday = day - timedelta(days=1)
    return Brief(
        day,
        now,
        findings(prefix=prefix),
        [_watch_line(watch) for watch in switch.switched_on(prefix)],
        _extraction(yesterday),
        learned_on(yesterday, prefix),
        learned_on(day, prefix),
    )


def read(day: date | None = None, prefix: str = "") -> Brief:
    """The brief that was kept on a day or, with none named, one composed now."""
    if day is None:
        return compose(prefix)
    if kept := KeptBrief.objects.filter(day=day).first():
        return _STORED.validate_python(kept.body).narrowed(prefix)
    raise NotFound(f"No brief was kept on {day}.")


def keep(brief: Brief) -> None:
    """The first one of a day stays."""
    with writing():
        kept = KeptBrief(day=brief.day, body=_STORED.dump_python(brief, mode="json"))
        KeptBrief.objects.bulk_create([kept], ignore_conflicts=True)
        KeptBrief.objects.filter(day__lt=brief.day - timedelta(days=KEPT_DAYS)).delete()


def kept_days() -> list[date]:
    return list(KeptBrief.objects.order_by("-day").values_list("day", flat=True))


def _watch_line(watch: Watch) -> WatchLine:
    verdict, run = journal.standing(watch), journal.latest_run(watch)
    figures = (run.asked, run.retrieved, run.packed) if run else (0, 0, 0)
    return WatchLine(watch.space.name, verdict.state, verdict.sentence, *figures)


def _extraction(yesterday: date) -> Extraction:
    health, states = model_health(), ledger.state_counts()
    spent = [each for each in spend.by_day(days=2) if each.day == yesterday]
    return Extraction(
        health.model,
        health.headline,
        waiting=states["waiting"],
        parked=states["parked"],
        calls_yesterday=sum(each.calls for each in spent),
        tokens_yesterday=sum(each.tokens for each in spent),
    )


def purge(erased: Purge) -> None:
    """Briefs and alerts hold a space's name, but none of its text."""
    if not erased.whole_space:
        return
    with writing():
        Alert.objects.filter(space=erased.space_name).delete()
        for kept in KeptBrief.objects.all():
            others = {
                part: [each for each in kept.body[part] if each["space"] != erased.space_name]
                for part in BRIEF_PARTS
            }
            if kept.body | others != kept.body:
                KeptBrief.objects.filter(id=kept.id).update(body=kept.body | others)


def write_brief() -> bool:
    """Keep today's brief, once its hour has come and the watches that are due have run."""
    now = timezone.localtime()
    if now.hour < settings.HOLDFAST.brief_hour or KeptBrief.objects.filter(day=now.date()).exists():
        return False
    if journal.due_watches().exists():
        journal.run_watches()
        return True
    keep(compose())
    return False
