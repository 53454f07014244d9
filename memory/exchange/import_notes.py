"""Imported notes, on their way to the inbox, and what follows when their lines change or go."""

import uuid
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from memory import spaces
from memory.db import writing
from memory.errors import CallerError
from memory.exchange import lines
from memory.exchange.items import WRITER, ImportOutcome, ImportResult, NoteItem, invalid, not_memory
from memory.formats.records import Json
from memory.intake import changes
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.intake.writer import Foreseen, foresee
from memory.models import InboxEntry
from memory.outcomes import Refused
from memory.predicates import limits, validation
from memory.predicates.redaction import clean

_STILL_WAITING = ImportResult(
    ImportOutcome.SKIPPED, "changes to lines that still wait in the inbox: sync again later"
)


def take(space: str, items: list[NoteItem], dry_run: bool) -> list[ImportResult]:
    """Another tool's metadata may not fit ours. The note is then kept without that part, and says so."""
    fitting = [item.model_copy(update={"metadata": _fitting(item.metadata)}) for item in items]
    results = _take(space, fitting, dry_run)
    for index, (item, fitted) in enumerate(zip(items, fitting, strict=True)):
        if results[index].outcome is ImportOutcome.ADDED and (
            lost := item.metadata.keys() - fitted.metadata.keys()
        ):
            cause = clean(f"metadata past the limits was left out: {', '.join(sorted(lost))}")[:300]
            results[index] = replace(results[index], cause=cause)
    return results


def _fitting(metadata: Json) -> Json:
    kept: Json = {}
    for key, value in islice(metadata.items(), limits.METADATA_KEYS):
        with suppress(CallerError):
            validation.checked_metadata({key: value})
            kept[key] = value
    return kept


def _take(space: str, items: list[NoteItem], dry_run: bool) -> list[ImportResult]:
    drafts = [_draft(item) for item in items]
    if dry_run:
        return _Notes(space, items).plan(drafts)
    lines.promote(space, [item.replaces for item in items if item.replaces])
    if not any(isinstance(draft, Draft) for draft in drafts):
        return [draft for draft in drafts if isinstance(draft, ImportResult)]
    with writing():
        locked = spaces.lock_for_write(space)
        notes = _Notes(space, items)
        results = notes.plan(drafts)
        submit(space, notes.submitted, lane=WRITER, writer=WRITER, bulk=True)
        lines.follow(locked, notes.followed)
        lines.mark_gone(space, notes.revised)
        _retire_lines(space, notes.dropped, dry_run=False)
    return results


def retire_deleted_lines(space: str, origins: list[str], dry_run: bool) -> list[ImportResult]:
    """Retire what deleted lines said, unless something else says it too."""
    if not dry_run:
        lines.promote(space, origins)
    return [result for origin in origins for result in _retire_lines(space, [origin], dry_run)]


def _retire_lines(space: str, origins: list[str], dry_run: bool) -> list[ImportResult]:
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
                lines.mark_gone(space, [origin])
        kept = ImportResult(
            ImportOutcome.SKIPPED, "deleted lines whose memory has another source, or had ended already"
        )
        results.append(ImportResult(ImportOutcome.RETIRED) if memory else kept)
    return results


def _draft(item: NoteItem) -> Draft | ImportResult:
    try:
        return Draft(**item.model_dump(exclude={"type", "file", "replaces"})).checked()
    except CallerError as error:
        return invalid(error)


class _Notes:
    """Decides what each note of a batch does. It writes nothing."""

    def __init__(self, space: str, items: list[NoteItem]) -> None:
        self._space = space
        self._items = items
        origins = [item.origin for item in items]
        entries = InboxEntry.objects.filter(space__name=space, origin__in=origins)
        self._seen = set(entries.values_list("origin", flat=True))
        self._lines = lines.by_origin(space, origins)
        self._earlier = lines.entries_of(space, [item.replaces for item in items if item.replaces])
        self.submitted: list[Draft] = []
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
        is_new = origin not in self._seen
        self._seen.add(origin)
        outdated = (
            lines.own_memory(earlier) if earlier and is_new and not isinstance(verdict, Refused) else None
        )
        if earlier:
            (self.revised if outdated else self.dropped).append(item.replaces)
        if is_new:  # Also if it will be refused: the flush is what records a refusal.
            self.submitted.append(replace(draft, origin=origin, replaces=outdated.id if outdated else None))
        if isinstance(verdict, Refused):
            return not_memory(verdict.cause)
        if not is_new or (not outdated and verdict is Foreseen.DUPLICATE):
            return ImportResult(ImportOutcome.REPEATED)
        return ImportResult(
            ImportOutcome.REVISED if outdated else ImportOutcome.ADDED, size=len(draft.text.encode())
        )

    def _entry_origin(self, item: NoteItem) -> str:
        if not item.file:
            return item.origin
        line = self._lines.get(item.origin)
        if item.origin in self.followed:
            origin = self.followed[item.origin][1]
        elif line and line.gone:
            origin = f"{item.origin}~{uuid.uuid4().hex}"
        else:
            origin = line.entry_origin if line else item.origin
            self._seen.update([origin] if line else [])
        self.followed[item.origin] = item.file, origin
        return origin
