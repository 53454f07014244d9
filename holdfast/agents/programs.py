"""How the coding agents that run hooks differ: their events' names, and the readers of their transcripts."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from memory.formats.claude_code import NewMessages

SESSION_START = "SessionStart"


class TranscriptReader(Protocol):
    """A module of `memory.formats`."""

    read_from: Callable[[str, int, int], NewMessages]
    project_folder: Callable[[str], str]
    typed_text: Callable[[str], str]


class Agent(NamedTuple):
    name: str
    """On the command line, and as the lane."""
    prompt_event: str
    capture_events: tuple[str, ...]
    reader_module: str
    starts_that_drop_context: tuple[str, ...] = ()
    """After these, it throws away what `SessionStart` gave. The opening block then waits for the prompt."""

    @property
    def events(self) -> tuple[str, ...]:
        return (SESSION_START, self.prompt_event, *self.capture_events)

    @property
    def reader(self) -> TranscriptReader:
        # By name, so that no hook pays for loading another agent's reader.
        return cast(TranscriptReader, import_module(self.reader_module))

    def last_compaction(self, transcript: str) -> int:
        """Its place in the transcript, for an agent that sends no `SessionStart` after one. Otherwise 0."""
        find: Callable[[str], int] | None = getattr(self.reader, "last_compaction", None)
        return find(transcript) if find and os.path.isfile(transcript) else 0


CLAUDE_CODE = Agent(
    "claude-code", "UserPromptSubmit", ("Stop", "PreCompact", "SessionEnd"), "memory.formats.claude_code"
)
CODEX = Agent("codex", "UserPromptSubmit", ("Stop", "PreCompact", "SessionEnd"), "memory.formats.codex_live")
# Not PreCompress: it fires before every call of the model, whether or not anything is compressed.
GEMINI = Agent(
    "gemini", "BeforeAgent", ("AfterAgent", "SessionEnd"), "memory.formats.gemini", ("resume", "clear")
)

AGENTS = {agent.name: agent for agent in (CLAUDE_CODE, CODEX, GEMINI)}
