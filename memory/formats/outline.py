"""Cuts Markdown or plain text into the statements that it makes.

markdown-it finds the code blocks, headings and tables. The lines between them are read as people write
notes, which CommonMark does not: any deeper indent nests a bullet, `•` is a bullet, a line can stand alone
without a blank one after it, and `---` under a line does not make it a heading.

A note's origin is a hash of its text, so a change to these rules or numbers doubles notes at the next import.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

NumberedLine = tuple[int, str]

_BLOCKS = ("fence", "heading_open", "table_open", "thead_open")
_BATCH_CHARACTERS = 1 << 15
_PARSED_LINE_LENGTH = 4_000
_FENCE_INFO = re.compile(r"(?<=^```)(`*)[^`]+$|(?<=^~~~)(~*)[^~]+$")

_JOINED_LENGTH = 2_000
# A longer heading or parent bullet is a statement, and is not repeated before those under it.
LABEL_CHARACTERS = 120
_BOLD_LEVEL = 7
# "The van is blue" says something by itself, and "Open questions" does not. Without spaces, two characters are a word.
_WORDS_IN_A_STATEMENT = 4
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d]\w*")
_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)(?:\[ \]\s+)?")
_BOLD_HEADING = re.compile(r"\*\*([^*.!?]{1,60})\*\*:?")
_RULE = re.compile(r"[-*_=\s]{3,}")
_REASON = re.compile(r"\*{0,2}(Why|How to apply)\b[*:]")
_WRAP_WIDTHS = range(60, 121)
# A line that ends so cannot be a whole statement.
_UNFINISHED = re.compile(
    r"(?:[,(–—]|\s-|\b(?:the|an?|of|to|and|or|in|on|for|with|by|from|at|as|is|are|that))$"
)


@dataclass
class Statement:
    line: int
    text: str
    headings: tuple[str, ...] = ()  # the outermost first
    lead_ins: tuple[str, ...] = ()  # the parent bullets, under the line with a colon that opened their list
    is_empty_heading: bool = False  # it says nothing, and nothing stands under it


@dataclass
class _Heading:
    level: int
    line: int
    text: str
    uses: int = 0  # the statements that carry it


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In plain text a long run of tildes is an underline or an ornament, and opens no code block."""
    line = state.src[state.bMarks[start] : state.eMarks[start]]
    return line.count("~~~") < 2 and fence(state, start, end, silent)


_MARKDOWN = MarkdownIt("zero").enable(["fence", "heading", "table"])
# A fence also ends a paragraph, and a table, which asks the rules that end a block quote.
_MARKDOWN.block.ruler.at("fence", _fence, {"alt": ["paragraph", "blockquote"]})


def statements(lines: Iterable[NumberedLine]) -> Iterator[Statement]:
    """One for each bullet, table row and line of prose. Wrapped lines and code stay with theirs."""
    outline = _Outline()
    try:
        for number, line, block in _with_blocks(lines):
            outline.take(number, line.rstrip(), block)
            while len(outline.found) > 1:
                yield outline.found.pop(0)
    except Exception:  # What came before an error in the file is kept.
        yield from outline.found
        raise
    outline.end()
    yield from outline.found


def _with_blocks(lines: Iterable[NumberedLine]) -> Iterator[tuple[int, str, str]]:
    """Each line with the type of the block that holds it, or ""."""
    carried: list[str] = []
    for batch in _batches(lines):
        # A code block or table that takes in the added last line is still open: the next batch reopens it.
        source = [*carried, *(_for_parser(line) for _, line in batch), "."]
        tokens: list[Token] = []
        _MARKDOWN.block.parse("\n".join(source), _MARKDOWN, {}, tokens)
        spans = [(t.type, t.map[0], t.map[1]) for t in tokens if t.type in _BLOCKS and t.map]
        blocks = {index: kind for kind, start, end in spans for index in range(start, end)}
        yield from ((*line, blocks.get(index, "")) for index, line in enumerate(batch, len(carried)))
        unclosed = (
            source[start:-1][: 1 if kind == "fence" else 2]
            for kind, start, end in spans
            if end == len(source)
        )
        carried = next(unclosed, [])


def _batches(lines: Iterable[NumberedLine]) -> Iterator[list[NumberedLine]]:
    """markdown-it needs its whole input in memory. A table's header is not parted from the line under it."""
    batch: list[NumberedLine] = []
    size = 0
    try:
        for number, line in lines:
            batch.append((number, line))
            size += len(line) + 1
            if size > _BATCH_CHARACTERS * (8 if "|" in line else 1):
                yield batch
                batch, size = [], 0
    except Exception:
        yield batch
        raise
    yield batch


def _for_parser(line: str) -> str:
    """On one line, without indent, and without text after a fence, which would keep it from closing."""
    return _FENCE_INFO.sub(r"\1\2", " ".join(line.lstrip()[:_PARSED_LINE_LENGTH].split()))


