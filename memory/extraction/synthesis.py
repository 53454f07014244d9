"""A short cited answer over recalled memories, for a profile that asks for one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memory.extraction import gateway
from memory.extraction.digests import shown
from memory.extraction.gateway import NotAnswered
from memory.extraction.health import not_answered
from memory.extraction.prompts import synthesis
from memory.models.memories import Memory, State
from memory.models.spaces import Space
from memory.predicates.failures import Failure, Trouble
from memory.predicates.model_budget import Purpose
from memory.predicates.redaction import clean

MOST_MEMORIES = 40
_CITATION = re.compile(r"\[#(\d{1,18})\]")
_CITED_CLAIM = re.compile(r"\S.*?(?:\s*\[#\d{1,18}\])+[.。!?]?")


@dataclass(frozen=True)
class Synthesis:
    text: str
    cited_ids: tuple[int, ...]


def synthesize(
    space: Space, query: str, memory_ids: Sequence[int], timeout: float, max_chars: int = 800
) -> Synthesis | NotAnswered:
    """The caller has chosen the memories and checked who may see them. `space` pays for the call."""
    if timeout <= 0:
        return NotAnswered(Trouble.TIMEOUT.value, "No time was left for a synthesis.")
    chosen = Memory.objects.filter(id__in=memory_ids[:MOST_MEMORIES]).exclude(state=State.ERASED)
    memories = list(chosen.order_by("at", "id"))
    if not memories:
        return NotAnswered("nothing_cited", "There are no memories to draw on.")
    request = synthesis.request(clean(query), shown(memories), max_chars)
    answers = gateway.ask_for(synthesis.Answer, Purpose.SYNTHESIS, request, space.id, timeout)
    if isinstance(answers, Failure):
        return not_answered(answers)
    text = _cited_claims(clean(answers[0].answer), {memory.id for memory in memories}, max_chars)
    if not text:
        return NotAnswered("nothing_cited", "The model's answer cited none of the memories.")
    return Synthesis(text, tuple(dict.fromkeys(map(int, _CITATION.findall(text)))))


def _cited_claims(answer: str, real_ids: set[int], max_chars: int) -> str:
    """Whole claims that fit, without any that cites nothing or something made up."""
    text = ""
    for claim in _CITED_CLAIM.findall(" ".join(answer.split())[: max_chars * 4]):
        longer = f"{text} {claim}".strip()
        if set(map(int, _CITATION.findall(claim))) <= real_ids and len(longer) <= max_chars:
            text = longer
    return text
