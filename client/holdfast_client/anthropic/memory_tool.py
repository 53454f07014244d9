"""A back end for Anthropic's memory tool. The server carries out each command, and this words the result."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types import beta

from holdfast_client.calls import new_key
from holdfast_client.errors import ApiError, HoldfastError
from holdfast_client.replies import Json
from holdfast_client.wrapping import recalls
from holdfast_client.wrapping.backlog import backlog
from holdfast_client.wrapping.binding import Server, bind, in_thread

ROOT = "/memories"
LISTED_LEVELS = 2
LINES_AROUND_A_CHANGE = 2

log = logging.getLogger("holdfast")


class MemoryTool(BetaAbstractMemoryTool):
    """The tool `memory_20250818`, with its files in `space`. Their lines are notes that recall finds.

    With `opening`, a view of the root also gives the space's opening block, once for a named `conversation`.
    """

    def __init__(
        self,
        space: str,
        *,
        conversation: str | None = None,
        opening: bool = True,
        lane: str = "memory-tool",
        deadline: float = 10.0,
        server: Server = None,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._binding = bind(space, conversation, (), lane, "opening", deadline, server)
        self._opening = opening

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        began = time.time()
        opens = self._opening and str(command.path).rstrip("/") == ROOT
        with self._as_tool_error(missed_turn_at=began if opens else None):
            found = self._read(command.path or "")
        if found["text"] is None:
            block = self._opening_block(began) if opens else ""
            return "\n\n".join(filter(None, (_listing(command.path, found), block)))
        match command.view_range:
            case [int(first), int(last)]:
                numbered = _numbered(found["text"], first, None if last == -1 else last)
            case _:
                numbered = _numbered(found["text"], 1, None)
        return f"Here's the content of {command.path} with line numbers:\n{numbered}"

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        self._change(command.to_dict(warnings=False))
        return f"File created successfully at: {command.path}"

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        changed = self._change(command.to_dict(warnings=False))
        first, last = changed["line"] - LINES_AROUND_A_CHANGE, changed["line"] + LINES_AROUND_A_CHANGE
        heading = (
            "The memory file has been edited. Here is the snippet showing the change (with line numbers):"
        )
        return f"{heading}\n{_numbered(changed['text'] or '', first, last)}"

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        self._change(command.to_dict(warnings=False))
        return f"The file {command.path} has been edited."

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        self._change(command.to_dict(warnings=False))
        return f"Successfully deleted {command.path}"

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        self._change(command.to_dict(warnings=False))
        return f"Successfully renamed {command.old_path} to {command.new_path}"

    def clear_all_memory(self) -> str:
        """Delete every file. Their notes are retired, and the space's other memories stay."""
        with self._as_tool_error():
            entries = self._read(ROOT)["entries"]
        for entry in entries:
            if entry["path"].rpartition("/")[0] == ROOT:
                self._change({"command": "delete", "path": entry["path"]})
        return "All memory cleared"

    def _read(self, path: str) -> Any:
        return self._binding.api.request("GET", "files", params={"space": self._binding.space, "path": path})

    def _change(self, command: Json) -> Any:
        api = self._binding.api
        with self._as_tool_error():
            # Ours come last: a model must not choose the space.
            body = {**command, "space": self._binding.space, "lane": api.lane}
            return api.request("POST", "files", body, key=new_key())

    def _opening_block(self, began: float) -> str:
        api, space, conversation, _, profile = self._binding
        key = new_key()
        backlog.send_waiting(api)
        try:
            return api.recall(space, profile=profile, conversation=conversation, key=key).block
        except HoldfastError as error:
            recalls.go_without(self._binding, conversation, key, began, error)
            return ""

    @contextmanager
    def _as_tool_error(self, missed_turn_at: float | None = None) -> Iterator[None]:
        """The SDK hands a `ToolError` to the model, which then goes on."""
        try:
            yield
        except HoldfastError as error:
            if isinstance(error, ApiError) and error.code in (
                "not_found",
                "conflict",
                "invalid",
                "too_large",
            ):
                raise ToolError(str(error)) from error
            if missed_turn_at:
                recalls.go_without(
                    self._binding, self._binding.conversation, new_key(), missed_turn_at, error
                )
            else:
                log.warning("The memory tool could not use %s. %s", self._binding.space, error)
            raise ToolError(f"Memory is unavailable ({error.code}). Go on without it, and say so.") from error


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool` for an `AsyncAnthropic` client, with the same arguments."""

    def __init__(self, space: str, **options: Any) -> None:
        super().__init__(cache_control=options.get("cache_control"))
        self._tool = MemoryTool(space, **options)

    async def _execute(self, command: beta.BetaMemoryTool20250818Command) -> Any:
        return await in_thread(self._tool.execute, command)

    view = create = str_replace = insert = delete = rename = _execute

    async def clear_all_memory(self) -> str:
        return await in_thread(self._tool.clear_all_memory)


def _numbered(text: str, first: int, last: int | None) -> str:
    first = max(first, 1)
    return "\n".join(
        f"{number:6}\t{line}" for number, line in enumerate(text.split("\n")[first - 1 : last], first)
    )


def _listing(path: str, folder: Json) -> str:
    lines = [
        f"Here're the files and directories up to {LISTED_LEVELS} levels deep in {path}, excluding hidden items:",
        f"{_size(folder['size'])}\t{path}",
    ]
    for entry in folder["entries"]:
        below = entry["path"].removeprefix(folder["path"])
        if below.count("/") <= LISTED_LEVELS and "/." not in below:
            lines.append(f"{_size(entry['size'])}\t{entry['path']}{'/' if entry['folder'] else ''}")
    return "\n".join(lines)


def _size(count: int) -> str:
    power = sum(count >= 1024**each for each in (1, 2, 3))
    size = count / 1024**power
    return f"{size:.{0 if size.is_integer() else 1}f}{'BKMG'[power]}"
