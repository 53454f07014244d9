"""The commands of Anthropic's memory tool, each in one transaction. A model reads the errors."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import PurePosixPath

from memory import spaces
from memory.db import writing
from memory.errors import Conflict, Invalid, NotFound
from memory.intake import file_notes, inbox, promotion
from memory.models import Space, ToolFile
from memory.predicates.private_spans import without_private_spans
from memory.predicates.redaction import clean
from memory.predicates.tool_files import ROOT, check_file_count, check_file_size, checked_path
from memory.predicates.validation import checked_lane

# A command waits so long for its notes, so that the next recall finds them. The flush does the rest.
PROMOTING_SECONDS = 2
# The API cuts a long error short, and the end of these says what is wrong.
QUOTED_LENGTH = 300
LISTED_MATCHES = 80


@dataclass(frozen=True)
class Entry:
    path: str
    # In bytes. A folder's is that of all its files.
    size: int
    folder: bool


@dataclass(frozen=True)
class Viewed:
    """A file's `text`, or else the `entries` of a folder at any depth."""

    path: str
    size: int
    text: str | None
    entries: list[Entry]


@dataclass(frozen=True)
class Command:
    command: str
    path: str | None = None
    file_text: str | None = None
    old_str: str | None = None
    new_str: str | None = None
    insert_line: int | None = None
    insert_text: str | None = None
    old_path: str | None = None
    new_path: str | None = None


@dataclass(frozen=True)
class Changed:
    """After `str_replace`: the file's text, and the line at which the change begins."""

    text: str | None = None
    line: int | None = None


def view(space: Space | None, path: str) -> Viewed:
    """The root of a space that does not exist yet is an empty folder."""
    path = checked_path(path)
    if space:
        file_notes.cut_erased(space.id)
    sizes = _sizes(space)
    if path not in sizes:
        raise _missing(path)
    if space and sizes[path] is not None:
        file = _file(space, path)
        return Viewed(path, file.size or 0, file.text, [])
    totals = dict.fromkeys(sizes, 0)
    for each, size in sizes.items():
        for holder in (each, *_folders_above(each)):
            totals[holder] += size or 0
    inside = sorted((each for each in sizes if each.startswith(f"{path}/")), key=lambda each: each.split("/"))
    return Viewed(
        path, totals[path], None, [Entry(each, totals[each], sizes[each] is None) for each in inside]
    )


def change(space: str, command: Command, *, lane: str, key: str | None = None) -> Changed:
    lane = checked_lane(lane)
    for text in (command.file_text, command.old_str, command.new_str, command.insert_text):
        check_file_size(text or "")
    if known := Space.objects.filter(name=space).first():
        file_notes.cut_erased(known.id)
    with writing():
        locked = spaces.lock_for_write(space)
        # What is kept under the key holds none of the file's text.
        line = inbox.once(
            locked, key, [lane, asdict(command)], lambda: COMMANDS[command.command](locked, command, lane)
        )
        files = ToolFile.objects.filter(space=locked).values_list("text", flat=True)
        text = files.filter(path=_path(command, "path")).first() if line else None
    file_notes.retire_detached(locked.id)
    promotion.drain(locked, inbox.owed().filter(space=locked, writer=file_notes.WRITER), PROMOTING_SECONDS)
    return Changed(text, line or None)


def _create(locked: Space, command: Command, lane: str) -> int:
    path, text = _path(command, "path"), _text(command, "file_text")
    _make_room(locked, path, adding=1)
    _write(locked, ToolFile(space=locked, path=path), text, lane)
    return 0


def _replace(locked: Space, command: Command, lane: str) -> int:
    file, old = _file(locked, _path(command, "path")), _text(command, "old_str")
    text = file.text or ""
    shown = old if len(old) <= QUOTED_LENGTH else f"{old[:QUOTED_LENGTH]}…"
    if old not in text:
        raise Conflict(
            f"No replacement was performed, old_str `{shown}` did not appear verbatim in {file.path}."
        )
    if text.count(old) > 1:
        lines = ", ".join(map(str, islice(_lines_with(text, old), LISTED_MATCHES)))
        raise Conflict(
            f"No replacement was performed. Multiple occurrences of old_str `{shown}` in lines: {lines}. "
            "Please ensure it is unique"
        )
    _write(locked, file, text.replace(old, _public(command.new_str or "")), lane)
    return next(_lines_with(text, old))


