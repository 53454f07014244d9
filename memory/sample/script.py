"""Reads the sample's files, and dates what they hold relative to the moment of loading."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml
from django.utils import timezone

from memory.intake.capture import Incoming
from memory.intake.drafts import Draft
from memory.watch import question_file
from memory.watch.questions import Wanted

DATA = Path(__file__).with_name("data")
LABEL: dict[str, Any] = {"source": "model-written sample"}
DAYS_OF_TURNS = 7
# How often the week goes through each lane's queries.
ROUNDS = 2
PROFILE = "sample-lean"


@dataclass(frozen=True)
class StagedConversation:
    name: str
    lane: str
    messages: list[Incoming]


@dataclass(frozen=True)
class StagedTurn:
    at: datetime
    lane: str
    space: str
    query: str
    reply: str = ""
    # Feedback on the likeliest memory or, if it is given `always`, on the whole block.
    verdict: str = ""
    note: str = ""
    always: bool = False

    @property
    def conversation(self) -> str:
        return f"{self.lane}-{self.at:%m%d-%H%M%S}" if self.reply else ""

    @property
    def messages(self) -> list[Incoming]:
        return [
            Incoming(id=role, role=role, content=text, at=self.at + timedelta(seconds=seconds))
            for role, text, seconds in (("user", self.query, 1), ("assistant", self.reply, 5))
        ]


def notes(now: datetime) -> Iterator[tuple[str, list[Draft]]]:
    """Each topic's lane and notes."""
    for topic in _read("notes.yaml"):
        drafts = [
            Draft(
                note["text"],
                category=note["category"],
                metadata=LABEL,
                at=_on_day(now, note["days_ago"], note["text"]),
                pinned=note.get("pinned", False),
                slot=note.get("slot", ""),
                origin=f"sample:{topic['topic']}:{number}",
            )
            for number, note in enumerate(topic["notes"])
        ]
        yield topic["lane"], drafts


def conversations(now: datetime) -> Iterator[StagedConversation]:
    for talk in _read("conversations.yaml"):
        start = _on_day(now, talk["days_ago"], talk["name"])
        messages = [
            Incoming(id=str(number), at=start + timedelta(minutes=2 * number), **message)
            for number, message in enumerate(talk["messages"])
        ]
        yield StagedConversation(talk["name"], talk["lane"], messages)


def turns(now: datetime) -> list[StagedTurn]:
    """Oldest first, within each lane's working hours, and all inside the last week."""
    week = []
    for lane in _read("turns.yaml"):
        for number, query in enumerate(lane["queries"] * ROUNDS):
            at = _on_day(now, number % DAYS_OF_TURNS, f"{query}{number}", lane["hours"])
            week.append(StagedTurn(at - timedelta(days=at > now), lane["lane"], lane["space"], query))
    week.sort(key=lambda turn: turn.at)
    sequels, last = _read("replies.yaml"), {turn.query: turn for turn in week}
    return [
        replace(turn, **sequel)
        if (sequel := sequels.get(turn.query)) and (sequel.get("always") or turn is last[turn.query])
        else turn
        for turn in week
    ]


def questions() -> list[Wanted]:
    return question_file.parse((DATA / "watch.yaml").read_bytes())


def _on_day(now: datetime, days_ago: int, seed: str, hours: tuple[int, int] = (8, 17)) -> datetime:
    midnight = timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)
    return midnight + timedelta(days=-days_ago, seconds=int(3600 * random.Random(seed).uniform(*hours)))


def _read(name: str) -> Any:
    return yaml.load((DATA / name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
