"""What a conversation already holds: what it has just said, and what it was given since its last reset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, Max, OuterRef
from django.db.models.functions import Left

from memory import hot_queries
from memory.db import receipts_alias, writing
from memory.models import ContextReset, Conversation, MemoryUse, Message, TurnReceipt
from memory.predicates.passages import Span

LAST_SAID = 6
LAST_SAID_CHARS = 4_000


@dataclass(frozen=True)
class ConversationContext:
    given: list[int]
    # Conversation id to the position of the first message that counts as just said.
    said_from: dict[int, int]


def context_of(spaces: Sequence[str], conversation: str, recent_messages: int) -> ConversationContext | None:
    """The conversation belongs to the first space: one of the same name in another space is another."""
    if not conversation:
        return None
    after_receipt, after_position = next(iter(hot_queries.last_reset(spaces[0], conversation)), (0, 0))
    given = hot_queries.memories_given(spaces[0], conversation, after_receipt)
    said = hot_queries.conversation_length(spaces[0], conversation)
    return ConversationContext(
        given, {key: max(after_position, count - recent_messages) for key, count in said}
    )


def spans_given(space: str, conversation: str, memory_ids: Sequence[int]) -> dict[int, list[Span]]:
    """What the conversation's blocks have shown of these memories since its last reset."""
    shown: dict[int, list[Span]] = defaultdict(list)
    if not memory_ids:
        return shown
    after_receipt, _ = next(iter(hot_queries.last_reset(space, conversation)), (0, 0))
    gave = Exists(MemoryUse.objects.filter(receipt_id=OuterRef("id"), memory_id__in=memory_ids))
    turns = TurnReceipt.objects.filter(gave, space=space, conversation=conversation, id__gt=after_receipt)
    for detail in turns.values_list("detail", flat=True):
        for memory_id, _, spans, *_ in (detail or {}).get("lines", ()):
            shown[memory_id] += map(tuple, spans)
    return shown


def reset(space: str, conversation: str) -> None:
    """The caller's context was cleared or compacted: everything may be given to it again."""
    own = Conversation.objects.filter(space__name=space, name=conversation)
    said = own.values_list("message_count", flat=True).first() or 0
    with writing(receipts_alias()):
        turns = TurnReceipt.objects.filter(conversation=conversation, space=space)
        last_turn = turns.aggregate(last=Max("id"))["last"] or 0
        if said or last_turn:
            ContextReset.objects.update_or_create(
                space=space,
                conversation=conversation,
                defaults={"after_receipt": last_turn, "after_position": said},
            )


def last_said(space: str, conversation: str) -> list[tuple[str, str]]:
    """Roles and texts, latest first. A conversation that is not captured is known by its earlier queries."""
    if not conversation:
        return []
    messages = Message.objects.filter(
        conversation__space__name=space, conversation__name=conversation
    ).exclude(text="")
    turns = TurnReceipt.objects.filter(space=space, conversation=conversation).exclude(query="")
    said = list(messages.order_by("-position").values_list("role", Left("text", LAST_SAID_CHARS))[:LAST_SAID])
    return said or [
        ("user", query) for query in turns.order_by("-id").values_list("query", flat=True)[:LAST_SAID]
    ]
