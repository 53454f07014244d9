"""Keeps the notes of a memory tool's file in step with its text, and its text in step with erasures."""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from django.db.models import Q
from django.utils import timezone

from memory.db import writing
from memory.errors import Invalid, NotFound
from memory.formats.note_wording import day_in, note_from
from memory.formats.outline import Statement, statements
from memory.formats.text import tidy
from memory.intake import erasure
from memory.intake.drafts import Draft
from memory.intake.endings import earlier_versions
from memory.intake.erased_copies import ErasedTextCopies
from memory.intake.fingerprints import Fingerprints
from memory.intake.remember import submit
from memory.intake.writer import admit_draft, open_writer
from memory.models import FileNote, InboxEntry, Memory, Purge, Source, Space, State, ToolFile
from memory.predicates import limits
from memory.predicates.admission import RefusalCause
from memory.predicates.dedup import is_near
from memory.predicates.passages import cut
from memory.predicates.redaction import clean
from memory.predicates.validation import checked_time

WRITER = "memory_tool"
RETIRED_AT_ONCE = 50
# How far ahead, among lines that changed together, an earlier wording is looked for.
PAIRING_WINDOW = 10

_ERASED = Q(entry__memory__state=State.ERASED) | Q(entry__cause=RefusalCause.ERASED)


def store(locked: Space, file: ToolFile, path: str, text: str, lane: str) -> None:
    """Under the space's lock: save a file, and submit a note for each statement that is new in it."""
    before = _drafts(file.path, file.text or "")[0]
    after, file.line_numbers = _drafts(path, text)
    file.path, file.text, file.size = path, text, len(text.encode())
    file.save()
    known = {note.key: note for note in file.notes.select_related("entry")}
    new = {
        key: draft
        for key, draft in after.items()
        if key not in known and admit_draft(locked.name, draft).texts
    }
    gone = {key: note for key, note in known.items() if key not in after}
    file.notes.filter(key__in=gone).update(file=None)
    own, revised = _own_memories(gone.values()), []
    for old_key, new_key in _rewordings(before, after):
        if old_key in gone and new_key in new and (memory := own.get(gone[old_key].id)):
            new[new_key] = replace(new[new_key], replaces=memory.id)
            revised.append(gone[old_key])
    _forget(revised)
    # With an origin, an entry is kept for good.
    drafts = [replace(draft, origin=f"file:{uuid.uuid4().hex}") for draft in new.values()]
    entries = submit(locked.name, drafts, lane=lane, writer=WRITER)
    FileNote.objects.bulk_create(
        FileNote(space=locked, file=file, key=key, entry=entry)
        for key, entry in zip(new, entries, strict=True)
    )


def retire_detached(space_id: int) -> None:
    """Retire the notes of lines and files that were deleted, a few in each transaction."""
    detached = FileNote.objects.filter(space_id=space_id, file=None).select_related("entry")
    while detached.exists():
        with open_writer(space_id) as writer:
            notes = list(detached[:RETIRED_AT_ONCE])
            for memory in set(_own_memories(notes).values()):
                writer.end(memory, State.RETIRED, timezone.now(), WRITER)
            _forget(notes)


def cut_erased(space_id: int) -> None:
    """Take the lines whose notes were erased out of their files. Every reader and writer does so first."""
    erased = FileNote.objects.filter(_ERASED, space_id=space_id)
    for seen in ToolFile.objects.filter(id__in=erased.values("file")):
        wordings = [statement.text for statement in _erased_statements(seen)]
        # A captured call of the tool holds the line as it was written, not as its note words it.
        erased_words = Fingerprints.of(wordings)
        search = ErasedTextCopies(space_id, erased_words, wordings, spoken=True)
        with open_writer(space_id) as writer:
            if not (file := ToolFile.objects.filter(id=seen.id).first()):
                continue
            numbers = _erased_lines(file)
            copies = search.find(erased_words)
            if repeating := _worded_under(file) | erasure.cut_copies(writer, copies, erased_words, WRITER):
                erasure.write_tombstones(writer, repeating)
            lines = enumerate((file.text or "").split("\n"), start=1)
            rest = "\n".join(line for number, line in lines if number not in numbers)
            lane = _lane_of(file)
            _forget(erased.filter(file=file))
            store(writer.space, file, file.path, rest, lane)
        retire_detached(space_id)


def purge(erased: Purge) -> None:
    files = ToolFile.objects.filter(space_id=erased.space_id)
    if erased.whole_space:
        for file in files.only("id"):
            with writing():
                file.delete()
        return
    try:
        cut_erased(erased.space_id)
        if not erased.memory_ids and erased.conversation_name is None:  # Stored secrets were redacted.
            for file_id in files.exclude(text=None).values_list("id", flat=True):
                _redact(erased.space_id, file_id)
    except NotFound:
        return  # The space was erased meanwhile, and a purge of its own is owed.


