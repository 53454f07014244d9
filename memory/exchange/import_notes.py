"""Imported notes, on their way to the inbox, and what follows when their lines change or go."""

import uuid
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import groupby, islice

from memory.db import writing
from memory.errors import CallerError
from memory.exchange import lines
from memory.exchange.earlier_wording import carried_over
from memory.exchange.items import (
    ERASED_EARLIER,
    MERGED,
    REPEATED,
    WRITER,
    ImportOutcome,
    ImportResult,
    NoteItem,
    invalid,
    not_memory,
)
from memory.exchange.journal import Journal
from memory.formats.records import Json
from memory.importer.fates import Fate, fate_of
from memory.intake import changes, inbox
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.intake.writer import Foreseen, foresee, lock_space
from memory.models import InboxEntry, StepKind
from memory.outcomes import Refused
from memory.predicates import limits, validation
from memory.predicates.redaction import clean

_STILL_WAITING = ImportResult(
    ImportOutcome.SKIPPED, "changes to lines that still wait in the inbox: sync again later"
)


def take(space: str, items: list[NoteItem], dry_run: bool, journal: Journal) -> list[ImportResult]:
    """Another tool's metadata may not fit ours. The note is then kept without that part, and says so."""
    fitting = [item.model_copy(update={"metadata": _fitting(item.metadata)}) for item in items]
    results = _take(space, fitting, dry_run, journal)
    for index, (item, fitted) in enumerate(zip(items, fitting, strict=True)):
        if results[index].outcome is ImportOutcome.ADDED and (
            lost := item.metadata.keys() - fitted.metadata.keys()
        ):
            cause = clean(f"metadata past the limits was left out: {', '.join(sorted(lost))}")[:300]
            results[index] = replace(results[index], cause=cause)
    return results


def _fitting(metadata: Json) -> Json:
    kept: Json = {}
    for key, value in islice(sorted(metadata.items()), limits.METADATA_KEYS):
        with suppress(CallerError):
            validation.checked_metadata({key: value})
            kept[key] = value
    return kept


def _take(space: str, items: list[NoteItem], dry_run: bool, journal: Journal) -> list[ImportResult]:
    drafts = [_draft(item) for item in items]
    if dry_run:
        return _Notes(space, items, journal.began_at).plan(drafts)
    lines.promote(space, [item.replaces for item in items if item.replaces])
    if not any(isinstance(draft, Draft) for draft in drafts):
        return [draft for draft in drafts if isinstance(draft, ImportResult)]
    with writing():
        locked = lock_space(space)
        notes = _Notes(space, items, journal.began_at)
        results = notes.plan(drafts)
        inbox.forget_refused(notes.admitted_now)
        entries = submit(space, notes.submitted, lane=WRITER, writer=WRITER, bulk=True)
        for fate, alike in groupby(entries, lambda entry: notes.foreseen[entry.origin]):
            journal.record(locked.id, StepKind.NOTE, (entry.id for entry in alike), fate)
        lines.follow(locked, notes.followed)
        lines.mark_gone(space, notes.revised, journal)
        _retire_lines(space, notes.dropped, False, journal)
    return results


def retire_deleted_lines(
    space: str, origins: list[str], dry_run: bool, journal: Journal
) -> list[ImportResult]:
    """Retire what deleted lines said, unless something else says it too."""
    if not dry_run:
        lines.promote(space, origins)
    return [result for origin in origins for result in _retire_lines(space, [origin], dry_run, journal)]


def _retire_lines(space: str, origins: list[str], dry_run: bool, journal: Journal) -> list[ImportResult]:
    results = []
    for origin in origins:
        entry = lines.entries_of(space, [origin]).get(origin)
        if entry and not entry.done_at:
            results.append(_STILL_WAITING)
            continue
        memory = lines.own_memory(entry) if entry else None
        if not dry_run:
            with writing():
                if memory:
                    changes.retire(memory, by=WRITER)
                    journal.record(memory.space_id, StepKind.RETIREMENT, [memory.id])
                lines.mark_gone(space, [origin], journal)
        kept = ImportResult(
            ImportOutcome.SKIPPED, "deleted lines whose memory has another source, or had ended already"
        )
        results.append(ImportResult(ImportOutcome.RETIRED) if memory else kept)
    return results


