"""Keeps each space's view caught up with the database, for all threads of this process."""

import logging
import os
import threading
import time
import uuid
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from itertools import islice

from django.db import connection
from django.db.models import Max, Q

from memory import shared_files
from memory.embedding import embedder as embedders
from memory.embedding.encoder import Embedder
from memory.index import loading, segment, snapshots
from memory.index.snapshot_file import LAYOUT
from memory.index.view import View
from memory.models import Snapshot, Space

log = logging.getLogger(__name__)

# No recall rebuilds an index: past this many changes it searches the newest, and says so.
MOST_CHANGES = 10_000
# A tail this long makes it worth asking now and then whether a newer snapshot is there.
ASK_FROM_TAIL = 100
ASK_EVERY_SECONDS = 5.0
# So does being this many generations behind: the snapshot may spare reading them.
ASK_FROM_GENERATIONS = 8
# How many large spaces are opened at the start, and then kept fresh between recalls.
KEPT_FRESH = 16
CACHE_BYTES = 128 * 2**20
# A mapped snapshot holds a file descriptor. Charging for it bounds how many are open.
SNAPSHOT_CHARGE = 2**20
MOST_DEAD_ROWS = 1000
# Fetching a snapshot of this size takes about as long as reading MOST_CHANGES in its place.
FETCHED_BY_A_RECALL = 128 * 2**20


@dataclass(frozen=True)
class _Opened:
    view: View
    snapshot: Snapshot | None
    # The newest snapshot on record at the last look, usable or not.
    newest_id: int | None
    asked_at: float
    file_state: tuple[int, int] | None
    # A newer snapshot is not on this machine yet.
    lacks_a_copy: bool = False


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    opened: _Opened | None = None
    charge: int = 0


class _Cache:
    """The views of the spaces used last, up to CACHE_BYTES."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._lock = threading.Lock()
        self._slots: OrderedDict[uuid.UUID, _Slot] = OrderedDict()
        self._embedder: Embedder | None = None
        self.bytes = 0

    def slot(self, uid: uuid.UUID, embedder: Embedder | None) -> _Slot:
        with self._lock:
            # One view left over from another model would keep that whole model in memory.
            if embedder is not self._embedder:
                self._slots, self._embedder, self.bytes = OrderedDict(), embedder, 0
            if uid not in self._slots:
                self._slots[uid] = _Slot()
            self._slots.move_to_end(uid)
            return self._slots[uid]

    def keep(self, uid: uuid.UUID, slot: _Slot, opened: _Opened) -> None:
        charge = opened.view.private_bytes + (SNAPSHOT_CHARGE if opened.snapshot else 0)
        with self._lock:
            slot.opened = opened
            if self._slots.get(uid) is slot:
                self.bytes += charge - slot.charge
                slot.charge = charge
            while self.bytes > CACHE_BYTES and len(self._slots) > 1:
                self.bytes -= self._slots.popitem(last=False)[1].charge

    def latest_first(self) -> list[tuple[uuid.UUID, _Slot]]:
        with self._lock:
            return list(reversed(self._slots.items()))

    def drop(self, uid: uuid.UUID) -> None:
        with self._lock:
            self.bytes -= self._slots.pop(uid, _Slot()).charge


_cache = _Cache()
os.register_at_fork(after_in_child=_cache.clear)


def view_of(space: Space) -> View:
    """The index of the space, at least as new as `space.generation`: pass a row that was just read."""
    embedder = embedders.current()
    slot = _cache.slot(space.uid, embedder)
    opened = slot.opened
    fresh = opened is not None and _is_sound(opened, embedder) and opened.view.generation >= space.generation
    if opened and fresh and not _is_time_to_ask(opened):
        return opened.view
    # A view that is fresh does not wait for another thread's swap of snapshots.
    if not slot.lock.acquire(blocking=not fresh):
        assert opened is not None
        return opened.view
    try:
        opened = _caught_up(_on_best_snapshot(slot.opened, space, embedder), space)
        # A transaction may roll back, and its generation be given to other changes.
        if not connection.in_atomic_block:
            _cache.keep(space.uid, slot, opened)
        return opened.view
    finally:
        slot.lock.release()


def open_largest() -> bool:
    """At the start of a process, so that the first recall does not have to. False if the storage failed."""
    sized = Space.objects.annotate(rows=Max("snapshots__rows")).filter(rows__isnull=False)
    are_here = True
    for space in sized.order_by("-rows")[:KEPT_FRESH]:
        if _fetch_newest(space):
            view_of(space)
        else:
            are_here = False
    return are_here


def _fetch_newest(space: Space) -> bool:
    try:
        for snapshot in snapshots.recorded(space.id)[:1]:
            shared_files.fetch(snapshots.name_of(snapshot))
    except OSError:
        return False
    return True


def refresh() -> None:
    """Between recalls: catch the large views up, swap their snapshots, and let those of erased spaces go.

    A recall checks for itself all the same, so this only takes work off it.
    """
    embedder = embedders.current()
    large = ((uid, slot) for uid, slot in _cache.latest_first() if slot.opened and _is_large(slot.opened))
    slots = dict(islice(large, KEPT_FRESH))
    newest = Max("snapshots__id", filter=Q(snapshots__layout=LAYOUT))
    for space in Space.objects.filter(uid__in=slots).annotate(newest_id=newest):
        slot = slots.pop(space.uid)
        known, swapped = slot.opened, None
        is_unsound = not known or not _is_sound(known, embedder)
        is_outdated = known and (known.lacks_a_copy or known.newest_id != space.newest_id)
        if (is_outdated and _fetch_newest(space)) or is_unsound:
            # Outside the lock: recalls go on with the old snapshot while the new one is checked.
            swapped = _caught_up(_opened(snapshots.recorded(space.id), embedder), space)
        with slot.lock:
            if opened := swapped or slot.opened:
                _cache.keep(space.uid, slot, _caught_up(replace(opened, asked_at=time.monotonic()), space))
    for uid in slots:
        _cache.drop(uid)


def forget(space_uid: uuid.UUID | None = None) -> None:
    """Let go of one space's view, or of all, as a restart would."""
    if space_uid is None:
        _cache.clear()
    else:
        _cache.drop(space_uid)


