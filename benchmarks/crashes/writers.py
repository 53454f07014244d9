"""Seeded clients. Each keeps its own record of what the server promised it."""

import random
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from http.client import HTTPException
from pathlib import Path
from typing import Any

from tests.support.processes import Http

SHARED_SPACES = ("depot/north", "depot/south")
MIRRORED_SPACE = SHARED_SPACES[0]
# Every text holds one word that no other does, by which it is found in tables and files.
MARK = r"zq\d+x\d+k"
PAUSE_SECONDS = 0.3
RETRY_SECONDS = 0.05
GIVE_UP_SHARE = 0.15


class Fate(StrEnum):
    ACKNOWLEDGED = "acknowledged"
    # Its reply never came and it was not sent again: it may be stored once, or not at all.
    IN_DOUBT = "in doubt"
    ERASED = "erased"


@dataclass
class Write:
    """One request: a note, or the messages of one capture."""

    space: str
    texts: dict[str, str]
    conversation: str = ""
    slot: str = ""
    fate: Fate = Fate.IN_DOUBT
    memory_id: int | None = None


@dataclass
class Journal:
    writes: list[Write] = field(default_factory=list)
    # Replies that were wrong in themselves.
    complaints: list[str] = field(default_factory=list)
    resent: int = 0


class Writer:
    def __init__(
        self, seed: int, number: int, api: Http, drop_box: Path, may_erase: Callable[[], bool]
    ) -> None:
        self.journal = Journal()
        self._random = random.Random(f"{seed}/{number}")
        self._number, self._api, self._drop_box = number, api, drop_box
        self._may_erase = may_erase
        self._own_space = f"scratch/{number}"
        self._count = 0
        self._talk: list[Write] = []

    def run(self, goes_on: Callable[[], bool]) -> Journal:
        weights: dict[Callable[[], None], int] = {
            self._capture: 8,
            self._remember_and_recall: 4,
            self._remember_later: 2,
            self._fill_slot: 2,
            self._drop_line: 2,
            self._flush: 1,
            self._erase_note: 1,
            self._erase_conversation: 1,
            self._erase_space: 1,
        }
        while goes_on():
            self._random.choices(list(weights), list(weights.values()))[0]()
            time.sleep(self._random.uniform(0, 2 * PAUSE_SECONDS))
        return self.journal

    def _capture(self) -> None:
        """In each of the three ways that make sending again safe: ids, a key, or the whole history."""
        count = self._random.randint(1, 3)
        if self._talk and self._talk[-1].fate is Fate.ACKNOWLEDGED and self._random.random() < 0.7:
            write = self._new(self._talk[0].space, count, conversation=self._talk[0].conversation)
        else:
            way = self._random.choice(("ids", "key", "history"))
            write = self._new(self._any_space(), count, conversation=f"{way}-{self._number}-{self._count}")
            self._talk = []
        self._talk.append(write)
        way = write.conversation.partition("-")[0]
        # A lone opening line that is sent again beside new ones counts as said anew.
        if way == "history" and len(self._talk) == 1:
            write.texts |= self._texts(1)
        messages = [
            {"role": "user", "content": text} | ({"id": uuid.uuid4().hex} if way == "ids" else {})
            for told in (self._talk if way == "history" else [write])
            for text in told.texts.values()
        ]
        body = {"conversation": write.conversation, "messages": messages}
        self._send(write, "capture", body, keyed=way == "key", may_give_up=True)

    def _remember_and_recall(self) -> None:
        write = self._new(self._any_space())
        [(mark, text)] = write.texts.items()
        write.memory_id = self._send(write, "remember", {"text": text}, may_give_up=True).get("id")
        if write.memory_id:
            found = self._call("POST", "recall", {"space": write.space, "lane": "chat", "query": mark})
            if mark not in found.get("block", ""):
                self.journal.complaints.append(f"{mark} was stored, and the next recall missed it")

    def _remember_later(self) -> None:
        write = self._new(self._any_space())
        [text] = write.texts.values()
        self._send(write, "remember", {"text": text, "wait": False}, may_give_up=True)

    def _fill_slot(self) -> None:
        write = self._new(self._any_space(), slot=f"slot-{self._number}")
        [text] = write.texts.values()
        self._send(write, "remember", {"text": text, "slot": write.slot, "wait": self._random.random() < 0.5})

    def _drop_line(self) -> None:
        write = self._new(MIRRORED_SPACE)
        with self._drop_box.open("a") as box:
            box.writelines(f"{text}\n" for text in write.texts.values())
        write.fate = Fate.ACKNOWLEDGED

    def _flush(self) -> None:
        self._call("POST", "flush", {"space": self._any_space(), "wait": True, "timeout": 0.2})

    def _erase_note(self) -> None:
        if notes := [write for write in self._standing() if write.memory_id]:
            note = self._random.choice(notes)
            self._erase(f"memories/{note.memory_id}?erase=true", [note])

    def _erase_conversation(self) -> None:
        # A recent one, whose flush or extraction may be under way.
        if recent := [write for write in self._standing() if write.conversation][-4:]:
            chosen = self._random.choice(recent)
            writes = [write for write in self._standing() if write.conversation == chosen.conversation]
            self._erase(f"conversations/{chosen.conversation}?space={chosen.space}", writes)

    def _erase_space(self) -> None:
        """The name is used again at once, so the purge has new writes to spare."""
        writes = [write for write in self._standing() if write.space == self._own_space]
        if len(writes) > 3:
            self._erase(f"spaces/{self._own_space}", writes)

    def _erase(self, path: str, writes: list[Write]) -> None:
        if not self._may_erase():
            return
        # 404 answers an erasure whose first reply was lost.
        self._call("DELETE", path, expected=(200, 404))
        for write in writes:
            write.fate = Fate.ERASED

    def _standing(self) -> list[Write]:
        return [write for write in self.journal.writes if write.fate is not Fate.ERASED]

    def _any_space(self) -> str:
        return self._random.choice((*SHARED_SPACES, self._own_space))

    def _new(self, space: str, count: int = 1, conversation: str = "", slot: str = "") -> Write:
        self.journal.writes.append(Write(space, self._texts(count), conversation, slot))
        return self.journal.writes[-1]

    def _texts(self, count: int) -> dict[str, str]:
        first, self._count = self._count, self._count + count
        marks = {f"zq{self._number}x{number}k": number for number in range(first, self._count)}
        return {mark: f"Crate {mark} is on shelf {number}." for mark, number in marks.items()}

    def _send(
        self, write: Write, route: str, body: dict[str, Any], *, keyed: bool = True, may_give_up: bool = False
    ) -> dict[str, Any]:
        headers = {"Idempotency-Key": uuid.uuid4().hex} if keyed else {}
        once = may_give_up and self._random.random() < GIVE_UP_SHARE
        if reply := self._call("POST", route, body | {"space": write.space, "lane": "chat"}, headers, once):
            write.fate = Fate.ACKNOWLEDGED
        return reply

    def _call(
        self,
        method: str,
        path: str,
        body: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
        once: bool = False,
        expected: tuple[int, ...] = (200,),
    ) -> dict[str, Any]:
        """The reply, or nothing. Unless `once`, a request that may have arrived is sent until one comes."""
        while True:
            try:
                status, reply = self._api.call(method, path, body, headers)
            except (OSError, HTTPException, ValueError) as error:
                if not isinstance(getattr(error, "reason", None), ConnectionRefusedError):
                    if once:
                        return {}
                    self.journal.resent += 1
                time.sleep(RETRY_SECONDS)
                continue
            if status in expected:
                return dict(reply)
            self.journal.complaints.append(f"{method} {path} answered {status}: {reply}")
            return {}
