"""What a conversation already holds: what it has just said, and what it was given since its last reset."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Max

from memory.db import receipts_alias, writing
from memory.models.conversations import Conversation
from memory.models.receipts import ContextReset, MemoryUse, TurnReceipt


@dataclass(frozen=True)
class Known:
    given: list[int]
    # Conversation id to the position of the first message that counts as just said.
    said_from: dict[int, int]


def known_to(spaces: Sequence[str], conversation: str, recent_messages: int) -> Known | None:
    """The conversation belongs to the first space: one of the same name in another space is another."""
    if not conversation:
        return None
    resets = ContextReset.objects.filter(space=spaces[0], conversation=conversation)
    after_receipt, after_position = next(iter(resets.values_list("after_receipt", "after_position")), (0, 0))
    turns = TurnReceipt.objects.filter(conversation=conversation, space=spaces[0], id__gt=after_receipt)
    given = MemoryUse.objects.filter(receipt_id__in=turns.values("id")).values_list("memory_id", flat=True)
    own = Conversation.objects.filter(space__name=spaces[0], name=conversation).values_list(
        "id", "message_count"
    )
    return Known(list(given), {key: max(after_position, count - recent_messages) for key, count in own})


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
