"""Undoes an import, its latest steps first. Once asked for it is owed, and a worker finishes it."""

import time
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from memory.db import writing
from memory.errors import NotFound
from memory.exchange import lines
from memory.extraction import ledger
from memory.intake import titles, undoing
from memory.intake.writer import MemoryWriter, open_writer
from memory.jobs import wake
from memory.models import Conversation, ImportRun, ImportStep, StepKind

BY = "undo"
ROUND_SECONDS = 2.0
STEPS_PER_COMMIT = 500


def undo(runs: Sequence[ImportRun]) -> list[ImportRun]:
    """Works for one round, which finishes a small import. Returns the runs as they are then."""
    asked = ImportRun.objects.filter(id__in=[run.id for run in runs])
    with writing():
        asked.filter(undone_at=None).update(undone_at=timezone.now())
        wake("uploads")
    continue_undoing(asked)
    return list(asked.select_related("space")) or list(runs)


def continue_undoing(among: QuerySet[ImportRun] | None = None) -> bool:
    """True if more is owed."""
    runs = ImportRun.objects.all() if among is None else among
    owed = runs.filter(Exists(ImportStep.objects.filter(run=OuterRef("id"))), space__erased=False)
    deadline = time.monotonic() + ROUND_SECONDS
    while run := owed.exclude(undone_at=None).order_by("-id").first():
        try:
            with open_writer(run.space_id) as writer:
                _undo_some(writer, run)
        except NotFound:
            continue  # The space was erased meanwhile.
        if time.monotonic() > deadline:
            return True
    return False


def _undo_some(writer: MemoryWriter, run: ImportRun) -> None:
    steps = list(run.steps.order_by("-id")[:STEPS_PER_COMMIT])
    targets: dict[str, list[int]] = defaultdict(list)
    for step in steps:
        targets[step.kind].append(step.target)
    entries = targets[StepKind.NOTE] + targets[StepKind.ORIGIN]
    lines.unfollow(writer.space, undoing.take_back_notes(writer, entries, BY))
    lines.mark_present(targets[StepKind.DELETED_LINE])
    undoing.take_back_memories(writer, targets[StepKind.MEMORY], BY)
    undoing.take_back_endings(writer, targets[StepKind.RETIREMENT], BY)
    titles.take_titles_back(targets[StepKind.TITLE])
    shortened = undoing.take_back_messages(writer, targets[StepKind.MESSAGE], BY)
    for conversation in Conversation.objects.filter(id__in={*shortened, *targets[StepKind.CONVERSATION]}):
        conversation_id = conversation.id
        ledger.shorten(conversation_id, undoing.close_up(writer, conversation))
    ImportStep.objects.filter(id__in=[step.id for step in steps]).delete()