def _insert(locked: Space, command: Command, lane: str) -> int:
    file, inserted = _file(locked, _path(command, "path")), _public(_text(command, "insert_text"))
    lines = file.text.removesuffix("\n").split("\n") if file.text else []
    if command.insert_line is None or not 0 <= command.insert_line <= len(lines):
        raise Conflict(
            f"Invalid `insert_line` parameter: {command.insert_line}. "
            f"It should be within the range [0, {len(lines)}]."
        )
    lines.insert(command.insert_line, inserted.rstrip("\n"))
    _write(locked, file, "\n".join(lines).removesuffix("\n") + "\n", lane)
    return 0


def _delete(locked: Space, command: Command, lane: str) -> int:
    ToolFile.objects.filter(space=locked, path__in=_tree(locked, _path(command, "path"))).only("id").delete()
    return 0


def _rename(locked: Space, command: Command, lane: str) -> int:
    old, new = _path(command, "old_path"), _path(command, "new_path")
    moving = _tree(locked, old)
    if new.startswith(f"{old}/"):
        raise Conflict(f"{old} cannot be moved into itself.")
    _make_room(locked, new, adding=0)
    for file in ToolFile.objects.filter(space=locked, path__in=moving):
        path = checked_path(new + file.path.removeprefix(old), "new_path")
        if file.path == old and file.text is not None:
            file_notes.store(locked, file, path, file.text, lane)  # Its notes are worded with its name.
        else:
            ToolFile.objects.filter(id=file.id).update(path=path)
    return 0


# Each gives the line at which it changed a file, or 0.
COMMANDS: dict[str, Callable[[Space, Command, str], int]] = {
    "create": _create,
    "str_replace": _replace,
    "insert": _insert,
    "delete": _delete,
    "rename": _rename,
}


def _text(command: Command, field: str) -> str:
    value: str | None = getattr(command, field)
    if value is None:
        raise Invalid(field, f"is required for `{command.command}`")
    return value


def _path(command: Command, field: str) -> str:
    return checked_path(_text(command, field), field)


def _public(piece: str) -> str:
    """Alone, so that a private span which it leaves open does not swallow the rest of the file."""
    return without_private_spans(piece)[0]


def _write(locked: Space, file: ToolFile, text: str, lane: str) -> None:
    check_file_size(text)
    file_notes.store(locked, file, file.path, clean(text), lane)


def _lines_with(text: str, wanted: str) -> Iterator[int]:
    found = -1
    while (found := text.find(wanted, found + 1)) >= 0:
        yield text.count("\n", 0, found) + 1


def _sizes(space: Space | None) -> dict[str, int | None]:
    """Every path, with None for a folder. Prefixes are compared here, as SQLite's LIKE ignores case."""
    return {ROOT: None} | dict(
        ToolFile.objects.filter(space=space).values_list("path", "size") if space else ()
    )


def _folders_above(path: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(path).parents[:-1]]


def _missing(path: str) -> NotFound:
    return NotFound(f"The path {path} does not exist. Please provide a valid path.")


def _file(space: Space, path: str) -> ToolFile:
    file = ToolFile.objects.filter(space=space, path=path).first()
    if path == ROOT or (file and file.text is None):
        raise Conflict(f"{path} is a folder, not a file.")
    if file is None:
        raise _missing(path)
    return file


def _tree(locked: Space, path: str) -> list[str]:
    """The path and all under it, to delete or move."""
    if path == ROOT:
        raise Conflict(f"{ROOT} itself cannot be deleted or renamed.")
    if not (found := [each for each in _sizes(locked) if each == path or each.startswith(f"{path}/")]):
        raise NotFound(f"The path {path} does not exist")
    return found


def _make_room(locked: Space, path: str, adding: int) -> None:
    """See that the path is free, and make the folders above it."""
    sizes = _sizes(locked)
    if path in sizes:
        raise Conflict(f"{path} already exists.")
    for folder in _folders_above(path):
        if sizes.get(folder) is not None:
            raise Conflict(f"{folder} is a file, not a folder.")
    missing = [folder for folder in _folders_above(path) if folder not in sizes]
    check_file_count(len(sizes) - 1 + len(missing) + adding)
    ToolFile.objects.bulk_create(ToolFile(space=locked, path=folder) for folder in missing)
