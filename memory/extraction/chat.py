"""Goes on with a stored conversation, as any agent would: recall, ask the model, capture."""

from dataclasses import dataclass
from uuid import uuid4

from django.utils import timezone

from memory.errors import Invalid
from memory.extraction import gateway
from memory.extraction.fitting import fit
from memory.extraction.gateway import NotAnswered
from memory.extraction.health import not_answered
from memory.extraction.prompts import chat
from memory.extraction.rehydrate import turns_of
from memory.extraction.setup import named_model
from memory.extraction.turns import Turn, text_block
from memory.intake.capture import Incoming, capture
from memory.models.conversations import Conversation
from memory.predicates.failures import Failure, Trouble
from memory.predicates.model_budget import Purpose
from memory.predicates.redaction import clean
from memory.recall import context, profiles
from memory.recall.ask import Ask
from memory.recall.turn import recall

HISTORY_BUDGET = 40_000
LONGEST_TURN = 20_000


@dataclass(frozen=True)
class ChatReply:
    text: str
    receipt_id: int


def go_on(conversation: Conversation, text: str, lane: str = "console") -> ChatReply | NotAnswered:
    """The user's turn is captured even if the model then fails, and sending it again does not double it."""
    text = clean(text).strip()
    if not 0 < len(text) <= LONGEST_TURN:
        raise Invalid("text", f"must have from 1 to {LONGEST_TURN:,} characters")
    if not named_model():
        return not_answered(Failure(Trouble.NO_MODEL, "No model is named."))
    space = conversation.space
    # Each call starts afresh, without the blocks of earlier turns, so none of them counts as given.
    context.reset(space.name, conversation.name)
    recalled = recall(profiles.LIVE, Ask(space.name, text, conversation=conversation.name), lane=lane)
    if conversation.messages.order_by("position").values_list("role", "text").last() != ("user", text):
        _capture(conversation, lane, "user", text)

    spoken = [Turn(turn.role, [text_block(turn.text)]) for turn in turns_of(conversation) if turn.text]
    request = chat.request(
        fit(spoken, HISTORY_BUDGET), recalled.block, f"{timezone.localdate():%A, %Y-%m-%d}"
    )
    answer = gateway.ask(Purpose.CHAT, request, space.id)
    if isinstance(answer, Failure):
        return not_answered(answer)
    if not (reply := clean(answer).strip()):
        return NotAnswered(Trouble.INVALID_OUTPUT.value, "The model's answer was empty.")
    _capture(conversation, lane, "assistant", reply)
    return ChatReply(reply, recalled.receipt_id)


def _capture(conversation: Conversation, lane: str, role: str, text: str) -> None:
    metadata = conversation.messages.order_by("position").values_list("metadata", flat=True).last()
    message = Incoming(role=role, content=text, id=uuid4().hex)
    capture(conversation.space.name, conversation.name, [message], lane=lane, metadata=metadata)
