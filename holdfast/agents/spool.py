"""What hooks have yet to deliver, as small files under HOLDFAST_HOME/spool: paths and offsets, never text.

Hooks of several conversations run at once and can be killed at any point. So each file is replaced whole,
work is recorded before it is attempted, and the server ignores whatever arrives twice.
"""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from holdfast.agents.programs import AGENTS, CLAUDE_CODE
from holdfast_client.client import new_key
from holdfast_client.location import home

ABANDONED_AFTER = 5 * 60
REMOVED_AFTER = 24 * 60 * 60
RESET_EXPIRES_AFTER = 30 * REMOVED_AFTER
DELIVERY_EXPIRES_AFTER = 120
LOOPBACK_URL = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/.*)?")


class Session(NamedTuple):
    conversation: str
    transcript: str
    space: str
    destination: str
    mid_turn: bool
    forked_at: float
    """Messages from before this time are copies of another conversation's. 0 if it is no fork."""
    agent: str = CLAUDE_CODE.name
    last_compaction: int = 0

    @property
    def name(self) -> str:
        return session_name(self.conversation, self.transcript)


class MissedTurn(NamedTuple):
    key: str
    space: str
    lane: str
    conversation: str | None
    destination: str
    at: str

    @classmethod
    def beginning(cls, space: str, lane: str, conversation: str | None = None) -> "MissedTurn":
        """The record to keep if the turn that begins now does not reach the server."""
        return cls(new_key(), space, lane, conversation, destination(), datetime.now(UTC).isoformat())


def session_name(conversation: str, transcript: str) -> str:
    return _digest(f"{conversation}\n{transcript}")


def destination() -> str:
    """Which server pending work is for, so that one project's transcript never goes to another's server."""
    url = os.environ.get("HOLDFAST_URL", "").rstrip("/")
    return "local" if not url or LOOPBACK_URL.fullmatch(url) else _digest(url)


class Spool:
    def __init__(self) -> None:
        self.folder = home() / "spool"

    def session(self, name: str) -> Session | None:
        fields = self._load(f"{name}.session")
        if isinstance(fields, dict):
            fields = Session._field_defaults | fields  # Release 0.1.0 wrote fewer.
        return Session(**fields) if _fits(fields, Session._fields) and fields["agent"] in AGENTS else None

    def follow(self, session: Session) -> None:
        self._save(f"{session.name}.session", session._asdict())

    def offset(self, session: Session) -> int:
        offset = self._load(f"{session.name}.offset")
        return offset if isinstance(offset, int) and offset >= 0 else 0

    def advance(self, session: Session, offset: int) -> None:
        self._save(f"{session.name}.offset", offset)

    def backlog(self, session: Session) -> int:
        """The bytes of a transcript that the server has not had."""
        if not os.path.isfile(session.transcript):
            return 0
        size, offset = os.path.getsize(session.transcript), self.offset(session)
        return size if offset > size else size - offset

    def pending_sessions(self) -> list[Session]:
        """Those with a backlog. One in mid-turn is left to its own hooks, unless it has long been idle."""
        return [
            session
            for path in self.folder.glob("*.session")
            if (session := self.session(path.stem))
            and session.destination == destination()
            and self.backlog(session)
            and (not session.mid_turn or _age(Path(session.transcript)) > ABANDONED_AFTER)
        ]

    def remove_finished(self) -> None:
        """Stop following old transcripts. One that is resumed later is read again, which doubles nothing."""
        for path in self.folder.glob("*.session"):
            if _age(path) < REMOVED_AFTER:
                continue
            session = self.session(path.stem)
            if session is None or not self._is_needed(session):
                for suffix in (".offset", ".session"):
                    path.with_suffix(suffix).unlink(missing_ok=True)
        for path in self.folder.glob("*.reset"):
            if _age(path) > RESET_EXPIRES_AFTER:
                path.unlink(missing_ok=True)

    def _is_needed(self, session: Session) -> bool:
        return bool(self.backlog(session) or (session.forked_at and os.path.isfile(session.transcript)))

    def add_reset(self, session: Session) -> None:
        self._save(_reset_name(session), True)

    def has_reset(self, session: Session) -> bool:
        return (self.folder / _reset_name(session)).exists()

    def remove_reset(self, session: Session) -> None:
        self._remove(_reset_name(session))

    def add_missed_turn(self, turn: MissedTurn) -> None:
        self._save(f"{turn.key}.turn", turn._asdict())

    def missed_turns(self) -> list[MissedTurn]:
        loaded = (self._load(path.name) for path in self.folder.glob("*.turn"))
        turns = (MissedTurn(**fields) for fields in loaded if _fits(fields, MissedTurn._fields))
        return sorted((turn for turn in turns if turn.destination == destination()), key=lambda turn: turn.at)

    def remove_missed_turn(self, turn: MissedTurn) -> None:
        self._remove(f"{turn.key}.turn")

    def note_problem(self, subject: str, sentence: str) -> None:
        """Keep a problem for the user, unless they were told of it and it has not cleared since."""
        if not (self.folder / f"{_digest(subject)}.told").exists():
            self._save(f"{_digest(subject)}.problem", sentence)

    def clear_problem(self, subject: str) -> None:
        self._remove(f"{_digest(subject)}.problem")
        self._remove(f"{_digest(subject)}.told")

    def take_new_problems(self) -> list[str]:
        sentences = []
        for path in sorted(self.folder.glob("*.problem")):
            sentence = self._load(path.name)
            try:
                path.replace(path.with_suffix(".told"))
            except FileNotFoundError:
                continue  # Another hook is telling it.
            if isinstance(sentence, str):
                sentences.append(sentence)
        return sentences

    def is_delivering(self) -> bool:
        """Whether a background delivery runs. The marker only saves work: two at once would do no harm."""
        marker = self.folder / "delivering"
        return marker.exists() and _age(marker) < DELIVERY_EXPIRES_AFTER

    @contextmanager
    def delivering(self) -> Iterator[None]:
        self._save("delivering", os.getpid())
        try:
            yield
        finally:
            self._remove("delivering")

    def _load(self, name: str) -> Any:
        try:
            return json.loads((self.folder / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return None  # A file that a power cut emptied costs a second reading of the transcript, no more.

    def _save(self, name: str, value: Any) -> None:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        draft = self.folder / f"{new_key()}.draft"
        draft.write_text(json.dumps(value), encoding="utf-8")
        draft.replace(self.folder / name)

    def _remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)


def _reset_name(session: Session) -> str:
    # Not by the transcript: Gemini CLI names another one when it resumes than at the next prompt.
    return f"{_digest(session.conversation)}.reset"


def _fits(fields: Any, names: tuple[str, ...]) -> bool:
    return isinstance(fields, dict) and set(fields) == set(names)


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0.0


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
