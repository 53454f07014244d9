"""What each event of a coding agent does: give memory at the start and at each prompt, and capture what is new."""

import json
import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from holdfast.agents.delivery import deliver_soon
from holdfast.agents.programs import SESSION_START, Agent
from holdfast.agents.spool import MissedTurn, Session, Spool, destination, session_name
from holdfast_client import Holdfast, HoldfastError, Unreachable
from memory.projects.spaces import current_space, spaces_beside

SOURCES_THAT_LOSE_CONTEXT = ("compact", "clear")
# The rest of the time is kept for writing down that the turn went without memory.
SHARE_OF_TIME_FOR_A_CALL = 0.75


class BadEvent(ValueError):
    pass


class HookEvent(NamedTuple):
    agent: Agent
    name: str
    conversation: str
    transcript: str
    folder: str
    source: str
    prompt: str

    @property
    def is_prompt(self) -> bool:
        return self.name == self.agent.prompt_event

    @property
    def recalls(self) -> bool:
        is_start = self.name == SESSION_START and self.source not in self.agent.starts_that_drop_context
        return self.is_prompt or is_start

    @classmethod
    def parse(cls, agent: Agent, payload: bytes) -> "HookEvent":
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
            agent=agent,
            name=text("hook_event_name", required=True),
            conversation=text("session_id", required=True),
            transcript=transcript and os.path.abspath(os.path.expanduser(transcript)),
            folder=text("cwd") or ".",
            source=text("source"),
            prompt=text("prompt"),
        )


def handle(event: HookEvent, deadline: float, answer: Callable[[dict[str, Any]], None]) -> None:
    """Act on an event. `answer` is called before any capture, so that a slow one cannot cost the block."""
    if event.name not in event.agent.events:
        return
    spool = Spool()
    try:
        session = _follow(spool, event)
    except OSError as error:
        if not event.recalls:
            raise
        answer(_recall_without_spool(event, deadline, error))
        return
    if event.recalls:
        block = _recall(spool, session, event, deadline)
        if output := _output(event, block, spool.take_new_problems()):
            answer(output)
        if block is None:
            return
    try:
        deliver_soon(_client(event, deadline), spool, session)
    except HoldfastError:
        return  # It stays pending, and the next recall tells the user what is wrong.
    spool.remove_finished()


def _follow(spool: Spool, event: HookEvent) -> Session:
    known = spool.session(session_name(event.conversation, event.transcript))
    # The folder in which the conversation began decides, as it does for the importer. Once something is
    # captured or the folder is gone the space is fixed, and until then a mistyped override can be put right.
    if known and (spool.offset(known) or not os.path.isdir(_first_folder(event))):
        space = known.space
    else:
        space = current_space(_first_folder(event))
    forked_at = known.forked_at if known else time.time() if event.source == "fork" else 0.0
    session = Session(
        conversation=event.conversation,
        transcript=event.transcript,
        space=space,
        destination=destination(),
        mid_turn=event.is_prompt,
        forked_at=forked_at,
        agent=event.agent.name,
        last_compaction=event.agent.last_compaction(event.transcript),
    )
    losing_context = (*SOURCES_THAT_LOSE_CONTEXT, *event.agent.starts_that_drop_context)
    announced = event.name == SESSION_START and event.source in losing_context
    if announced or (known and session.last_compaction > known.last_compaction):
        spool.add_reset(session)
    spool.follow(session)
    return session


def _first_folder(event: HookEvent) -> str:
    try:
        return event.agent.reader.project_folder(event.transcript) or event.folder
    except OSError:  # A new conversation has no transcript yet.
        return event.folder


def _recall(spool: Spool, session: Session, event: HookEvent, deadline: float) -> str | None:
    """The block, or None if the server could not be asked."""
    turn = MissedTurn.beginning(session.space, session.agent, session.conversation)
    server, space = f"server {session.destination}", f"recall {session.space}"
    blocks = []
    try:
        if spool.has_reset(session):
            _client(event, deadline).reset(session.space, session.conversation)
            if event.is_prompt:  # The context was lost, and no start has given the opening block since.
                blocks.append(_ask(event._replace(name=SESSION_START, prompt=""), session.space, deadline))
        blocks.append(_ask(event, session.space, deadline, turn.key))
        spool.remove_reset(session)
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
    return "\n\n".join(filter(None, blocks))


def _ask(event: HookEvent, space: str, deadline: float, key: str | None = None) -> str:
    recalled = _client(event, deadline).recall(
        space,
        event.agent.reader.typed_text(event.prompt) or event.prompt,
        profile=None if event.is_prompt else "opening",  # The server knows the space's default.
        also=spaces_beside(space),
        conversation=event.conversation,
        key=key,
    )
    return recalled.block


def _recall_without_spool(event: HookEvent, deadline: float, error: OSError) -> dict[str, Any]:
    """With nowhere to note that the user was told, they are told at the start of each conversation."""
    problem = f"Holdfast captures nothing, as it cannot write its spool: {error}"
    block = _ask(event, current_space(_first_folder(event)), deadline)
    return _output(event, block, [problem] if event.name == SESSION_START else [])


def _outage(error: HoldfastError) -> str:
    advice = " Start it with `holdfast up`." if isinstance(error, Unreachable) else ""
    return (
        f"Holdfast is not available, so prompts get no memory. {error}{advice} "
        "Conversations are captured once it is back."
    )


def _client(event: HookEvent, deadline: float) -> Holdfast:
    seconds = round((deadline - time.monotonic()) * SHARE_OF_TIME_FOR_A_CALL, 1)
    return Holdfast(lane=event.agent.name, timeout=max(seconds, 0.05), retries=0)


def _output(event: HookEvent, block: str | None, problems: list[str]) -> dict[str, Any]:
    output: dict[str, Any] = {}
    if block:
        output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": block}
    if problems:
        output["systemMessage"] = "\n".join(problems)
    return output
