"""The lines that the map draws from one memory."""

from dataclasses import dataclass

from memory.graph.widen import widen
from memory.models.memories import Memory


@dataclass(frozen=True)
class Link:
    memory_id: int
    via: str


def links_of(memory: Memory, limit: int = 24) -> list[Link]:
    """Memories that share an entity with this one, or are one relation away."""
    return [Link(reached.memory_id, reached.via) for reached in widen(memory.space, "", [memory.id], limit)]
