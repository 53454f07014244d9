"""aider's `.aider.chat.history.md`: prompts after `#### `, its own output after `> `, and replies as they came."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from memory.formats.dates import machine_time
from memory.formats.records import ImportedMessage, Record, Skipped, digest

FILE_NAME = ".aider.chat.history.md"
LANE = "aider"

_START = re.compile(r"^# aider chat started at (.*?)\s*$", re.MULTILINE)
_PROMPT, _OUTPUT = re.compile(r"####(?: |$)"), re.compile(r">(?: |$)")
_COMMAND = re.compile(r"/([a-z-]+)(?:\s+|$)|!")
_COMMANDS_THAT_ASK = ("ask", "code", "architect", "context", "help")
_THINKING = re.compile(r"<(thinking-content-\w+)>.*?(?:</\1>|\Z)", re.DOTALL)


@dataclass
class _Passage:
    role: str  # "" for aider's own output
    line: int
    lines: list[str] = field(default_factory=list)


def recognises(head: str, name: str) -> bool:
    return bool(_START.match(head.lstrip()) or (name == FILE_NAME and _START.search(head)))


def read(lines: Iterable[str], head: str, folder: str) -> Iterator[Record]:
    """Each session is a conversation. Its messages all bear the time of its start, the only one that is written."""
    # aider ends its own lines with two spaces, which tell them from a reply's headings and quotations.
    ending = "  " if re.search(r"^(?:####|>) .*  $", head, re.MULTILINE) else ""
    conversation, started, position = "", "", 0
    for passage in _passages(lines, ending):
        text = "\n".join(passage.lines).strip()
        if passage.role == "start":
            conversation, started, position = "", text, 0
        elif passage.role and started and (said := _said(passage.role, text)):
            at = machine_time(started)
            # Two sessions can start in one second, in two projects.
            conversation = conversation or f"aider-{(at or '')[:19]}-{digest(started, said)[:8]}"
            position += 1
            name = digest(position, passage.role, said)
            yield ImportedMessage(
                conversation, name, passage.role, said, at, folder=folder, line=passage.line
            )
        elif text:
            yield Skipped(
                "commands to the tool" if passage.role == "user" else "written by the tool itself",
                passage.line,
            )


def _passages(lines: Iterable[str], ending: str) -> Iterator[_Passage]:
    passage, fenced = _Passage("", 1), False
    for number, written in enumerate(lines, start=1):
        line = written.rstrip("\n")
        is_marked = line.endswith(ending) if ending else not fenced
        role, text = "assistant", line
        if start := _START.match(line):
            role, text = "start", start[1]
        elif is_marked and (mark := _PROMPT.match(line) or _OUTPUT.match(line)):
            role, text = "user" if line.startswith("#") else "", line[mark.end() :].rstrip()
        if role != passage.role or start:
            yield passage
            passage, fenced = _Passage(role, number), False
        if not any(passage.lines):
            passage.line = number
        fenced ^= role == "assistant" and line.startswith("```")
        passage.lines.append(text)
    yield passage


def _said(role: str, text: str) -> str:
    if role == "assistant":
        return _THINKING.sub("", text).strip()
    if command := _COMMAND.match(text):
        return text[command.end() :] if command[1] in _COMMANDS_THAT_ASK else ""
    return "" if text == "<blank>" else text
