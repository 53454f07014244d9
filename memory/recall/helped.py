"""Whether one turn's memory helped: its reply, what that drew on, and the feedback on it."""

from dataclasses import dataclass
from typing import Any

from memory.models import Feedback, FeedbackVerdict, Memory, MemoryUse, Question, TurnReceipt
from memory.recall.receipts import ReceiptView
from memory.recall.results import LoadedMemory
from memory.receipts.feedback import WHOLE_BLOCK, feedback_on
from memory.receipts.replies import reply_text


@dataclass(frozen=True)
class GivenMemory:
    memory: LoadedMemory
    estimated: bool | None
    used: bool | None
    feedback: Feedback | None


@dataclass(frozen=True)
class TurnHelp:
    reply: str
    awaited: bool
    used_count: int | None
    memories: list[GivenMemory]
    feedback: list[Feedback]
    # The memories that feedback wants for this query, and that no watch asks for yet.
    to_watch: list[int]

    @property
    def other_feedback(self) -> list[Feedback]:
        beside_memories = [given.feedback for given in self.memories]
        return [said for said in self.feedback if said not in beside_memories]

    @property
    def lacks_something(self) -> bool:
        return any((said.memory_id, said.verdict) == (WHOLE_BLOCK, "missing") for said in self.feedback)

    def as_json(self) -> dict[str, Any]:
        return {
            "reply": self.reply or None,
            "used_count": self.used_count,
            "uses": [
                {"id": given.memory.id, "estimated": given.estimated, "used": given.used}
                for given in self.memories
            ],
            "feedback": [
                {"memory": said.memory_id or None, "verdict": said.verdict, "note": said.note}
                for said in self.feedback
            ],
        }


def help_of(receipt: ReceiptView) -> TurnHelp:
    """A trial has no reply and takes no feedback."""
    turns = TurnReceipt.objects.filter(id=receipt.id).values_list("reply_ids", "messages_seen", "used_count")
    if receipt.trial or (turn := turns.first()) is None:
        return TurnHelp("", False, None, [], [], [])
    reply_ids, messages_seen, used_count = turn
    feedback = feedback_on(receipt.id)
    by_memory = {said.memory_id: said for said in feedback}
    uses = {use.memory_id: use for use in MemoryUse.objects.filter(receipt_id=receipt.id)}
    memories = [
        GivenMemory(each.memory, use.estimated, use.used, by_memory.get(use.memory_id))
        for each in receipt.candidates
        if each.memory.text and (use := uses.get(each.memory.id))
    ]
    reply = reply_text(receipt.space, receipt.conversation, reply_ids) if reply_ids else ""
    awaited = messages_seen is not None and not reply_ids
    return TurnHelp(reply, awaited, used_count, memories, feedback, _to_watch(receipt, feedback, memories))


def _to_watch(receipt: ReceiptView, feedback: list[Feedback], memories: list[GivenMemory]) -> list[int]:
    wanted = {
        said.memory_id
        for said in feedback
        if said.verdict in (FeedbackVerdict.HELPED, FeedbackVerdict.MISSING)
    }
    if any((said.memory_id, said.verdict) == (WHOLE_BLOCK, "helped") for said in feedback):
        likeliest = [given for given in memories if not given.feedback][:1]
        wanted.update(given.memory.id for given in [each for each in memories if each.used] or likeliest)
    if not wanted or not receipt.query:
        return []
    watched = Question.objects.filter(ask=receipt.query, memory_id__in=wanted).values("memory_id")
    unwatched = Memory.objects.in_force().filter(id__in=wanted).exclude(id__in=watched)
    return list(unwatched.order_by("id").values_list("id", flat=True))
