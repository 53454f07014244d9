"""Follows a Markdown folder: works out which lines changed and which went since it was last imported."""

import re
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from pathlib import Path, PurePath

from memory.formats.parsed_file import ParsedFile
from memory.formats.recognise import followed_path
from memory.formats.records import Json, Note, Record, RefusedFile, Unreadable
from memory.importer.batching import Importer, item_for

_ALIKE = 0.5
_COMPARED_LINES = 200

# Takes a space and a path, and gives the items of `GET import/lines`.
KnownLines = Callable[[str, str], list[Json]]


def sync(
    root: Path, records: Iterable[tuple[ParsedFile, Record]], importer: Importer, known_lines: KnownLines
) -> None:
    routing = importer.routing
    present: dict[str, list[tuple[ParsedFile, Note]]] = {routing.chosen or routing.fallback: []}
    unread: set[PurePath] = set()
    for file, record in records:
        if isinstance(record, Note) and file.followed_as:
            present.setdefault(importer.route(file, record), []).append((file, record))
        else:
            importer.take(file, record)
            if isinstance(record, Unreadable | RefusedFile):
                unread.add(PurePath(followed_path(root, Path(file.name))))
    for space, notes in present.items():
        known = known_lines(space, followed_path(root, root))
        standing = {origin for _, note in notes for origin in (note.origin, note.formerly)}
        # A line is gone only if its file could be read, or is gone itself.
        gone = [
            line for line in known if line["origin"] not in standing and not _is_under(line["file"], unread)
        ]
        origins = {line["origin"] for line in known}
        replaced = _pairs(
            gone, [pair for pair in notes if origins.isdisjoint((pair[1].origin, pair[1].formerly))]
        )
        revised = set(replaced.values())
        for file, note in notes:
            revision = {"replaces": replaced.pop(note.origin)} if note.origin in replaced else {}
            importer.queue(space, item_for(note, file) | revision, file.name, note.line)
        for line in gone:
            if line["origin"] not in revised:
                importer.queue(space, {"type": "gone", "origin": line["origin"]}, line["file"], 0)


def _is_under(file: str, paths: set[PurePath]) -> bool:
    return not paths.isdisjoint([PurePath(file), *PurePath(file).parents])


def _pairs(gone: list[Json], new: Iterable[tuple[ParsedFile, Note]]) -> dict[str, str]:
    """For each new line that is a changed one, the origin of what it was. The most alike pair first."""
    by_file: dict[str, list[Json]] = {}
    for line in gone:
        by_file.setdefault(line["file"], []).append(line)
    candidates = [
        (likeness, note.origin, line["origin"])
        for file, note in new
        for line in by_file.get(file.followed_as, [])[:_COMPARED_LINES]
        if (likeness := _likeness(line["text"], note.text)) >= _ALIKE
    ]
    pairs: dict[str, str] = {}
    taken: set[str] = set()
    for _, origin, earlier in sorted(candidates, reverse=True):
        if origin not in pairs and earlier not in taken:
            pairs[origin] = earlier
            taken.add(earlier)
    return pairs


def _likeness(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, _words(one), _words(other), autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0.0


def _words(text: str) -> list[str]:
    # Scripts without spaces are compared by character.
    return re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]|\w+", text.lower())[:300]
