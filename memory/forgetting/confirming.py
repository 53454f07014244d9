"""What an erasure would take with it, and carrying out what a person has confirmed."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory.errors import NotFound, TooLarge
from memory.intake import changes, erased_copies, erasure, titles
from memory.intake.erasure_plan import ErasurePlan
from memory.models import Kind, Memory, Space, State
from memory.predicates.admission import CUT_MARK
from memory.predicates.forgetting import MOST_MEMORIES
from memory.receipts.purge import queries_showing
from memory.watch import questions
from memory.wording import counted


@dataclass(frozen=True)
class Consequences:
    """All that goes besides the memories that were named."""

    memories: list[Memory]
    # These lose the erased words, and keep the rest.
    shortened: list[Memory]
    messages: int
    waiting: int
    queries: int
    questions: int
    refusals: int
    titles: int

    @property
    def sentences(self) -> list[str]:
        lines = {
            (
                len(self.memories),
                "further memory",
                "further memories",
            ): "{}: copies, versions, sources and facts",
            (
                len(self.shortened),
                "other memory",
                "other memories",
            ): "these words in {}, where the rest stays",
            (self.messages, "message", ""): "these words in {}",
            (self.waiting, "entry", ""): "these words in {} of the inbox",
            (self.queries, "receipt", ""): "the query of {}",
            (self.questions, "watch question", ""): "{}",
            (self.refusals, "refusal", ""): "the excerpt of {}",
            (self.titles, "conversation", ""): "the title of {}",
        }
        return [line.format(counted(*count)) for count, line in lines.items() if count[0]]


def named_memories(space: Space, memory_ids: Sequence[int]) -> list[Memory]:
    """All are looked up first, so that one mistyped id changes nothing."""
    if len(memory_ids) > MOST_MEMORIES:
        raise TooLarge(f"ids: must be at most {MOST_MEMORIES} at once")
    found = Memory.objects.select_related("space", "conversation").in_bulk(memory_ids)
    for key in memory_ids:
        if key not in found or found[key].space_id != space.id:
            raise NotFound(f"There is no memory {key} in {space.name!r}. Nothing changed.")
    return [found[key] for key in dict.fromkeys(memory_ids)]


def consequences(space: Space, memories: Sequence[Memory]) -> Consequences:
    plan = ErasurePlan(space, [memory.id for memory in memories])
    lineage, copies, traces = plan.lineage, plan.copies, plan.traces
    going = lineage.memories | {memory for memory, rest in copies.memories.items() if rest == CUT_MARK}
    touched = [memory.id for memory in {*going, *copies.memories}]
    return Consequences(
        memories=sorted(going - set(memories), key=lambda memory: memory.id),
        shortened=sorted(copies.memories.keys() - going, key=lambda memory: memory.id),
        messages=len(
            {*lineage.passages, *lineage.unquoted_messages, *(each.id for each in copies.messages)} - {0}
        ),
        waiting=len(copies.drafts),
        queries=queries_showing(space.name, traces),
        questions=len(questions.going_with(space.id, touched, traces)),
        refusals=len(erased_copies.refusals_showing(space.id, traces)),
        titles=len(titles.titles_that_say(space, lineage.wordings, traces)),
    )


def forget(space: Space, memories: Sequence[Memory], by: str, *, erase: bool) -> None:
    if erase:
        erasure.erase_memories(space.id, [memory.id for memory in memories], by)
        return
    for memory in quotes_first(memories):
        if memory.state == State.CURRENT:
            changes.retire(memory, by)


def quotes_first(memories: Sequence[Memory]) -> list[Memory]:
    """Retiring a note would otherwise split the quotes that say it, and leave their other parts in recall."""
    return sorted(memories, key=lambda memory: memory.kind != Kind.QUOTE)