def _is_sound(opened: _Opened, embedder: Embedder | None) -> bool:
    view = opened.view
    if view.embedder is not embedder or view.size - view.count > max(MOST_DEAD_ROWS, view.count):
        return False
    # Reading a mapped file that was cut short kills the process. One that was unlinked stays whole.
    return opened.snapshot is None or _file_state(opened.snapshot) in (None, opened.file_state)


def _file_state(snapshot: Snapshot) -> tuple[int, int] | None:
    try:
        stat = snapshots.path_of(snapshot).stat()
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns


def _is_large(opened: _Opened) -> bool:
    return opened.snapshot is not None or opened.view.size >= ASK_FROM_TAIL


def _is_time_to_ask(opened: _Opened) -> bool:
    if opened.view.missing:
        return True
    return _is_large(opened) and time.monotonic() - opened.asked_at >= ASK_EVERY_SECONDS


def _on_best_snapshot(opened: _Opened | None, space: Space, embedder: Embedder | None) -> _Opened:
    if opened and not _is_sound(opened, embedder):
        opened = None
    if (
        opened
        and space.generation - opened.view.generation < ASK_FROM_GENERATIONS
        and not _is_time_to_ask(opened)
    ):
        return opened
    on_record = snapshots.recorded(space.id)
    if opened and opened.newest_id == _newest_id(on_record):
        return replace(opened, asked_at=time.monotonic())
    newer = _opened(on_record, embedder)
    if opened and newer.lacks_a_copy and not newer.snapshot:
        # Catching up drops what was erased, so the view that is here beats an empty one.
        return replace(opened, asked_at=time.monotonic(), lacks_a_copy=True)
    return newer


def _newest_id(on_record: list[Snapshot]) -> int | None:
    return on_record[0].id if on_record else None


def _opened(on_record: list[Snapshot], embedder: Embedder | None) -> _Opened:
    """The newest snapshot that is whole, or an empty view."""
    newest_id = _newest_id(on_record)
    width = loading.width_of(embedder)
    lacks_a_copy = False
    for snapshot in on_record:
        try:
            if snapshot.size > FETCHED_BY_A_RECALL and snapshot.place and not _file_state(snapshot):
                lacks_a_copy = True  # `refresh` fetches it.
                continue
            contents = snapshots.open_checked(snapshot)
        except OSError:
            log.warning("A snapshot of space %d could not be fetched.", snapshot.space_id, exc_info=True)
            lacks_a_copy = True
            continue
        if contents:
            if snapshot.model == loading.identity_of(embedder):
                view = View.of(
                    contents.segment, embedder, snapshot.generation, contents.links, contents.columns
                )
            else:
                words_only = contents.segment.without_vectors(width)
                view = View.of(words_only, embedder, snapshot.generation, contents.links)
            return _Opened(view, snapshot, newest_id, time.monotonic(), _file_state(snapshot), lacks_a_copy)
    empty = View.of(segment.build([], width), embedder, -1)
    return _Opened(empty, None, newest_id, time.monotonic(), None, lacks_a_copy)


def _caught_up(opened: _Opened, space: Space) -> _Opened:
    view = opened.view
    if view.generation >= space.generation:
        return opened
    changes = loading.newest_changes(space.id, view.generation, view.embedder, MOST_CHANGES)
    return replace(opened, view=view.after(changes.ids, changes.segment, space.generation, changes.missing))
