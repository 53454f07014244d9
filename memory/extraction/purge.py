from memory.db import writing
from memory.erased import Erased
from memory.models.ledger import CachedSummary, Stretch


def purge(erased: Erased) -> None:
    with writing():
        # Any summary of the space may quote what was erased, as a source or as a neighbour.
        CachedSummary.objects.filter(memory__space_id=erased.space_id).delete()
        stretches = Stretch.objects.filter(space_id=erased.space_id)
        (stretches if erased.whole_space else stretches.filter(conversation__erased=True)).delete()
