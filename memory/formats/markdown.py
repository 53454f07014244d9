"""Markdown memory folders (MEMORY.md, topic files, daily logs, _inbox.md) and notes in plain text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import PurePosixPath

from memory.formats.dates import machine_time
from memory.formats.note_wording import day_in, note_from
from memory.formats.outline import NumberedLine, Statement, statements
from memory.formats.records import ImportedMessage, Note, Record, Skipped, digest
from memory.formats.text import kept_whole, tidy

MIRROR_MARK = "<!-- Written by holdfast mirror."
MIRROR_STATE = ".holdfast-mirror"
DROP_BOX = "_inbox.md"

Lines = Iterator[NumberedLine]

_FRONT_MATTER_LINES = 200
_FIELD = re.compile(r"\s*([A-Za-z_][\w-]*):(?:\s+(.*))?")
_LINK_TO_FILE = r"(?:\[[^\[\]]*\]\((?!\w+://)[^()#]*\.md(?:#[^()]*)?\)|`?[\w./-]{1,200}\.md`?)"
_POINTER = re.compile(rf"(?:[^:\[\]]{{1,40}}: )?(?:See )?{_LINK_TO_FILE}\s*(?:$|[-–—:,;·|(.])")
_TABLE_POINTER = re.compile(rf"; [^:;]{{1,40}}: {_LINK_TO_FILE}(?:;|$)")
_DERIVED_HEADING = re.compile(r"##\s+(Light Sleep|REM Sleep|Promoted From Short-Term Memory)")
_SESSION = re.compile(r"# Session: (.*)")
_SESSION_FIELD = re.compile(r"\W*(Session Key|Session ID|Source)\b|## Conversation Summary")
_TURN = re.compile(r"(user|assistant): ?(.*)")


def is_a_tools_own(head: str, path: PurePosixPath) -> bool:
    """Whether `read` knows what it is, even though it may hold turns."""
    opening = head.lstrip().split("\n", 3)[:3]
    return path.name in (DROP_BOX, "DREAMS.md") or any(
        line.startswith(MIRROR_MARK) or _SESSION.match(line) for line in opening
    )


def read(lines: Iterable[str], path: PurePosixPath, modified: str | None) -> Iterator[Record]:
    fields, body = _front_matter(enumerate((tidy(line.rstrip("\n")) for line in lines), start=1))
    body = dropwhile(lambda numbered: not numbered[1].strip(), body)
    opening = list(islice(body, 3))
    body = kept_whole(chain(opening, body))
    if any(line.startswith(MIRROR_MARK) for _, line in opening):
        yield Skipped("the mirror's own files")
    elif path.name == "DREAMS.md":
        yield Skipped("derived from other notes")
    elif path.name == DROP_BOX:
        dropped = (dropped_note(line, number) for number, line in body)
        yield from (note._replace(at=note.at or modified) for note in dropped if note)
    elif session := next(filter(None, (_SESSION.match(line) for _, line in opening)), None):
        yield from _session(body, path, machine_time(session[1]) or day_in(path.name) or modified, modified)
    else:
        yield from _document(body, fields, path, modified)


def notes_in(text: str) -> Iterator[Record]:
    """The notes of a piece of Markdown that is no file."""
    return (_record(statement, None) for statement in statements(kept_whole(_numbered(text))))


def notes_in_file(text: str, subject: str, modified: str | None) -> Iterator[Record]:
    """The notes of a file that another file holds. They are about `subject`, unless its front matter has a title."""
    fields, body = _front_matter(_numbered(text))
    return _document(kept_whole(body), {"title": subject} | fields, PurePosixPath(), modified)


def dropped_note(line: str, number: int) -> Note | None:
    """A line of a drop box: `- [2026-03-01] [category] text`, where all but the text is optional."""
    content = tidy(line).strip()
    if not content or re.fullmatch(r"#{1,6} .*|<!--.*-->|[-*_=+ ]+", content):
        return None
    return note_from(Statement(number, re.sub(r"^[-*+•]\s+", "", content)), None)


def _document(
    body: Lines, fields: dict[str, str], path: PurePosixPath, modified: str | None
) -> Iterator[Record]:
    day = day_in(path.name)
    stated = (machine_time(fields.get(key)) for key in ("modified", "updated", "date", "created"))
    written = next(filter(None, stated), modified)
    category = fields.get("category") or fields.get("type", "")
    left_out: list[Skipped] = []
    found = statements(_without_noise(body, left_out))
    first = next(found, None) or Statement(1, fields.get("description", ""))
    for statement in chain([first] if first.text else [], found):
        if path.name.upper() == "MEMORY.MD" and (
            _POINTER.match(statement.text) or _TABLE_POINTER.search(statement.text)
        ):
            yield Skipped("index lines that point to other files", statement.line)
        elif isinstance(note := _record(statement, day, fields.get("title", "")), Note):
            yield note._replace(at=note.at or written, category=note.category or category)
        else:
            yield note
    yield from left_out


def _record(statement: Statement, day: str | None, title: str = "") -> Note | Skipped:
    if statement.is_empty_heading:
        return Skipped("headings with nothing under them", statement.line)
    return note_from(statement, day, title)


def _numbered(text: str) -> Lines:
    return enumerate(re.split(r"\r?\n", tidy(text)), start=1)


def _front_matter(lines: Lines) -> tuple[dict[str, str], Lines]:
    """Read line by line and not as YAML, which much real front matter is not. Blocks may be stacked."""
    head = list(islice(lines, _FRONT_MATTER_LINES))
    fields: dict[str, str] = {}
    while True:
        filled = [(index, line.rstrip()) for index, (_, line) in enumerate(head) if line.strip()]
        rules = [index for index, line in filled if line == "---"]
        if len(rules) < 2 or filled[0][1] != "---" or not _FIELD.fullmatch(filled[1][1]):
            return fields, chain(head, lines)
        for _, line in head[rules[0] : rules[1]]:
            if (field := _FIELD.fullmatch(line.rstrip())) and (value := (field[2] or "").strip("\"'>| ")):
                fields.setdefault(field[1], value)
        head = head[rules[1] + 1 :]


def _without_noise(lines: Lines, left_out: list[Skipped]) -> Lines:
    """Without comments, and without the sections that OpenClaw derives from the daily notes."""
    derived = commented = fenced = False
    for number, line in lines:
        fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
        if fenced:
            if not derived and not commented:
                yield number, line
            continue
        was_derived = derived
        if line.startswith("<!-- openclaw:dreaming:"):
            derived = ":start" in line
        elif re.match(r"#{1,2} ", line):  # The end mark can be missing.
            derived = bool(_DERIVED_HEADING.match(line))
        if derived and not was_derived:
            left_out.append(Skipped("derived from other notes", number))
        if commented or line.lstrip().startswith("<!--"):
            if not (commented or derived or was_derived):
                left_out.append(Skipped("comments", number))
            commented, line = "-->" not in line, line.partition("-->")[2]
        if not derived:
            yield number, line


def _session(body: Lines, path: PurePosixPath, at: str | None, modified: str | None) -> Iterator[Record]:
    """OpenClaw's record of a session: raw turns. Other files with such a title are ordinary notes."""
    lines = list(body)
    turns: list[tuple[int, str, list[str]]] = []
    for number, line in lines:
        if turn := _TURN.match(line):
            turns.append((number, turn[1], [turn[2]]))
        elif turns:
            turns[-1][2].append(line)
    before = [(number, line) for number, line in lines if not turns or number < turns[0][0]]
    if turns or any("Session Key" in line for _, line in before):
        before = [
            (number, line)
            for number, line in before
            if not (_SESSION.match(line) or _SESSION_FIELD.match(line))
        ]
    yield from _document(iter(before), {}, path, modified)
    for position, (number, role, parts) in enumerate(turns):
        if text := "\n".join(parts).strip():
            yield ImportedMessage(path.stem, digest(position, role, text), role, text, at, line=number)
        else:
            yield Skipped("no text", number)
