"""Judges what the model proposed against what it was shown. No database is involved."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from memory.extraction.prompts.facts import CATEGORIES, PromptMessage
from memory.extraction.prompts.facts_answer import Change
from memory.predicates.harness import MAIN_AGENT
from memory.predicates.limits import (
    EARLIEST,
    ENTITIES_PER_MEMORY,
    ENTITY_LABEL_LENGTH,
    ENTITY_NAME_LENGTH,
    FACT_LENGTH,
)
from memory.predicates.standing import Standing, is_all_typed
from memory.predicates.validation import checked_questions


@dataclass(frozen=True)
class Proposal:
    """A fact to add, a memory to end, or both: a revision."""

    text: str
    ends: int | None
    cited: tuple[PromptMessage, ...]
    at: datetime
    category: str
    standing: Standing
    about: dict[str, Any]
    questions: tuple[str, ...]

    @property
    def said_at(self) -> datetime:
        return max(said.at for said in self.cited)


def judged(
    changes: Sequence[Change], messages: Sequence[PromptMessage], shown_ids: Collection[int]
) -> list[Proposal]:
    """The changes that stand, in the order in which they were said. The others are refused."""
    by_number: dict[int | None, PromptMessage] = {said.number: said for said in messages}
    proposals: list[Proposal] = []
    for change in changes:
        cited = tuple(said for number, said in by_number.items() if number in change.cites)
        # An id that was not shown is made up, or another space's. The fact itself is still good.
        ends = change.memory_id if change.action != "add" and change.memory_id in shown_ids else None
        text = "" if change.action == "retire" else " ".join((change.text or "").split())
        stands = ends is not None if change.action == "retire" else _could_be_a_fact(text)
        if not (cited and stands):
            continue
        if text and any(other.ends == ends and other.cited[-1] == cited[-1] for other in proposals):
            ends = None  # One memory split into two facts: the second must not revise the first.
        proposals.append(_proposal(change, text, ends, cited))
    return sorted(proposals, key=lambda proposal: proposal.cited[-1].number)


def _could_be_a_fact(text: str) -> bool:
    # A small model may send back the "..." of the prompt's example.
    return len(text) <= FACT_LENGTH and any(character.isalnum() for character in text)


def _proposal(change: Change, text: str, ends: int | None, cited: tuple[PromptMessage, ...]) -> Proposal:
    return Proposal(
        text=text,
        ends=ends,
        cited=cited,
        at=_dated(change.date, max(said.at for said in cited)),
        category=change.category if change.category in CATEGORIES else "other",
        standing=_standing(change.standing, cited),
        about=_about(change),
        questions=checked_questions(change.questions),
    )


def _standing(said_to_be: bool | None, cited: tuple[PromptMessage, ...]) -> Standing:
    """A model can be talked into anything by what it reads, so only the user's plain messages make their own words."""
    if not said_to_be:
        return Standing.UNJUDGED if said_to_be is None else Standing.PASSING
    is_own = all(
        said.role == "user" and said.speaker != MAIN_AGENT and is_all_typed(said.text) for said in cited
    )
    return Standing.OWN_WORDS if is_own else Standing.LASTING


def _dated(stated: str, said_at: datetime) -> datetime:
    """The day that the fact is about. A plan counts from when it was said, or `as_of` would hide it."""
    match = re.match(r"\d{4}-\d\d-\d\d", stated)
    try:
        day = date.fromisoformat(match[0] if match else "")
    except ValueError:
        return said_at
    if EARLIEST.date() < day < said_at.date():
        return datetime.combine(day, time.min, said_at.tzinfo)
    return said_at


def _about(change: Change) -> dict[str, Any]:
    entities = [
        {"name": e.name[:ENTITY_NAME_LENGTH], "kind": e.kind[:ENTITY_LABEL_LENGTH]} for e in change.entities
    ]
    relations = [
        {
            "subject": r.subject[:ENTITY_NAME_LENGTH],
            "relation": r.relation[:ENTITY_LABEL_LENGTH],
            "object": r.object[:ENTITY_NAME_LENGTH],
        }
        for r in change.relations
    ]
    return {"entities": entities[:ENTITIES_PER_MEMORY], "relations": relations[:ENTITIES_PER_MEMORY]}
