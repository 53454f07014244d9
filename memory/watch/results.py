"""What a question expects today, and what became of it in one run."""

import re
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from django.db.models import TextChoices

from memory.models import Memory, Question, State, WatchRun


class Mark(TextChoices):
    FOUND = "found", "it stands in the block"
    CUT_BY_BUDGET = "cut_by_budget", "returned, but did not fit"
    LEFT_OUT = "left_out", "returned, but judged not worth its characters"
    NOT_RETURNED = "not_returned", "search returned others"
    SEARCH_EMPTY = "search_empty", "search returned nothing"
    RETIRED = "retired", "its memory was retired or has expired"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


@dataclass(frozen=True)
class QuestionResult:
    question: int
    mark: Mark
    memory: int | None = None
    # Its place among what search returned, from 1.
    rank: int | None = None
    semantic: bool = False
    # Whether the memory had a vector from the embedder in use.
    embedded: bool = False
    block_chars: int = 0
    # For an empty search, the recall's outcome.
    cause: str = ""

    @property
    def asked(self) -> bool:
        return self.mark is not Mark.RETIRED

    @property
    def retrieved(self) -> bool:
        return self.mark in (Mark.FOUND, Mark.CUT_BY_BUDGET, Mark.LEFT_OUT)

    @property
    def packed(self) -> bool:
        return self.mark is Mark.FOUND

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def results_of(run: WatchRun) -> dict[int, QuestionResult]:
    """By question id."""
    return {each["question"]: QuestionResult(**each | {"mark": Mark(each["mark"])}) for each in run.results}


@dataclass(frozen=True)
class Expected:
    memory: Memory
    words: str


def expected_by(question: Question, now: datetime) -> Expected | None:
    """None when the memory was retired, erased or has expired: its absence is then what was wanted."""
    memory = latest_revision(question.memory)
    if not memory.is_in_force(now):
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
