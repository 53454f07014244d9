from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.utils import timezone


@dataclass(frozen=True)
class Erased:
    """What was erased, as each keeper of derived text is told by the purge."""

    space_id: int
    space_name: str
    space_uid: UUID
    memory_ids: tuple[int, ...] = ()
    conversation_name: str | None = None
    whole_space: bool = False
    at: datetime = field(default_factory=timezone.now)
