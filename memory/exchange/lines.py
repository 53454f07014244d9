"""The lines of Markdown files that a space has taken in, and the memories that they became."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db.models import F
from more_itertools import sliced

from memory.exchange.items import WRITER
from memory.exchange.journal import Journal
from memory.intake.remember import settle
from memory.models import FollowedLine, InboxEntry, Memory, Space, State, StepKind
from memory.predicates.admission import RefusalCause
from memory.predicates.redaction import clean

_PAGE = 500


@dataclass(frozen=True)
class KnownLine:
    origin: str
    file: str
    text: str


def under(space: str, path: str) -> Iterator[KnownLine]:
    """The lines that were in this file or folder when it was last read."""
    path = clean(path)  # As it was stored.
    standing = FollowedLine.objects.filter(space__name=space, gone=False, file__startswith=path).order_by(
        "id"
    )
    found = [line for line in standing if PurePosixPath(line.file).is_relative_to(path)]
    for page in sliced(found, _PAGE):
        entries = _entries(space, page)
        for line in page:
            entry = entries.get(line.origin)
            text = entry and (entry.memory.text if entry.memory else (entry.draft or {}).get("text"))
            yield KnownLine(line.origin, line.file, text or "")


def by_origin(space: str, origins: Iterable[str]) -> dict[str, FollowedLine]:
    return {line.origin: line for line in FollowedLine.objects.filter(space__name=space, origin__in=origins)}


def entries_of(space: str, origins: list[str]) -> dict[str, InboxEntry]:
    return _entries(space, [line for line in by_origin(space, origins).values() if not line.gone])


def latest_entries(space: str, origins: list[str]) -> dict[str, InboxEntry]:
    """By origin, for lines and for notes that are none. A line that was deleted has an entry only if it was erased."""
    followed = by_origin(space, origins)
    named: dict[str | None, str] = {
        followed[origin].entry_origin if origin in followed else origin: origin for origin in origins
    }
    entries = InboxEntry.objects.filter(space__name=space, origin__in=named).select_related("memory")
    gone = {origin for origin, line in followed.items() if line.gone}
    return {
        named[each.origin]: each for each in entries if named[each.origin] not in gone or was_erased(each)
    }


def was_erased(entry: InboxEntry) -> bool:
    return entry.cause == RefusalCause.ERASED or (
        entry.memory is not None and entry.memory.state == State.ERASED
    )


def was_not_memory(entry: InboxEntry) -> bool:
    return entry.outcome == "refused" and not was_erased(entry)


def own_memory(entry: InboxEntry) -> Memory | None:
    """The current memory that a line became, unless another line or writer has said it too."""
    memory = entry.memory
    if memory is None or memory.state != State.CURRENT or memory.sources.exclude(writer=WRITER).exists():
        return None
    others = InboxEntry.objects.filter(memory=memory).exclude(id=entry.id).values_list("origin", flat=True)
    bases = {origin: origin.partition("~")[0] for origin in others if origin}
    lines = by_origin(memory.space.name, bases.values())
    still_said = (
        base not in lines or (lines[base].entry_origin == origin and not lines[base].gone)
        for origin, base in bases.items()
    )
    return None if any(still_said) else memory


def promote(space: str, origins: list[str]) -> None:
    """A line can change before the flush has come to it, and only a memory can be revised or retired."""
    for entry in entries_of(space, origins).values():
        if not entry.done_at:
            settle(entry.space, entry.id)


def follow(space: Space, lines: dict[str, tuple[str, str]]) -> None:
    """Inside a transaction. By each line's origin: its file, and the origin of its inbox entry."""
    FollowedLine.objects.bulk_create(
        (
            FollowedLine(space=space, origin=key, file=file, entry_origin=entry)
            for key, (file, entry) in lines.items()
        ),
        update_conflicts=True,
        unique_fields=["space", "origin"],
        update_fields=["file", "entry_origin", "gone"],
    )


def unfollow(space: Space, entry_origins: list[str]) -> None:
    """Inside a transaction, for entries that were taken back. A line that had been written again is gone again."""
    origins = [origin.partition("~")[0] for origin in entry_origins]
    followed = FollowedLine.objects.filter(space=space, origin__in=origins, entry_origin__in=entry_origins)
    followed.filter(entry_origin=F("origin")).delete()
    followed.update(gone=True)


def mark_gone(space: str, origins: list[str], journal: Journal) -> None:
    """Inside a transaction."""
    for line in FollowedLine.objects.filter(space__name=space, origin__in=origins, gone=False):
        FollowedLine.objects.filter(id=line.id).update(gone=True)
        journal.record(line.space_id, StepKind.DELETED_LINE, [line.id])


def mark_present(line_ids: list[int]) -> None:
    """Inside a transaction."""
    FollowedLine.objects.filter(id__in=line_ids).update(gone=False)


def _entries(space: str, lines: list[FollowedLine]) -> dict[str, InboxEntry]:
    origins: dict[str | None, str] = {line.entry_origin: line.origin for line in lines}
    entries = InboxEntry.objects.filter(space__name=space, origin__in=origins).select_related("memory")
    return {origins[entry.origin]: entry for entry in entries}