def _draft(item: NoteItem) -> Draft | ImportResult:
    try:
        return Draft(**item.model_dump(exclude={"type", "file", "replaces", "formerly"})).checked()
    except CallerError as error:
        return invalid(error)


class _Notes:
    """Decides what each note of a batch does. It writes nothing."""

    def __init__(self, space: str, items: list[NoteItem], began_at: datetime) -> None:
        self._space, self._began_at = space, began_at
        self._items, reworded = carried_over(space, items)
        origins = [item.origin for item in self._items]
        self._lines = lines.by_origin(space, origins)
        entries = InboxEntry.objects.filter(
            space__name=space, origin__in=[*origins, *(line.entry_origin for line in self._lines.values())]
        )
        self._entries = {entry.origin: entry for entry in entries.select_related("memory")}
        self._earlier = (
            lines.entries_of(space, [item.replaces for item in self._items if item.replaces]) | reworded
        )
        self.submitted: list[Draft] = []
        self.foreseen: dict[str | None, Fate] = {}
        # Entries that admission refused under its rules of that day.
        self.admitted_now: list[InboxEntry] = []
        self.followed: dict[str, tuple[str, str]] = {}
        # The origins of changed lines: those whose memory gets a new version, and the others.
        self.revised: list[str] = []
        self.dropped: list[str] = []

    def plan(self, drafts: list[Draft | ImportResult]) -> list[ImportResult]:
        verdicts = iter(foresee(self._space, [draft for draft in drafts if isinstance(draft, Draft)]))
        return [
            self._one(item, draft, next(verdicts)) if isinstance(draft, Draft) else draft
            for item, draft in zip(self._items, drafts, strict=True)
        ]

    def _one(self, item: NoteItem, draft: Draft, verdict: Refused | Foreseen) -> ImportResult:
        earlier = self._earlier.get(item.replaces)
        if earlier and not earlier.done_at:
            return _STILL_WAITING
        origin = self._entry_origin(item)
        refusal = not_memory(verdict.cause) if isinstance(verdict, Refused) else None
        if origin in self.foreseen:
            return refusal or MERGED
        entry = self._entries.get(origin)
        if entry and lines.was_not_memory(entry) and not refusal:
            self.admitted_now.append(entry)
            entry = None
        outdated = lines.own_memory(earlier) if earlier and not (entry or refusal) else None
        if earlier:
            (self.revised if outdated else self.dropped).append(item.replaces)
        if entry:
            return refusal or self._seen_before(entry)
        size = len(draft.text.encode())
        if refusal or outdated:
            result = refusal or ImportResult(ImportOutcome.REVISED, size=size)
        else:
            result = MERGED if verdict is Foreseen.DUPLICATE else ImportResult(ImportOutcome.ADDED, size=size)
        # Also if it will be refused: the flush is what records a refusal.
        self.submitted.append(replace(draft, origin=origin, replaces=outdated.id if outdated else None))
        self.foreseen[origin] = fate_of(result.outcome, result.cause)
        return result

    def _seen_before(self, entry: InboxEntry) -> ImportResult:
        if lines.was_erased(entry):
            return ERASED_EARLIER
        return MERGED if entry.created_at >= self._began_at else REPEATED

    def _entry_origin(self, item: NoteItem) -> str:
        if not item.file:
            return item.origin
        line = self._lines.get(item.origin)
        origin = line.entry_origin if line else item.origin
        if item.origin in self.followed:
            origin = self.followed[item.origin][1]
        elif line and line.gone and not (origin in self._entries and lines.was_erased(self._entries[origin])):
            origin = f"{item.origin}~{uuid.uuid4().hex}"
        self.followed[item.origin] = item.file, origin
        return origin
