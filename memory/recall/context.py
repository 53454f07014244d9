"""What a conversation already holds: what it has just said, and what it was given since its last reset."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Max

from memory import sql
from memory.db import receipts_alias, writing
from memory.models.conversations import Conversation
from memory.models.receipts import ContextReset, MemoryUse, TurnReceipt
from memory.models.spaces import Space

_RESET = f"""
    SELECT after_receipt, after_position FROM {ContextReset._meta.db_table} WHERE space = %s AND conversation = %s
"""
_GIVEN = f"""
    SELECT u.memory_id FROM {TurnReceipt._meta.db_table} t JOIN {MemoryUse._meta.db_table} u ON u.receipt_id = t.id
    WHERE t.space = %s AND t.conversation = %s AND t.id > %s
"""
_SAID = f"""
    SELECT c.id, c.message_count FROM {Conversation._meta.db_table} c JOIN {Space._meta.db_table} s ON s.id = c.space_id
    WHERE s.name = %s AND c.name = %s
"""


@dataclass(frozen=True)
class Known:
    given: list[int]
    # Conversation id to the position of the first message that counts as just said.
    said_from: dict[int, int]


def known_to(spaces: Sequence[str], conversation: str, recent_messages: int) -> Known | None:
    """The conversation belongs to the first space: one of the same name in another space is another."""
    if not conversation:
        return None
    own = [spaces[0], conversation]
    after_receipt, after_position = next(iter(sql.fetch(_RESET, own, receipts_alias())), (0, 0))
    given = [memory_id for (memory_id,) in sql.fetch(_GIVEN, [*own, after_receipt], receipts_alias())]
    said = sql.fetch(_SAID, own)
    return Known(given, {key: max(after_position, count - recent_messages) for key, count in said})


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
