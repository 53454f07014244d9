"""Takes erased memories off the map, and their words out of the names of its regions."""

import numpy as np

from memory.atlas import store
from memory.erased import Erased


def purge(erased: Erased) -> None:
    if erased.whole_space:
        store.discard(erased.space_id)
        return
    with store.editing(erased.space_id) as atlas:
        if atlas:
            store.remove_points(atlas, np.array(erased.memory_ids, np.int64))
            store.drop_stale_names(atlas)
