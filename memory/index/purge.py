"""Removes what the index still holds of erased memories: their encodings, and snapshots that have them."""

import time

import numpy as np

from memory import leases
from memory.db import writing
from memory.index import open_views, snapshots, vectors
from memory.models import Purge, Snapshot, Space

_POLL_SECONDS = 0.1


def purge(erased: Purge) -> None:
    with writing():
        vectors.drop(erased.memory_ids)
    # A fold that is under way may have read the memories before they were erased: wait for it.
    while not (held := leases.acquire(snapshots.lease_name(erased.space_id), snapshots.LEASE_SECONDS)):
        time.sleep(_POLL_SECONDS)
    try:
        snapshots.keep_only(erased.space_id, erased.space_uid, _clean_snapshots(erased, held))
    finally:
        held.release()
    if erased.whole_space:
        open_views.forget(erased.space_uid)


def _clean_snapshots(erased: Purge, held: leases.HeldLease) -> list[Snapshot]:
    space = None if erased.whole_space else Space.objects.filter(id=erased.space_id).first()
    if space is None or not Snapshot.objects.filter(space=space).exists():
        return []
    clean = [
        snapshot
        for snapshot, contents in snapshots.usable(space.id)
        if not np.isin(contents.segment.columns["id"], erased.memory_ids).any()
    ]
    if clean:
        return clean
    # The new snapshot comes before the old ones go, so that recall is never without one.
    rebuilt = snapshots.fold_holding(held, space)
    if rebuilt is None and Space.objects.filter(id=space.id).exists():
        raise TimeoutError("The snapshot's lease ran out during a purge.")
    return [rebuilt] if rebuilt else []
