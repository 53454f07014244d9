"""Builds, opens and removes a space's snapshots. The two newest are kept, so that one can stand in."""

import logging
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from django.utils import timezone
from more_itertools import chunked

from memory import leases, shared_files
from memory.db import writing
from memory.embedding import embedder as embedders
from memory.embedding.encoder import Embedder
from memory.index import loading, segment, snapshot_file
from memory.index.columns import link
from memory.index.snapshot_file import LAYOUT, Contents, DamagedSnapshot
from memory.models import IndexProgress, Snapshot, Space

log = logging.getLogger(__name__)

FOLDER = "index"
KEPT = 2
LEASE_SECONDS = 120
_UID = re.compile(r"[0-9a-f]{32}/")


def folder_of(space_uid: uuid.UUID) -> Path:
    return shared_files.local_path(f"{FOLDER}/{space_uid.hex}")


def name_of(snapshot: Snapshot) -> str:
    return f"{FOLDER}/{snapshot.file}"


def path_of(snapshot: Snapshot) -> Path:
    """Of this machine's copy."""
    return shared_files.local_path(name_of(snapshot))


def recorded(space_id: int) -> list[Snapshot]:
    """Newest first."""
    return list(Snapshot.objects.filter(space_id=space_id, layout=LAYOUT).order_by("-id"))


def is_there(snapshot: Snapshot) -> bool:
    """Whether any machine can open it, as far as that is known without asking the storage."""
    return snapshot.place == shared_files.place() if shared_files.place() else path_of(snapshot).exists()


def looks_untouched(snapshot: Snapshot) -> bool:
    if shared_files.place():
        return is_there(snapshot)
    try:
        stat = path_of(snapshot).stat()
    except OSError:
        return False
    return (stat.st_size, stat.st_mtime_ns) == (snapshot.size, snapshot.modified_ns)


def open_checked(snapshot: Snapshot, *, remove_damaged: bool = True) -> Contents | None:
    """None if the file is gone or damaged, which is then noted so that warming builds anew.

    A copy is fetched if this machine has none, or a damaged one. If the storage fails, that is an OSError.
    """
    had_a_copy = path_of(snapshot).exists()
    if shared_files.fetch(name_of(snapshot)):
        try:
            return snapshot_file.read(path_of(snapshot), snapshot.checksum)
        except FileNotFoundError:
            return None
        except (DamagedSnapshot, OSError) as error:
            if not remove_damaged:
                return None
            log.warning(
                "A snapshot of space %d is damaged and will be replaced: %s", snapshot.space_id, error
            )
        try:
            path_of(snapshot).unlink(missing_ok=True)
        except OSError as error:
            log.warning("The damaged snapshot could not be removed: %s", error)
            return None
        if had_a_copy and shared_files.place():
            return open_checked(snapshot)
    if remove_damaged and snapshot.place:
        with writing():
            Snapshot.objects.filter(id=snapshot.id).update(place="")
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
    file = f"{space.uid.hex}/{generation}-{uuid.uuid4().hex[:12]}.snapshot"
    name = f"{FOLDER}/{file}"
    draft = shared_files.draft_path(name)
    try:
        checksum = snapshot_file.write(draft, gathered, link(gathered.columns, np.ones(gathered.size, bool)))
        stat = draft.stat()
        shared_files.publish(name)
        with writing():
            # A purge may have taken over a lapsed lease: this file could then hold what was erased.
            if not held.renew() or not Space.objects.filter(id=space.id).exists():
                shared_files.delete(name)
                return None
            snapshot = Snapshot.objects.create(
                space_id=space.id,
                generation=generation,
                file=file,
                place=shared_files.place(),
                checksum=checksum,
                size=stat.st_size,
                modified_ns=stat.st_mtime_ns,
                layout=LAYOUT,
                model=loading.identity_of(embedder),
                rows=gathered.size,
                built_at=timezone.now(),
            )
    except OSError:
        draft.unlink(missing_ok=True)  # On a full disk, half a snapshot would keep it full.
        raise
    present = [older for older in recorded(space.id) if is_there(older)]
    keep_only(space.id, space.uid, present[: 1 if from_scratch else KEPT])
    return snapshot


def keep_only(space_id: int, space_uid: uuid.UUID, kept: list[Snapshot]) -> None:
    """Remove all other records and files, a dead worker's half-written one too. Hold the lease."""
    with writing():
        Snapshot.objects.filter(space_id=space_id).exclude(id__in=[snapshot.id for snapshot in kept]).delete()
    for name in shared_files.names_under(f"{FOLDER}/{space_uid.hex}").difference(map(name_of, kept)):
        shared_files.delete(name)
    if not kept:
        shutil.rmtree(folder_of(space_uid), ignore_errors=True)


def remove_all_files() -> None:
    for name in shared_files.names_under(FOLDER):
        shared_files.delete(name)


def sweep_copies() -> None:
    def on_record(names: set[str]) -> Iterator[str]:
        for files in chunked((name.removeprefix(f"{FOLDER}/") for name in names), 1000):
            uids = {file.partition("/")[0] for file in files if _UID.match(file)}
            yield from map(name_of, Snapshot.objects.filter(space__uid__in=uids).only("file"))

    shared_files.sweep_copies(FOLDER, on_record)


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
