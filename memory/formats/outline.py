"""Cuts Markdown or plain text into the statements that it makes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memory.formats.records import FormatError

LONGEST_ITEM = 2_000

_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)(?:\[ \]\s+)?")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s+|$)")
_BOLD_HEADING = re.compile(r"\*\*([^*.!?]{1,60})\*\*:?")
_RULE = re.compile(r"[-*_=\s]{3,}")
_TABLE_RULE = re.compile(r"\|[-:|\s]+")
_REASON = re.compile(r"\*{0,2}(Why|How to apply)\b[*:]")
_WRAP_WIDTHS = range(60, 121)
# A line that ends so cannot be a whole statement.
_LEFT_HANGING = re.compile(
    r"(?:[,(–—]|\s-|\b(?:the|an?|of|to|and|or|in|on|for|with|by|from|at|as|is|are|that))$"
)


@dataclass
class Item:
    line: int
    text: str
    heading: str
    lead_in: str = ""  # the parent bullet, or the line with a colon that opened the list


def items(lines: Iterable[tuple[int, str]]) -> Iterator[Item]:
    """One item for each bullet, table row and line of prose. Wrapped lines and code stay with theirs."""
    outline = _Outline()
    try:
        for number, line in lines:
            outline.take(number, line.rstrip())
            while len(outline.items) > 1:
                yield outline.items.pop(0)
    except FormatError:
        yield from outline.items
        raise
    yield from outline.items


class _Outline:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self._heading = ""
        self._parents: list[tuple[int, str]] = []  # by indent; -1 is a line of prose that ends in a colon
        self._columns: list[str] = []
        self._fence = ""
        self._previous = ""
        self._open = False  # the last item is under the present heading, and can be continued
        self._wrapped = False  # this paragraph has shown that it is hard-wrapped
        self._indented_code = False

    def take(self, number: int, line: str) -> None:
        content = line.strip()
        if self._fence or content.startswith(("```", "~~~")):
            self._code(number, line)
        elif "\n" in content:  # A private span: cutting it anywhere would let part of it out.
            self._add(number, _BULLET.sub("", content, count=1) if _BULLET.match(content) else content)
        elif title := _title(line):
            self._heading, self._parents, self._open = title.strip("# "), [], False
        elif content.startswith("|") and content.endswith("|"):
            self._table_row(number, content)
        elif _RULE.fullmatch(content):
            self._rule(number, content)
        elif bullet := _BULLET.match(line):
            self._bullet(number, len(bullet[1].expandtabs(4)), line[bullet.end() :])
        elif content:
            self._prose(number, line)
        self._previous = line

    def _add(self, number: int, text: str, lead_in: str = "") -> None:
        self.items.append(Item(number, text, self._heading, lead_in))
        self._open = True
        self._wrapped = self._indented_code = False

    def _extend(self, number: int, separator: str, text: str) -> None:
        if self._open and len(self.items[-1].text) + len(text) < LONGEST_ITEM:
            self.items[-1].text += separator + text
        else:
            self._add(number, text)

    def _code(self, number: int, line: str) -> None:
        self._extend(number, "\n", line)
        content = line.strip()
        if not self._fence and content.count(content[:3]) == 1:
            self._fence = content[:3]
        elif self._fence and content.startswith(self._fence):
            self._fence = ""

    def _rule(self, number: int, content: str) -> None:
        underlines = content[0] == "=" and self._open and self.items[-1].line == number - 1
        if underlines:
            self._heading = self.items.pop().text
        self._open = False

    def _table_row(self, number: int, content: str) -> None:
        cells = [cell.strip() for cell in content[1:-1].split("|")]
        if not self._previous.lstrip().startswith("|"):
            self._columns = cells
        elif not _TABLE_RULE.fullmatch(content):
            pairs = zip(self._columns + [""] * len(cells), cells, strict=False)
            self._add(number, "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell))

    def _bullet(self, number: int, indent: int, text: str) -> None:
        while self._parents and self._parents[-1][0] >= indent:
            self._parents.pop()
        lead_in = self._parents[-1][1] if self._parents else ""
        if self._open and lead_in.rstrip("*").endswith(":") and self.items[-1].text == lead_in:
            self.items.pop()  # It says nothing alone.
            self._open = False
        self._parents.append((indent, text))
        if text:
            self._add(number, text, lead_in)

    def _prose(self, number: int, line: str) -> None:
        content = line.strip().removeprefix("> ")
        previous = self._previous.strip()
        introduced = self._open and not previous and self.items[-1].text.endswith(":")
        if line.startswith(("    ", "\t")) and (self._indented_code or introduced):
            self._extend(number, "\n", content)
            self._indented_code = True
            return
        self._indented_code = False
        if _REASON.match(content):
            self._extend(number, "\n", content)
            self._wrapped = False
        elif previous and (line[0].isspace() or self._is_wrap(previous, content)):
            self._extend(number, " ", content)
            self._wrapped = not line[0].isspace()
        else:
            self._add(number, content)
            self._parents = [(-1, content)] if content.rstrip("*").endswith(":") else []

    def _is_wrap(self, previous: str, content: str) -> bool:
        """Whether a line goes on from the last. In a plain list of notes, each line stands alone."""
        if len(previous) not in _WRAP_WIDTHS or previous.startswith(("#", "|")):
            return False
        if self._wrapped or _LEFT_HANGING.search(previous):
            return True
        goes_on = content.lstrip("*_(\"'")[:1].islower() or content.startswith(("`", "[["))
        return goes_on and not previous.endswith((*".!?。",))


def _title(line: str) -> str:
    if heading := _HEADING.match(line):
        return line[heading.end() :] or "#"
    bold = _BOLD_HEADING.fullmatch(line)
    return bold[1].rstrip(":") if bold else ""