class _Outline:
    def __init__(self) -> None:
        self.found: list[Statement] = []
        self._headings: list[_Heading] = []
        self._header_row: tuple[int, str] | None = None  # until a row follows it
        self._parents: list[tuple[int, str]] = []  # by indent; -1 is a line of prose that ends in a colon
        self._columns: list[str] = []
        self._previous = ""
        self._open = False  # the last statement is under the present heading, and can be continued
        self._wrapped = False  # this paragraph has shown that it is hard-wrapped
        self._indented_code = False

    def take(self, number: int, line: str, block: str) -> None:
        content = line.strip()
        columns = self._columns
        self._columns = (columns or [""]) if content.startswith("|") else []
        in_table = block == "thead_open" or (block == "table_open" and columns)
        if not (in_table or content.startswith("|")):
            self._end_table()
        if block == "fence" or content.startswith(("```", "~~~")):
            self._extend(number, "\n", line)
        elif "\n" in content:  # A private span: cutting it anywhere would let part of it out.
            self._add(number, _BULLET.sub("", content, count=1) if _BULLET.match(content) else content)
        elif title := _title(line, block):
            level = len(content) - len(content.lstrip("#")) or _BOLD_LEVEL
            self._open_heading(_Heading(level, number, title.strip("# ")))
            self._parents, self._open = [], False
        elif _RULE.fullmatch(content):
            if content[0] == "=" and self._open and self.found[-1].line == number - 1:
                self._open_heading(_Heading(1, number - 1, self._take_back()))
            self._open = False
        elif bullet := _BULLET.match(line):
            self._bullet(number, len(bullet[1].expandtabs(4)), line[bullet.end() :])
        elif content[:1] == content[-1:] == "|" or (in_table and "|" in content):
            self._table_row(number, content, columns)
        elif content:
            self._prose(number, line)
        self._previous = line

    def end(self) -> None:
        self._end_table()
        self._close_headings(1)

    def _open_heading(self, heading: _Heading) -> None:
        self._close_headings(heading.level)
        if len(heading.text) > LABEL_CHARACTERS:
            self._append(heading.line, heading.text)
            heading.uses += 1
        self._headings.append(heading)

    def _take_back(self) -> str:
        """The last statement turns out to be a heading, so it does not speak for those above it."""
        for heading in self._headings:
            heading.uses -= 1
        return self.found.pop().text

    def _close_headings(self, level: int) -> None:
        while self._headings and self._headings[-1].level >= level:
            heading = self._headings.pop()
            if heading.uses or not heading.text:
                continue
            # A bold line with nothing under it was emphasis.
            if heading.level == _BOLD_LEVEL or len(_WORD.findall(heading.text)) >= _WORDS_IN_A_STATEMENT:
                self._append(heading.line, heading.text)
            else:
                self.found.append(Statement(heading.line, heading.text, is_empty_heading=True))

    def _end_table(self) -> None:
        if self._header_row:
            self._append(*self._header_row)
            self._header_row, self._open = None, False

    def _append(self, number: int, text: str, lead_ins: tuple[str, ...] = ()) -> None:
        for heading in self._headings:
            heading.uses += 1
        headings = tuple(heading.text for heading in self._headings)
        self.found.append(Statement(number, text, headings, lead_ins))

    def _add(self, number: int, text: str, lead_ins: tuple[str, ...] = ()) -> None:
        self._append(number, text, lead_ins)
        self._open = True
        self._wrapped = self._indented_code = False

    def _extend(self, number: int, separator: str, text: str) -> None:
        if self._open and len(self.found[-1].text) + len(text) < _JOINED_LENGTH:
            self.found[-1].text += separator + text
        else:
            self._add(number, text)

    def _table_row(self, number: int, content: str, columns: list[str]) -> None:
        # Not the parser's cells: it drops those past the last column, and knows no table without a rule.
        cells = [cell.strip() for cell in escapedSplit(re.sub(r"^\||(?<!\\)\|$", "", content))]
        self._columns = columns or cells
        if not columns and content.strip("-:| \t"):
            self._end_table()
            self._header_row = number, "; ".join(filter(None, cells))
        elif content.strip("-:| \t"):
            self._header_row = None
            pairs = zip(columns + [""] * len(cells), cells, strict=False)
            self._add(number, "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell))

    def _bullet(self, number: int, indent: int, text: str) -> None:
        while self._parents and self._parents[-1][0] >= indent:
            self._parents.pop()
        lead_ins = tuple(parent for _, parent in self._parents)
        lead_in = lead_ins[-1] if lead_ins else ""
        if self._open and lead_in.rstrip("*").endswith(":") and self.found[-1].text == lead_in:
            if text and len(lead_in) <= LABEL_CHARACTERS:
                self.found.pop()  # It says nothing alone.
            self._open = False
        self._parents.append((indent, text))
        if text:
            self._add(number, text, lead_ins)

    def _prose(self, number: int, line: str) -> None:
        content = line.strip().removeprefix("> ")
        previous = self._previous.strip()
        introduced = self._open and not previous and self.found[-1].text.endswith(":")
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
        if self._wrapped or _UNFINISHED.search(previous):
            return True
        goes_on = content.lstrip("*_(\"'")[:1].islower() or content.startswith(("`", "[["))
        return goes_on and not previous.endswith((*".!?。",))


def _title(line: str, block: str) -> str:
    # Indented further, it is a comment in code.
    if block == "heading_open" and line.lstrip(" ").startswith("#") and not line.startswith("    "):
        return line.lstrip(" ").lstrip("#").lstrip() or "#"
    bold = _BOLD_HEADING.fullmatch(line)
    return bold[1].rstrip(":") if bold else ""
