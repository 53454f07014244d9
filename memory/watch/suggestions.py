"""Questions that a space could be watched with, drawn from its own turns and memories. No model is asked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from memory.index.open_views import view_of
from memory.index.terms import terms
from memory.models import Kind, Memory, Space, TurnReceipt
from memory.recall import receipts
from memory.receipts.outcomes import Fate, Outcome
from memory.watch import questions
from memory.watch.questions import Origin, Wanted
from memory.watch.results import latest_revision

USUAL_NUMBER = 12
TURNS_READ = 100
MEMORIES_READ = 100
QUERY_LENGTHS = range(8, 301)
# A longer memory is often packed as an excerpt, and would be a miss from the start.
LONGEST_MEMORY = 600
KEYWORDS = 5


@dataclass(frozen=True)
class Suggestion:
    wanted: Wanted
    memory: Memory
    why: str
    # The receipt that it was taken from, if any.
    turn: int | None = None


def suggest(space: Space, limit: int = USUAL_NUMBER) -> list[Suggestion]:
    """Real turns come first. No memory or query is used twice, nor one that the watch already has."""
    present = questions.questions_of(space)
    memories = {latest_revision(question.memory).id for question in present}
    asks = {question.ask.casefold() for question in present}
    chosen: list[Suggestion] = []
    for each in chain(_from_turns(space), _from_memories(space)):
        ask = each.wanted.ask.strip().casefold()
        if each.memory.id not in memories and ask not in asks and len(each.memory.text) <= LONGEST_MEMORY:
            memories.add(each.memory.id)
            asks.add(ask)
            chosen.append(each)
        if len(chosen) >= limit:
            break
    return chosen


def adopt(space: Space, limit: int = USUAL_NUMBER) -> int:
    """Add the suggestions, and say how many that was."""
    return len(questions.add(space, [each.wanted for each in suggest(space, limit)]))


def as_shown(memory: Memory, ask: str, turn: receipts.ReceiptView | None) -> Wanted:
    """A suggestion that someone ticked. Suggesting again would give others, once further turns have come."""
    if turn:
        return questions.from_turn(turn, memory.id, Origin.SUGGESTED)
    return Wanted(ask or _ask_for(memory.space, memory)[0], memory.id, origin=Origin.SUGGESTED)


def _from_turns(space: Space) -> Iterator[Suggestion]:
    served = TurnReceipt.objects.filter(space=space.name, outcome=Outcome.PACKED).exclude(query="")
    for receipt_id, query in served.order_by("-created_at").values_list("id", "query")[:TURNS_READ]:
        receipt = receipts.read(receipt_id) if len(query) in QUERY_LENGTHS else None
        if receipt is None:
            continue
        best = next((each for each in receipt.candidates if each.fate == Fate.PACKED), None)
        memory = space.memory_set.in_force().filter(id=best.memory.id).first() if best else None
        if memory and memory.text.strip() != query.strip():
            wanted = questions.from_turn(receipt, memory.id, Origin.SUGGESTED)
            yield Suggestion(wanted, memory, f"the best match of a turn on {receipt.lane}", receipt.id)


def _from_memories(space: Space) -> Iterator[Suggestion]:
    statements = space.memory_set.in_force().statements().order_by("-pinned", "-at", "-id")
    quotes = space.memory_set.in_force().filter(kind=Kind.QUOTE).order_by("-at", "-id")
    for memory in chain(statements[:MEMORIES_READ], quotes[:MEMORIES_READ]):
        ask, why = _ask_for(space, memory)
        if ask.strip():
            yield Suggestion(Wanted(ask, memory.id, origin=Origin.SUGGESTED), memory, why)


def _ask_for(space: Space, memory: Memory) -> tuple[str, str]:
    if memory.questions:
        return memory.questions[0], "a question that the memory answers"
    if memory.slot:
        return " ".join(re.findall(r"[^\W_]+", memory.slot)), "the name of its slot"
    return _keywords(space, memory.text), "the memory's rarest words"


def _keywords(space: Space, text: str) -> str:
    view = view_of(space)
    words = [word for word in dict.fromkeys(re.findall(r"\w{3,}", text)) if terms(word)]
    rarest = sorted(words, key=lambda word: (-max(map(view.idf, terms(word))), -len(word)))[:KEYWORDS]
    return " ".join(word for word in words if word in rarest)
