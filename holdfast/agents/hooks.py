"""What each Claude Code event does: give memory at the start and at each prompt, and capture what is new."""

import json
import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from holdfast.agents.delivery import deliver_soon
from holdfast.agents.spool import MissedTurn, Session, Spool, destination, session_name
from holdfast_client import Holdfast, HoldfastError, Unreachable
from memory.formats.claude_code import LANE, project_folder, typed_text
from memory.projects.spaces import current_space, spaces_beside

RECALLING_EVENTS = {"SessionStart": "opening", "UserPromptSubmit": "live"}
EVENTS = (*RECALLING_EVENTS, "Stop", "PreCompact", "SessionEnd")
SOURCES_THAT_LOSE_CONTEXT = ("compact", "clear")
# The rest of the time is kept for writing down that the turn went without memory.
SHARE_OF_TIME_FOR_A_CALL = 0.75


class BadEvent(ValueError):
    pass


class HookEvent(NamedTuple):
    name: str
    conversation: str
    transcript: str
    folder: str
    source: str
    prompt: str

    @classmethod
    def parse(cls, payload: bytes) -> "HookEvent":
        try:
            fields = json.loads(payload.decode("utf-8-sig", "replace"))
        except ValueError as error:
            raise BadEvent(f"standard input is not JSON: {error}") from None
        if not isinstance(fields, dict):
            raise BadEvent("standard input is not a JSON object")

        def text(name: str, required: bool = False) -> str:
            value = fields.get(name)
            if required and not (isinstance(value, str) and value):
                raise BadEvent(f"the event has no {name}")
            return value if isinstance(value, str) else ""

        transcript = text("transcript_path")
        return cls(
            name=text("hook_event_name", required=True),
            conversation=text("session_id", required=True),
            transcript=transcript and os.path.abspath(os.path.expanduser(transcript)),
            folder=text("cwd") or ".",
            source=text("source"),
            prompt=text("prompt"),
        )


def handle(event: HookEvent, deadline: float, answer: Callable[[dict[str, Any]], None]) -> None:
    """Act on an event. `answer` is called before any capture, so that a slow one cannot cost the block."""
    if event.name not in EVENTS:
        return
    spool = Spool()
    try:
        session = _follow(spool, event)
    except OSError as error:
        if event.name not in RECALLING_EVENTS:
            raise
        answer(_recall_without_spool(event, deadline, error))
        return
    if event.name in RECALLING_EVENTS:
        block = _recall(spool, session, event, deadline)
        if output := _output(event, block, spool.take_new_problems()):
            answer(output)
        if block is None:
            return
    try:
        deliver_soon(_client(deadline), spool, session)
    except HoldfastError:
        return  # It stays pending, and the next recall tells the user what is wrong.
    spool.remove_finished()


def _follow(spool: Spool, event: HookEvent) -> Session:
    known = spool.session(session_name(event.conversation, event.transcript))
    # The folder in which the conversation began decides, as it does for the importer. Once something is
    # captured the space is fixed, and until then a mistyped override can be put right.
    space = known.space if known and spool.offset(known) else current_space(_first_folder(event))
    forked_at = known.forked_at if known else time.time() if event.source == "fork" else 0.0
    mid_turn = event.name == "UserPromptSubmit"
    session = Session(event.conversation, event.transcript, space, destination(), mid_turn, forked_at)
    spool.follow(session)
    if event.name == "SessionStart" and event.source in SOURCES_THAT_LOSE_CONTEXT:
        spool.add_reset(session)
    return session


def _first_folder(event: HookEvent) -> str:
    try:
        return project_folder(event.transcript) or event.folder
    except OSError:  # A new conversation has no transcript yet.
        return event.folder


def _recall(spool: Spool, session: Session, event: HookEvent, deadline: float) -> str | None:
    """The block, or None if the server could not be asked."""
    turn = MissedTurn.beginning(session.space, LANE, session.conversation)
    server, space = f"server {session.destination}", f"recall {session.space}"
    try:
        if spool.has_reset(session):
            _client(deadline).reset(session.space, session.conversation)
            spool.remove_reset(session)
        block = _ask(event, session.space, deadline, turn.key)
    except HoldfastError as error:
        if error.may_clear:
            spool.add_missed_turn(turn)
        if not error.is_outage:
            spool.note_problem(space, f"Holdfast gives no memory for {session.space}: {error}")
            return ""
        spool.note_problem(server, _outage(error))
        return None
    spool.clear_problem(server)
    spool.clear_problem(space)
    return block


def _ask(event: HookEvent, space: str, deadline: float, key: str | None = None) -> str:
    recalled = _client(deadline).recall(
        space,
        typed_text(event.prompt) or event.prompt,
        profile=RECALLING_EVENTS[event.name],
        also=spaces_beside(space),
        conversation=event.conversation,
        key=key,
    )
    return recalled.block


def _recall_without_spool(event: HookEvent, deadline: float, error: OSError) -> dict[str, Any]:
    """With nowhere to note that the user was told, they are told at the start of each conversation."""
    problem = f"Holdfast captures nothing, as it cannot write its spool: {error}"
    block = _ask(event, current_space(_first_folder(event)), deadline)
    return _output(event, block, [problem] if event.name == "SessionStart" else [])


def _outage(error: HoldfastError) -> str:
    advice = " Start it with `holdfast up`." if isinstance(error, Unreachable) else ""
    return (
        f"Holdfast is not available, so prompts get no memory. {error}{advice} "
        "Conversations are captured once it is back."
    )


def _client(deadline: float) -> Holdfast:
    seconds = round((deadline - time.monotonic()) * SHARE_OF_TIME_FOR_A_CALL, 1)
    return Holdfast(lane=LANE, timeout=max(seconds, 0.05), retries=0)


def _output(event: HookEvent, block: str | None, problems: list[str]) -> dict[str, Any]:
    output: dict[str, Any] = {}
    if block:
        output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": block}
    if problems:
        output["systemMessage"] = "\n".join(problems)
    return output