def _redact(space_id: int, file_id: int) -> None:
    with open_writer(space_id) as writer:
        file = ToolFile.objects.filter(id=file_id).first()
        if file and file.text and (cleaned := clean(file.text)) != file.text:
            store(writer.space, file, file.path, cleaned, _lane_of(file))
    retire_detached(space_id)


def _statements(text: str) -> list[Statement]:
    numbered = enumerate((tidy(line).rstrip("\r") for line in text.split("\n")), start=1)
    found = (each for each in statements(numbered) if each.text.strip() and not each.is_empty_heading)
    return sorted(found, key=lambda statement: statement.line)


def _drafts(path: str, text: str) -> tuple[dict[str, Draft], dict[str, list[int]]]:
    """By key, in the file's order: its notes, worded as an import words them, and the lines of each."""
    name, lines, found = PurePosixPath(path), text.split("\n"), _statements(text)
    drafts: dict[str, Draft] = {}
    numbers: defaultdict[str, list[int]] = defaultdict(list)
    for statement, following in zip(found, [*found[1:], None], strict=False):
        note = note_from(
            statement, day_in(name.name), "" if day_in(name.name) else re.sub("[_-]", " ", name.stem)
        )
        words = " ".join(statement.text.split())
        later = range(statement.line + 1, following.line if following else len(lines) + 1)
        own = [
            n for n in later if (line := " ".join(tidy(lines[n - 1]).split()).lstrip("> ")) and line in words
        ]
        for part, piece in enumerate([note.text] if len(note.text) <= limits.NOTE_LENGTH else cut(note.text)):
            key = f"{note.origin}:{part}"
            drafts[key] = Draft(piece, category=note.category, at=_time(note.at))
            numbers[key] += [statement.line, *own]
    return drafts, dict(numbers)


def _time(stated: str | None) -> datetime | None:
    try:
        return checked_time(datetime.fromisoformat(stated), "at") if stated else None
    except Invalid:
        return None  # The file is kept whatever dates it names.


def _rewordings(before: dict[str, Draft], after: dict[str, Draft]) -> Iterator[tuple[str, str]]:
    """The keys of each statement that an edit changed in place, from before and after it."""
    old, new = [*before], [*after]
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        went = [key for key in old[old_start:old_end] if key not in after]
        came = [key for key in new[new_start:new_end] if key not in before]
        is_one_for_one = len(went) == len(came) == 1
        for key in came:
            for earlier in went[:PAIRING_WINDOW]:
                if is_one_for_one or is_near(before[earlier].text, after[key].text):
                    went.remove(earlier)
                    yield earlier, key
                    break


def _own_memories(notes: Iterable[FileNote]) -> dict[int, Memory]:
    """By each note's id, its current memory, unless another file or writer says it too.

    While its entry waits in the inbox, that is the memory which it was to replace.
    """
    ids = {note.id: note.entry.memory_id or (note.entry.draft or {}).get("replaces") for note in notes}
    wanted = set(filter(None, ids.values()))
    by_others = (
        Source.objects.filter(memory__in=wanted).exclude(writer=WRITER).values_list("memory", flat=True)
    )
    in_files = FileNote.objects.filter(entry__memory__in=wanted, file__isnull=False)
    shared = {*by_others, *in_files.values_list("entry__memory", flat=True)}
    memories = Memory.objects.filter(state=State.CURRENT).in_bulk(wanted - shared)
    return {note_id: memories[memory_id] for note_id, memory_id in ids.items() if memory_id in memories}


def _forget(notes: Iterable[FileNote]) -> None:
    """With their entries, so that one which still waits is never promoted."""
    InboxEntry.objects.filter(id__in=[note.entry_id for note in notes]).delete()


def _lane_of(file: ToolFile) -> str:
    return file.notes.order_by("-id").values_list("entry__lane", flat=True).first() or WRITER


def _erased_lines(file: ToolFile) -> set[int]:
    keys = file.notes.filter(_ERASED).values_list("key", flat=True)
    return {number for key in keys for number in file.line_numbers.get(key, ())}


def _erased_statements(file: ToolFile) -> list[Statement]:
    numbers = _erased_lines(file)
    return [statement for statement in _statements(file.text or "") if statement.line in numbers]


def _worded_under(file: ToolFile) -> set[int]:
    """The memories of bullets under an erased one, whose wording repeats it."""
    parents = {statement.text for statement in _erased_statements(file)}
    lines = {each.line for each in _statements(file.text or "") if parents.intersection(each.lead_ins)}
    keys = [key for key, numbers in file.line_numbers.items() if lines.intersection(numbers)]
    memories = Memory.objects.filter(id__in=file.notes.filter(key__in=keys).values("entry__memory"))
    return {version.id for memory in memories for version in (memory, *earlier_versions(memory))}
