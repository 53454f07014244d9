"""What a question expects today, and whether a text holds it."""

import re
from dataclasses import dataclass
from datetime import datetime

from memory.models.memories import Memory, State
from memory.models.watch import Question


@dataclass(frozen=True)
class Expected:
    memory: Memory
    words: str


def expected_by(question: Question, now: datetime) -> Expected | None:
    """None when the memory was retired, erased or has expired: its absence is then what was wanted."""
    memory = latest_revision(question.memory)
    if memory.state != State.CURRENT or (memory.expires_at and memory.expires_at <= now):
        return None
    # After a revision the old words are the wrong answer, unless the new text kept them.
    keeps_phrase = question.phrase and holds(memory.text, question.phrase)
    return Expected(memory, question.phrase if keeps_phrase else memory.text)


def latest_revision(memory: Memory) -> Memory:
    seen = set()
    while memory.state not in (State.CURRENT, State.ERASED) and memory.id not in seen:
        seen.add(memory.id)
        memory = memory.replaced_by or memory.ended_with or memory
    return memory


def holds(text: str, words: str) -> bool:
    """Case and line breaks aside. `port 80` is not in `port 8080`, nor `version 3` in `version 3.1`."""
    text, words = _flat(text), _flat(words)
    if words not in text:
        return False
    before = r"(?<![a-z0-9])" if re.match(r"[a-z0-9]", words) else ""
    after = r"(?![a-z0-9]|(?<=\d)[.,]\d)" if re.match(r"[a-z0-9]", words[-1:]) else ""
    return bool(re.search(before + re.escape(words) + after, text))


def _flat(text: str) -> str:
    # A block writes ‹ for a < that could close it.
    return " ".join(text.casefold().replace("‹", "<").split())
