from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True)
class Erased:
    """What was erased, as each keeper of derived text is told by the purge."""

    space_id: int
    space_name: str
    space_uid: UUID
    memory_ids: tuple[int, ...] = ()
    conversation_name: str | None = None
    whole_space: bool = False
