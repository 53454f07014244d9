from memory.erased import Erased
from memory.graph import building


def purge(erased: Erased) -> None:
    """A whole space's graph goes with its row."""
    if not erased.whole_space:
        building.forget(erased.space_id, erased.memory_ids)
