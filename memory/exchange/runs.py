"""Past imports: what each wrote, and where the flush decided otherwise than its importer was told."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from memory.access import Grant, imports_for
from memory.db import writing
from memory.exchange.items import not_memory
from memory.importer.fates import Correction, Fate, fate_of
from memory.intake import inbox
from memory.models import ImportRun, ImportStep, InboxEntry, StepKind
from memory.predicates.admission import RefusalCause
from memory.predicates.limits import IMPORTS_KEPT_DAYS
from memory.wording import counted

KEPT = timedelta(days=IMPORTS_KEPT_DAYS)
_DELETED_AT_ONCE = 5_000
_FATES = {"": Fate.WAITING, "stored": Fate.ADDED, "duplicate": Fate.MERGED, "revised": Fate.REVISED}
_COUNTED = (StepKind.MESSAGE, StepKind.NOTE, StepKind.MEMORY, StepKind.RETIREMENT)


class RunState(StrEnum):
    FLUSHING = "flushing"
    DONE = "done"
    UNDOING = "undoing"
    UNDONE = "undone"


@dataclass(frozen=True)
class PastImport:
    id: str
    files: str
    created_at: datetime
    spaces: list[str]
    state: RunState
    # What it wrote, in words.
    wrote: str
    corrections: list[Correction]

    @property
    def is_changing(self) -> bool:
        return self.state in (RunState.FLUSHING, RunState.UNDOING)


def recent(grant: Grant, limit: int = 20, *, but: Sequence[str] = ()) -> list[PastImport]:
    latest = (
        imports_for(grant)
        .exclude(key__in=but)
        .values("key")
        .annotate(last=Max("id"))
        .order_by("-last")[:limit]
    )
    return [describe(list(imports_for(grant).filter(key=each["key"]))) for each in latest]


def describe(runs: Sequence[ImportRun]) -> PastImport:
    """`runs` are the parts of one import."""
    steps = ImportStep.objects.filter(run__in=runs)
    taken = steps.exclude(foreseen__in=(Fate.ERASED, Fate.SKIPPED))
    kinds: Counter[str] = Counter(dict(taken.values_list("kind").annotate(Count("id"))))
    if all(run.undone_at for run in runs):
        state, corrections = RunState.UNDOING if steps.exists() else RunState.UNDONE, []
    else:
        # In this order, so that an import which is done has no note that is still to be flushed.
        flushing = inbox.backlog(inbox.owed().filter(id__in=_targets(steps, StepKind.NOTE))).pending
        state = RunState.FLUSHING if flushing else RunState.DONE
        corrections = [correction for run in runs for correction in _corrections(run)]
    for correction in corrections:
        kinds[correction.kind] -= correction.count * (correction.fate in (Fate.ERASED, Fate.SKIPPED))
    return PastImport(
        id=runs[0].key,
        files=runs[0].files,
        created_at=min(run.created_at for run in runs),
        spaces=sorted(run.space.name for run in runs),
        state=state,
        wrote=", ".join(counted(kinds[kind], kind.value) for kind in _COUNTED if kinds[kind]),
        corrections=corrections,
    )


def sweep() -> bool:
    """Forget the imports that are too old to be undone. True if more is left."""
    old = ImportRun.objects.filter(created_at__lt=timezone.now() - KEPT)
    if not old.exists():
        return False
    steps = ImportStep.objects.filter(run__in=old, run__undone_at=None)
    with writing():
        ids = list(steps.values_list("id", flat=True)[:_DELETED_AT_ONCE])
        ImportStep.objects.filter(id__in=ids).delete()
        old.filter(steps=None).delete()
    return len(ids) == _DELETED_AT_ONCE


def _corrections(run: ImportRun) -> Iterator[Correction]:
    for foreseen in (Fate.ADDED, Fate.REVISED, Fate.MERGED):
        entries = InboxEntry.objects.filter(
            id__in=_targets(run.steps.filter(foreseen=foreseen), StepKind.NOTE)
        )
        for outcome, cause, count in entries.values_list("outcome", "cause").annotate(Count("id")):
            refusal = not_memory(cause)
            fate = _FATES.get(outcome) or fate_of(refusal.outcome, refusal.cause)
            if fate is not foreseen:
                why = refusal.cause if fate is Fate.SKIPPED else ""
                yield Correction(run.space.name, StepKind.NOTE.value, foreseen, fate, why, count)
    # The flush empties a message that says nothing but what was erased.
    messages = _targets(run.steps.all(), StepKind.MESSAGE)
    emptied = InboxEntry.objects.filter(message__in=messages, cause=RefusalCause.ERASED, message__erased=True)
    if count := emptied.count():
        yield Correction(run.space.name, StepKind.MESSAGE.value, Fate.ADDED, Fate.ERASED, "", count)


def _targets(steps: QuerySet[ImportStep], kind: StepKind) -> QuerySet[ImportStep, int]:
    return steps.filter(kind=kind).values_list("target", flat=True)
