"""Words a statement as a note: with the headings and bullets that say what it is about, its date and its origin."""

import re

from memory.formats.dates import instant, machine_time
from memory.formats.outline import LABEL_CHARACTERS, Statement
from memory.formats.records import Note, digest

# With more than this before it, a note is found by its headings and no longer by what it says.
_CONTEXT_CHARACTERS = 2 * LABEL_CHARACTERS
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_STAMP = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
_DATED = re.compile(rf"\[({_STAMP})\]:?\s+|({_STAMP})(?::|\s+[-–—|]|(?<=:\d\d)|(?<=Z))\s+")
_CATEGORY = re.compile(r"\[([a-z][a-z_-]{1,30})\]\s+")
_BARE_HEADING = re.compile(
    r"[\W\d]*((project|long[- ]term|my|daily|session|key|other|general|auto)\W+)*"
    r"(memory(\.md)?|memories|notes?|log|index|inbox|facts|misc|summary|overview|today)?[\W\d]*",
    re.IGNORECASE,
)
# A year, a version or an address names something. A time of day does not.
_NUMBER = re.compile(r"\d+(?:\.\d+)*")


def note_from(statement: Statement, day: str | None, title: str = "") -> Note:
    """`day` and `title` are those of its file."""
    text, stated, category = statement.text.strip(), None, ""
    if (dated := _DATED.match(text)) and (stated := machine_time(dated[1] or dated[2])):
        text = text[dated.end() :]
    if tagged := _CATEGORY.match(text):
        text, category = text[tagged.end() :], tagged[1]
    at = stated or next(filter(None, map(day_in, reversed(statement.headings))), day)
    worded = _in_context(text, [title, *map(_undated, statement.headings), *statement.lead_ins])
    formerly = _first_origin(statement, text, stated, day)
    return Note(
        worded, f"line:{digest(worded, instant(at))}", at, category, formerly=formerly, line=statement.line
    )


def day_in(name: str) -> str | None:
    found = _DAY.match(name)
    return machine_time(found[0]) if found else None


def _in_context(text: str, contexts: list[str]) -> str:
    """A line such as "Port 81" means little without what it stood under. The outermost go if not all fit."""
    worded = text
    for label in map(_label, reversed(contexts)):
        if len(label) > LABEL_CHARACTERS or (_BARE_HEADING.fullmatch(label) and not _NUMBER.fullmatch(label)):
            continue
        if len(worded) - len(text) + len(label) > _CONTEXT_CHARACTERS:
            break
        if not _names(worded, label.rstrip(".")):
            worded = f"{label.rstrip('.')}: {worded}"
    return worded


def _names(text: str, label: str) -> bool:
    """As whole words: "Planning a trip" does not name Ann."""
    folded, wanted = text.lower(), label.lower()
    return wanted in folded and bool(re.search(rf"(?<![a-zà-я\d]){re.escape(wanted)}(?![a-zà-я\d])", folded))


def _first_origin(statement: Statement, text: str, stated: str | None, day: str | None) -> str:
    """As release 0.1.0 made it, from the nearest heading and parent only. Stores know their notes by it."""
    heading, lead_in = "".join(statement.headings[-1:]), "".join(statement.lead_ins[-1:])
    for label in (_label(lead_in), _label(_undated(heading))):
        if (
            len(label) <= LABEL_CHARACTERS
            and not _BARE_HEADING.fullmatch(label)
            and label.lower() not in text.lower()
        ):
            text = f"{label.rstrip('.')}: {text}"
    return f"note:{digest(text, instant(stated or day_in(heading) or day), {})}"


def _undated(heading: str) -> str:
    return re.sub(rf"^{_DAY.pattern}\W*", "", heading)


def _label(context: str) -> str:
    return context.replace("**", "").strip(": ")
