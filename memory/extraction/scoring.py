"""Scores the named model on a labelled set, with the real prompt and validation. No memory is written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from memory.errors import Invalid
from memory.extraction.changes import Proposal, judged
from memory.extraction.prompts import facts, facts_answer
from memory.formats.records import FormatError
from memory.formats.text import decode
from memory.llm import gateway
from memory.predicates.failures import Failure, FailureKind
from memory.predicates.model_budget import Purpose

SHIPPED_SET = Path(__file__).with_name("labelled_set.jsonl")
COUNTS = ("expected", "found", "proposed", "unlabelled", "junk", "wrongly_ended", "refused")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ExpectedChange(_Strict):
    """A change that should be made. Its text must match every pattern; with none, it is a retirement."""

    matches: list[re.Pattern[str]] = []
    ends: int | None = None
    date: str = ""


class Example(_Strict):
    name: str
    at: datetime
    memories: dict[int, str] = {}
    messages: list[tuple[str, str]]
    expected: list[ExpectedChange]
    forbidden: list[re.Pattern[str]] = []


@dataclass
class Score:
    name: str
    expected: int
    found: int = 0
    proposed: int = 0
    unlabelled: int = 0
    junk: int = 0
    wrongly_ended: int = 0
    refused: int = 0
    failure: str = ""
    detail: str = ""
    facts: list[str] = field(default_factory=list)


def load_examples(path: Path = SHIPPED_SET) -> list[Example]:
    try:
        lines = decode(path.read_bytes()).split("\n")
    except FormatError as error:
        raise Invalid(path.name, str(error)) from None
    examples = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                examples.append(Example.model_validate(json.loads(line.removeprefix("\ufeff"))))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise Invalid(f"{path.name}, line {number}", f"{where}: {first['msg']}") from None
        except ValueError:
            raise Invalid(f"{path.name}, line {number}", "is not JSON") from None
    if not examples:
        raise Invalid(path.name, "holds no examples")
    return examples


def score_each(examples: list[Example]) -> Iterator[Score | Failure]:
    """Ends with a Failure if the model cannot be asked: a limit says nothing of its quality."""
    for example in examples:
        messages = [
            facts.PromptMessage(number, role, "", example.at, text)
            for number, (role, text) in enumerate(example.messages, start=1)
        ]
        known = [
            facts.PromptMemory(memory_id, example.at, text) for memory_id, text in example.memories.items()
        ]
        answers = gateway.ask_for(facts_answer.Answer, Purpose.SCORE, facts.request(messages, [], known))
        if not isinstance(answers, Failure):
            changes = [change for answer in answers for change in answer.changes]
            yield _score(example, judged(changes, messages, example.memories), len(changes))
        elif answers.kind is FailureKind.INPUT:
            yield Score(
                example.name, len(example.expected), failure=answers.cause.value, detail=answers.detail
            )
        else:
            yield answers
            return


def totals_of(scores: list[Score]) -> dict[str, int]:
    totals = {name: sum(getattr(each, name) for each in scores) for name in COUNTS}
    return totals | {"unusable_answers": sum(bool(each.failure) for each in scores)}


def _score(example: Example, proposals: list[Proposal], proposed: int) -> Score:
    junk = [p for p in proposals if any(_holds(pattern, p.text) for pattern in example.forbidden)]
    sound = [proposal for proposal in proposals if proposal not in junk]
    may_end = {None, *(expected.ends for expected in example.expected)}
    return Score(
        name=example.name,
        expected=len(example.expected),
        found=sum(any(_meets(proposal, expected) for proposal in sound) for expected in example.expected),
        proposed=proposed,
        unlabelled=sum(not any(_meets(p, expected) for expected in example.expected) for p in sound),
        junk=len(junk),
        wrongly_ended=sum(proposal.ends not in may_end for proposal in proposals),
        refused=proposed - len(proposals),
        facts=[proposal.text or f"(retire {proposal.ends})" for proposal in proposals],
    )


def _meets(proposal: Proposal, expected: ExpectedChange) -> bool:
    return (
        proposal.ends == expected.ends
        and all(_holds(pattern, proposal.text) for pattern in expected.matches)
        and expected.date in ("", f"{proposal.at:%Y-%m-%d}")
    )


def _holds(pattern: re.Pattern[str], text: str) -> bool:
    return re.search(pattern.pattern, text, re.IGNORECASE) is not None
