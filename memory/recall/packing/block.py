"""The text of a block. Only this module writes it, for a prompt and again for a receipt."""

import re
from collections.abc import Iterable, Mapping, Sequence

from memory.predicates.admission import RECORDS_HEADER, STANDING_HEADER
from memory.predicates.passages import Span
from memory.recall.results import BlockLine, DerivedText, LoadedMemory

OPENING = "<holdfast-memory>\n"
CLOSING = "</holdfast-memory>"
WRAPPER_CHARS = len(OPENING) + len(CLOSING)
# By `BlockLine.standing`.
HEADERS = {True: f"{STANDING_HEADER}\n", False: f"{RECORDS_HEADER}\n"}
GAP = "…"
ERASED = "- (erased since)\n"
LONGEST_NAME = 60

# Also in the spellings that a reader would take for the tag: other case, blanks, invisible characters.
_UNSEEN = r"[\s\x00-\x1f\u00ad\u200b-\u200f\u2060-\u2064\ufeff]*+"
_TAG_NAME = _UNSEEN.join("holdfast") + r"[\W_]{0,3}" + _UNSEEN.join("memory")
_TAG_START = re.compile(rf"[<＜﹤](?={_UNSEEN}[\\/／]{{0,2}}{_UNSEEN}{_TAG_NAME})", re.IGNORECASE)


def write(
    lines: Iterable[BlockLine], memories: Mapping[int, LoadedMemory], derived: Sequence[DerivedText] = ()
) -> str:
    """`lines` come in the order in which they are to stand: the standing ones first."""
    parts, standing, day = [], None, ""
    for line in lines:
        if line.standing != standing:
            standing, day = line.standing, ""
            parts.append(HEADERS[standing])
        if line.day != day:
            day = line.day
            parts.append(heading(day))
        memory = memories.get(line.memory_id)
        parts.append(entry(memory, line.spans, line.mark) if memory else ERASED)
    if derived and standing is not False:
        parts.append(HEADERS[False])
    parts += map(derived_entry, derived)
    return OPENING + "".join(parts) + CLOSING if parts else ""


def heading(day: str) -> str:
    return f"# {day}\n"


def entry(memory: LoadedMemory, spans: tuple[Span, ...], mark: str = "") -> str:
    """A quote starts with `>` and its speaker, so that no name can pass it off as a note or a fact."""
    if memory.kind == "quote":
        label = f"> {_one_line(memory.speaker) or memory.role or 'unknown'}"
    else:
        label = f"- {memory.kind.capitalize()}"
    if mark:
        label += f" ({mark})"
    shown = _lines(memory.text, spans) if memory.kind == "episode" else _spanned(memory.text, spans)
    return _as_data(f"{label}: {shown}")


def derived_entry(addition: DerivedText) -> str:
    return _as_data(f"# {_one_line(addition.title)}, as of {addition.day}\n{addition.text}")


def _spanned(text: str, spans: tuple[Span, ...]) -> str:
    shown = f" {GAP} ".join(text[start:end] for start, end in spans)
    before = f"{GAP} " if spans[0][0] > 0 else ""
    after = f" {GAP}" if spans[-1][1] < len(text) else ""
    return before + shown + after


def _lines(text: str, spans: tuple[Span, ...]) -> str:
    """An episode's lines stand alone, so only a cut within one is marked."""
    return "\n".join(text[start:end] + f" {GAP}" * (text[end : end + 1] not in "\n") for start, end in spans)


def _one_line(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME]


def _as_data(text: str) -> str:
    """Further lines are indented, so none can pose as a heading or as another memory."""
    lines = _TAG_START.sub("‹", text).splitlines()
    return "\n  ".join(line for line in lines if line.strip()) + "\n"
