"""Builds, opens and removes a space's snapshots. The two newest are kept, so that one can stand in."""

import logging
import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from django.conf import settings
from django.utils import timezone

from memory import leases
from memory.db import writing
from memory.embedding import embedder as embedders
from memory.embedding.encoder import Embedder
from memory.index import loading, segment, snapshot_file
from memory.index.columns import link
from memory.index.snapshot_file import LAYOUT, Contents, DamagedSnapshot
from memory.models import IndexProgress, Snapshot, Space

log = logging.getLogger(__name__)

KEPT = 2
LEASE_SECONDS = 120


def folder_of(space_uid: uuid.UUID) -> Path:
    return Path(settings.HOLDFAST.index_dir) / space_uid.hex


def path_of(snapshot: Snapshot) -> Path:
    return Path(settings.HOLDFAST.index_dir) / snapshot.file


def recorded(space_id: int) -> list[Snapshot]:
    """Newest first."""
    return list(Snapshot.objects.filter(space_id=space_id, layout=LAYOUT).order_by("-id"))


def looks_untouched(snapshot: Snapshot) -> bool:
    try:
        stat = path_of(snapshot).stat()
    except OSError:
        return False
    return (stat.st_size, stat.st_mtime_ns) == (snapshot.size, snapshot.modified_ns)


def open_checked(snapshot: Snapshot, *, remove_damaged: bool = True) -> Contents | None:
    """None if the file is gone or damaged. A damaged file is removed, which tells warming to build anew."""
    path = path_of(snapshot)
    try:
        return snapshot_file.read(path, snapshot.checksum)
    except FileNotFoundError:
        return None
    except (DamagedSnapshot, OSError) as error:
        if not remove_damaged:
            return None
        log.warning("A snapshot of space %d is damaged and will be rebuilt: %s", snapshot.space_id, error)
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        log.warning("The damaged snapshot could not be removed: %s", error)
    return None


def usable(space_id: int) -> Iterator[tuple[Snapshot, Contents]]:
    for snapshot in recorded(space_id):
        if contents := open_checked(snapshot):
            yield snapshot, contents


def lease_name(space_id: int) -> str:
    return f"snapshot:{space_id}"


def fold(space: Space, *, from_scratch: bool = False) -> Snapshot | None:
    """Fold the tail into a new snapshot. None if another worker is at it, or the space is gone."""
    with leases.lease(lease_name(space.id), LEASE_SECONDS) as held:
        return fold_holding(held, space, from_scratch=from_scratch) if held else None


def fold_holding(held: leases.HeldLease, space: Space, *, from_scratch: bool = False) -> Snapshot | None:
    # Read before the rows: whatever changes meanwhile is newer, and so comes again with the tail.
    generation = Space.objects.filter(id=space.id).values_list("generation", flat=True).first()
    if generation is None:
        return None
    embedder = embedders.current()
    gathered = _gather(space, embedder, from_scratch)
    path = folder_of(space.uid) / f"{generation}-{uuid.uuid4().hex[:12]}.snapshot"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        checksum = snapshot_file.write(path, gathered, link(gathered.columns, np.ones(gathered.size, bool)))
        stat = path.stat()
        with writing():
            # A purge may have taken over a lapsed lease: this file could then hold what was erased.
            if not held.renew() or not Space.objects.filter(id=space.id).exists():
                path.unlink()
                return None
            snapshot = Snapshot.objects.create(
                space_id=space.id,
                generation=generation,
                file=f"{path.parent.name}/{path.name}",
                checksum=checksum,
                size=stat.st_size,
                modified_ns=stat.st_mtime_ns,
                layout=LAYOUT,
                model=loading.identity_of(embedder),
                rows=gathered.size,
                built_at=timezone.now(),
            )
    except OSError:
        path.unlink(missing_ok=True)  # On a full disk, half a snapshot would keep it full.
        raise
    present = [older for older in recorded(space.id) if path_of(older).exists()]
    keep_only(space.id, space.uid, present[: 1 if from_scratch else KEPT])
    return snapshot


def keep_only(space_id: int, space_uid: uuid.UUID, kept: list[Snapshot]) -> None:
    """Remove all other records and files, a dead worker's half-written one too. Hold the lease."""
    with writing():
        Snapshot.objects.filter(space_id=space_id).exclude(id__in=[snapshot.id for snapshot in kept]).delete()
    folder = folder_of(space_uid)
    if not folder.is_dir():
        return
    if not kept:
        shutil.rmtree(folder)
        return
    for path in set(folder.iterdir()) - {path_of(snapshot) for snapshot in kept}:
        path.unlink(missing_ok=True)


def record_progress(marks: Sequence[IndexProgress], *fields: str) -> None:
    """Write only `fields`: the others belong to another job."""
    if not marks:
        return
    with writing():
        living = set(
            Space.objects.filter(id__in=[mark.space_id for mark in marks]).values_list("id", flat=True)
        )
        IndexProgress.objects.bulk_create(
            sorted((mark for mark in marks if mark.space_id in living), key=lambda mark: mark.space_id),
            update_conflicts=True,
            unique_fields=["space"],
            update_fields=fields,
        )


def _gather(space: Space, embedder: Embedder | None, from_scratch: bool) -> segment.Segment:
    base, since = segment.build([], loading.width_of(embedder)), -1
    for snapshot, contents in () if from_scratch else usable(space.id):
        if snapshot.model == loading.identity_of(embedder):
            base, since = contents.segment, snapshot.generation
        break
    changes = list(loading.all_changes(space.id, since, embedder))
    keep = np.ones(base.size + sum(change.segment.size for change in changes), bool)
    keep[: base.size] = ~np.isin(base.columns["id"], [id_ for change in changes for id_ in change.ids])
    merged = segment.merge([base, *(change.segment for change in changes)], keep)
    return replace(merged, keys=merged.keys.with_signs())
