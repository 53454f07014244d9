"""An episode's text: labelled lines, each of which can be given without the others."""

from enum import StrEnum
from typing import NamedTuple

from memory.predicates.passages import Span

# An episode's category: whether its conversation changed files or ran commands.
WORK, CHAT = "work", "chat"


class Label(StrEnum):
    ASKED = "Asked"
    THEN = "Then"
    PLAN = "Approved plan"
    ENDED = "Ended"
    STOPPED = "Stopped at"
    CHANGED = "Changed"
    COMMIT = "Committed"
    FAILS = "Still fails"
    TO_DO = "To do"
    WORKED = "Worked"


class Line(NamedTuple):
    label: Label
    text: str
    # Of the whole line in the episode's text, with its label.
    span: Span = (0, 0)

    def __str__(self) -> str:
        return f"{self.label}: {self.text}"


def lines_of(text: str) -> list[Line]:
    lines, start = [], 0
    for written in text.split("\n"):
        label, _, rest = written.partition(": ")
        if label in set(Label):
            lines.append(Line(Label(label), rest, (start, start + len(written))))
        start += len(written) + 1
    return lines


def with_remark(command: str, remark: str) -> str:
    return f"`{command}` ({remark})" if remark else f"`{command}`"


def command_in(line: Line) -> str:
    return line.text[1:].partition("`")[0]
