"""Sends what is pending in the spool: new transcript lines, and receipts of turns that went without memory.

A hook delivers a little by itself. More than that goes to a detached process that runs this module.
"""

import sys
from collections.abc import Sequence
from datetime import datetime

from holdfast.agents.programs import AGENTS
from holdfast.agents.spool import MissedTurn, Session, Spool
from holdfast_client import ApiError, Holdfast, HoldfastError
from memory.formats.records import ImportedMessage

INLINE_BYTES = 256 * 1024
INLINE_CALLS = 3
READ_BYTES = 1024 * 1024
BATCH_MESSAGES = 200


def deliver_soon(api: Holdfast, spool: Spool, own: Session) -> None:
    """Deliver what fits in a hook's time, its own transcript first, and hand the rest over."""
    sessions = [session for session in spool.pending_sessions() if session.name != own.name]
    if spool.backlog(own) > INLINE_BYTES:
        sessions.append(own)
    elif spool.backlog(own):
        deliver(api, spool, [own], [])
    turns = spool.missed_turns()
    if len(sessions) + len(turns) <= INLINE_CALLS and sum(map(spool.backlog, sessions)) <= INLINE_BYTES:
        deliver(api, spool, sessions, turns)
    elif not spool.is_delivering():
        _detach(own)


def deliver(api: Holdfast, spool: Spool, sessions: Sequence[Session], turns: Sequence[MissedTurn]) -> None:
    """Raises when the server cannot be used at all. What is not delivered stays pending."""
    for session in sessions:
        subject = f"capture {session.space}"
        try:
            _send_transcript(api, spool, session)
        except ApiError as error:
            if error.is_outage:
                raise
            spool.note_problem(subject, f"Holdfast cannot capture into {session.space}: {error}")
        except OSError as error:
            spool.note_problem(subject, f"Holdfast cannot capture {session.transcript}: {error.strerror}.")
        else:
            spool.clear_problem(subject)
    for turn in turns:
        _send_missed_turn(api, turn)
        spool.remove_missed_turn(turn)


def _send_transcript(api: Holdfast, spool: Spool, session: Session) -> None:
    reader = AGENTS[session.agent].reader
    more = True
    while more:
        messages, offset, more = reader.read_from(session.transcript, spool.offset(session), READ_BYTES)
        messages = [message for message in messages if not _is_a_copy(message, session)]
        for conversation in dict.fromkeys(message.conversation for message in messages):
            batch = [message for message in messages if message.conversation == conversation]
            for start in range(0, len(batch), BATCH_MESSAGES):
                _capture(api, spool, session, batch[start : start + BATCH_MESSAGES])
        spool.advance(session, offset)


def _is_a_copy(message: ImportedMessage, session: Session) -> bool:
    if not session.forked_at or not message.at:
        return False
    return datetime.fromisoformat(message.at).timestamp() < session.forked_at


def _capture(api: Holdfast, spool: Spool, session: Session, messages: list[ImportedMessage]) -> None:
    """Halves a refused batch until the message at fault stands alone, so that it holds up no other."""
    body = {"space": session.space, "lane": session.agent, "conversation": messages[0].conversation}
    try:
        api.request("POST", "capture", {**body, "messages": [message.for_capture() for message in messages]})
    except ApiError as error:
        if not error.blames_the_content:
            raise
        if len(messages) > 1:
            middle = len(messages) // 2
            _capture(api, spool, session, messages[:middle])
            _capture(api, spool, session, messages[middle:])
            return
        # Raises if the space's name is at fault: then the transcript stays pending and nothing is skipped.
        api.request("GET", "status", params={"space": session.space})
        spool.note_problem(
            f"skipped {session.name}", f"Holdfast left out a message of {session.transcript}: {error}"
        )


def _send_missed_turn(api: Holdfast, turn: MissedTurn) -> None:
    try:
        api.with_options(lane=turn.lane).report_missed_turn(
            turn.space, at=turn.at, key=turn.key, conversation=turn.conversation
        )
    except ApiError as error:
        if error.may_clear:  # Any other refusal would stand for ever.
            raise


def _detach(own: Session) -> None:
    import subprocess  # Most hooks never get here, and the import costs them several milliseconds.

    # -P keeps the user's project, which is the working directory, from shadowing our modules.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "holdfast.agents.delivery", own.name],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _deliver_in_background(own_name: str) -> None:
    spool = Spool()
    own = spool.session(own_name)
    with spool.delivering():
        try:
            deliver(Holdfast(retries=0), spool, [own] if own and spool.backlog(own) else [], [])
            deliver(Holdfast(retries=0), spool, spool.pending_sessions(), spool.missed_turns())
        except HoldfastError:
            sys.exit(1)  # It stays pending, and the next recall tells the user what is wrong.


if __name__ == "__main__":
    _deliver_in_background(sys.argv[1])
