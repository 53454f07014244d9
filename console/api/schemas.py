"""A memory as the API shows it."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel

from memory.models.memories import Memory


class MemoryOut(BaseModel):
    id: int
    space: str
    kind: str
    state: str
    text: str
    category: str | None
    role: str | None
    speaker: str | None
    conversation: str | None
    metadata: dict[str, Any]
    at: datetime
    recorded_at: datetime
    expires_at: datetime | None
    pinned: bool
    slot: str | None

    @classmethod
    def of(cls, memory: Memory, **more: Any) -> Self:
        return cls(
            id=memory.id,
            space=memory.space.name,
            kind=memory.kind,
            state=memory.state,
            text=memory.text,
            category=memory.category or None,
            role=memory.role or None,
            speaker=memory.speaker or None,
            conversation=memory.conversation.name if memory.conversation else None,
            metadata=memory.metadata,
            at=memory.at,
            recorded_at=memory.recorded_at,
            expires_at=memory.expires_at,
            pinned=memory.pinned,
            slot=memory.slot or None,
            **more,
        )
