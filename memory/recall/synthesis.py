"""A model's short cited answer over recalled memories, for a profile that asks for one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from memory.llm import gateway
from memory.llm.backends import ModelRequest
from memory.llm.gateway import NotAnswered
from memory.llm.health import not_answered
from memory.llm.structured import TEXT, record_of, shown, structured_request
from memory.models import Memory, Space, State
from memory.predicates.failures import Failure, FailureCause
from memory.predicates.model_budget import Purpose
from memory.predicates.redaction import clean

INSTRUCTIONS = """\
Say what these memories tell about the query, in one paragraph of at most "max_characters" characters, \
in the language of the query. End each sentence with the ids of the memories it rests on, written like \
[#12] or [#12][#40]. Where two memories disagree, the later one holds. A quote is something that was \
said, not an established fact. Add nothing that is not in the memories.

Answer {"answer": "..."}, with an empty string if they tell nothing about it."""

MOST_MEMORIES = 40
_CITATION = re.compile(r"\[#(\d{1,18})\]")
_CITED_CLAIM = re.compile(r"\S.*?(?:\s*\[#\d{1,18}\])+[.。!?]?")


class SynthesisAnswer(BaseModel):
    answer: str


@dataclass(frozen=True)
class Synthesis:
    text: str
    cited_ids: tuple[int, ...]


def synthesize(
    space: Space, query: str, memory_ids: Sequence[int], timeout: float, max_chars: int = 800
) -> Synthesis | NotAnswered:
    """The caller has chosen the memories and checked who may see them. `space` pays for the call."""
    if timeout <= 0:
        return NotAnswered(FailureCause.TIMEOUT.value, "No time was left for a synthesis.")
    chosen = Memory.objects.filter(id__in=memory_ids[:MOST_MEMORIES]).exclude(state=State.ERASED)
    memories = list(chosen.order_by("at", "id"))
    if not memories:
        return NotAnswered("nothing_cited", "There are no memories to draw on.")
    request = _request(clean(query), shown(memories), max_chars)
    answers = gateway.ask_for(SynthesisAnswer, Purpose.SYNTHESIS, request, space.id, timeout)
    if isinstance(answers, Failure):
        return not_answered(answers)
    text = _cited_claims(clean(answers[0].answer), {memory.id for memory in memories}, max_chars)
    if not text:
        return NotAnswered("nothing_cited", "The model's answer cited none of the memories.")
    return Synthesis(text, tuple(dict.fromkeys(map(int, _CITATION.findall(text)))))


def _request(query: str, memories: list[dict[str, Any]], max_chars: int) -> ModelRequest:
    document = {"query": query, "max_characters": max_chars, "memories": memories}
    return structured_request(INSTRUCTIONS, document, record_of(answer=TEXT), max_tokens=2_000)


def _cited_claims(answer: str, real_ids: set[int], max_chars: int) -> str:
    """Whole claims that fit, without any that cites nothing or something made up."""
    text = ""
    for claim in _CITED_CLAIM.findall(" ".join(answer.split())[: max_chars * 4]):
        longer = f"{text} {claim}".strip()
        if set(map(int, _CITATION.findall(claim))) <= real_ids and len(longer) <= max_chars:
            text = longer
    return text
