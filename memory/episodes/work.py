"""What a conversation's tool calls did. It is folded message by message, so that each is read once."""

import re
from typing import Any

from pydantic import BaseModel

from memory.episodes import commands
from memory.formats.blocks import text_of
from memory.formats.json_values import mapping, mappings, string
from memory.formats.records import Json
from memory.predicates.decisions import is_rejection
from memory.wording import one_line

# Of each kind of thing, the latest so many are kept.
MOST_KEPT = 40
LONGEST_REMARK = 70
LONGEST_ITEM = 120
OUTPUT_READ = 2_000
FOLDERS_KEPT = 3

_WRITES = re.compile(r"edit|write|replace|create_file", re.IGNORECASE)
_PATCHED = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE)
_COMMITTED = re.compile(r"\[[^\]\n]{1,80} [0-9a-f]{7,12}\] ((?:(?!\\n)[^\n])+)")
_COMMIT_MESSAGE = re.compile(r"""git commit\b.*?-\w*m\s+["'](?:\$\(cat <<\S+\s+)?([^"\n]+)""")
# Not every harness marks a failure, and a pipe hides the status.
_FAILED = re.compile(r"(?:exit[ _]code|exited with code)\W{1,3}[1-9]|\b[1-9]\d* failed\b", re.IGNORECASE)
_ERROR_LINE = re.compile(
    r"^\W{0,6}(?:error\b|fatal\b|FAIL|Traceback|panic|npm (?:ERR!|error)|make: \*\*\*|BUILD FAIL)"
    r"|\berror:|\berror [A-Z]+\d|\b[1-9]\d* (?:errors?|fail\w+|problems?)\b|command not found",
    re.IGNORECASE | re.MULTILINE,
)
_TASK_NUMBER = re.compile(r"#(\w+)")
_FINISHED = ("completed", "cancelled", "deleted")


class Call(BaseModel):
    """What a call will have done, if its result says that it succeeded."""

    files: list[str] = []
    commands: list[str] = []
    remark: str = ""
    hides_status: bool = False
    commit: str | None = None
    task: str = ""


class Work(BaseModel):
    # Messages before this position have been read.
    position: int = 0
    acted: bool = False
    last_call: int = 0
    waiting: dict[str, Call] = {}
    # Lists, since PostgreSQL does not keep the order of an object's keys. The latest is last.
    files: list[str] = []
    commits: list[str] = []
    worked: list[tuple[str, str]] = []
    # With the position of the failure.
    failing: list[tuple[str, int]] = []
    to_do: list[tuple[str, str]] = []

    def read(self, position: int, blocks: list[Json]) -> None:
        for block in blocks:
            if block["type"] == "tool_use":
                self.last_call = position
                self._called(string(block.get("id")), string(block.get("name")), mapping(block.get("input")))
            elif call := self.waiting.pop(string(block.get("tool_use_id")), None):
                self._answered(call, block, position)

    def _called(self, call_id: str, tool: str, arguments: Json) -> None:
        self._note_to_dos(tool, arguments)
        command = _command(arguments)
        path = string(arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path"))
        patch = string(arguments.get("input") or arguments.get("patch")) or command
        if path and _WRITES.search(tool):
            call = Call(files=[] if command == "view" else [_short(path)])
        elif patched := _PATCHED.findall(patch):
            call = Call(files=[_short(each) for each in patched[:MOST_KEPT]])
        elif tool == "TaskCreate":
            call = Call(task=one_line(string(arguments.get("subject")), LONGEST_ITEM))
        elif command and not path:
            remark = one_line(string(arguments.get("description")), LONGEST_REMARK)
            # Of one that runs in the background, the result says only that it has started.
            is_unwatched = arguments.get("run_in_background") or command.rstrip().endswith(" &")
            kept = [] if is_unwatched else commands.worth_keeping(command)
            call = Call(commands=kept, remark=remark, commit=_commit(command), hides_status="|" in command)
        else:
            return
        self.acted = True
        self.waiting = dict([*self.waiting.items(), (call_id, call)][-MOST_KEPT:])

    def _answered(self, call: Call, result: Json, position: int) -> None:
        output = text_of(result.get("content"))
        if is_rejection(result):
            return
        ends = f"{output[:OUTPUT_READ]}\n{output[-OUTPUT_READ:]}"
        if result.get("is_error") or (not call.files and _shows_a_failure(ends, call.hides_status)):
            # Of a chain it is not known which part failed.
            if command := " && ".join(call.commands):
                others = [each for each in self.failing if each[0] != command]
                self.failing = _latest([*others, (command, position)])
            return
        self.files = _latest([*(each for each in self.files if each not in call.files), *call.files])
        for command in call.commands:
            self.failing = [
                (failed, at)
                for failed, at in self.failing
                if not any(commands.covers(command, part) for part in failed.split(" && "))
            ]
            remark = dict(self.worked).get(command) or (call.remark if len(call.commands) == 1 else "")
            self.worked = _latest([*(each for each in self.worked if each[0] != command), (command, remark)])
        reported = _COMMITTED.search(ends)
        if call.commit is not None and (subject := reported[1] if reported else call.commit):
            self.commits = _latest([*self.commits, one_line(subject, LONGEST_ITEM)])
        if call.task and (number := _TASK_NUMBER.search(ends)):
            self.to_do = _latest([*self.to_do, (number[1], call.task)])

    def _note_to_dos(self, tool: str, arguments: Json) -> None:
        listed = arguments.get("todos", arguments.get("plan"))
        if isinstance(listed, list):
            still_open = (item for item in mappings(listed) if item.get("status") not in _FINISHED)
            texts = (
                item.get("content") or item.get("step") or item.get("description") for item in still_open
            )
            self.to_do = [("", one_line(text, LONGEST_ITEM)) for text in map(string, texts) if text][
                :MOST_KEPT
            ]
        elif tool == "TaskUpdate" and arguments.get("status") in _FINISHED:
            self.to_do = [item for item in self.to_do if item[0] != str(arguments.get("taskId"))]


def _shows_a_failure(output: str, hides_status: bool) -> bool:
    return bool(_FAILED.search(output) or (hides_status and _ERROR_LINE.search(output)))


def _command(arguments: Json) -> str:
    given = arguments.get("command", arguments.get("cmd"))
    if not isinstance(given, list):
        return string(given)
    words = [string(word) for word in given]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)


def _commit(command: str) -> str | None:
    """The subject as far as the command tells it, or None if it commits nothing."""
    if "git commit" not in command:
        return None
    message = _COMMIT_MESSAGE.search(command[:OUTPUT_READ])
    return one_line(message[1].rstrip("'"), LONGEST_ITEM) if message else ""


def _short(path: str) -> str:
    """With enough folders to tell namesakes apart."""
    return one_line("/".join(re.split(r"[/\\]", path.strip())[-FOLDERS_KEPT - 1 :]), LONGEST_ITEM)


def _latest(items: list[Any]) -> list[Any]:
    return items[-MOST_KEPT:]
