"""Snapshots and uploads, for every machine. Each is read from a copy in the home, under the same name.

On SQLite there is one machine and no storage, and that copy is the file itself.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage, storages
from django.db import Error

from memory.db import writing
from memory.files import replacing
from memory.models import FilePart
from memory.shared_files.database import PART_BYTES, DatabaseStorage

ALIAS = "shared"
# A name that starts with a dot is being written. After this long without a change, its writer is dead.
ABANDONED_SECONDS = 120


def place() -> str:
    """Where the files are shared, or nothing."""
    return (settings.HOLDFAST.storage_url or "database") if ALIAS in settings.STORAGES else ""


def local_path(name: str) -> Path:
    return Path(settings.HOLDFAST.home) / name


def draft_path(name: str) -> Path:
    """Where to write a file before it is published."""
    path = local_path(name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.with_name(f".{path.name}")


def publish(name: str) -> None:
    """Share the draft, and make it this machine's copy."""
    if place():
        with draft_path(name).open("rb") as draft, _storage() as storage:
            storage.save(name, File(draft))
    try:
        draft_path(name).replace(local_path(name))
    except FileNotFoundError:
        if not place():  # Otherwise a sweep took the draft during a slow upload, and a copy can be fetched.
            raise


def fetch(name: str) -> bool:
    """Make sure of a copy on this machine. False if there is no such file."""
    path = local_path(name)
    if path.exists() or not place():
        return path.exists()
    with _storage() as storage:
        if not storage.exists(name):
            return False
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with storage.open(name) as shared, replacing(path) as copy:
            shutil.copyfileobj(shared, copy, PART_BYTES)
    return True


def delete(name: str) -> None:
    """Other machines drop their copies at their next sweep."""
    if place():
        with _storage() as storage:
            storage.delete(name)
        if settings.HOLDFAST.storage_url:  # It may be from before there was a bucket.
            DatabaseStorage().delete(name)
    local_path(name).unlink(missing_ok=True)


def names_under(folder: str) -> set[str]:
    """The shared files, and what this machine has there."""
    names = _local_names(folder)
    if place():
        with _storage() as storage:
            names |= _names_in(storage, folder)
    return names | (_names_in(DatabaseStorage(), folder) if settings.HOLDFAST.storage_url else set())


def modified_at(name: str) -> float:
    with suppress(FileNotFoundError):
        return local_path(name).stat().st_mtime
    with _storage() as storage:
        return (storage if storage.exists(name) else DatabaseStorage()).get_modified_time(name).timestamp()


def sweep_copies(folder: str, needed_among: Callable[[set[str]], Iterable[str]]) -> None:
    """Remove this machine's copies of what is no longer needed. With none here, it asks nothing."""
    names = _local_names(folder)
    for name in names.difference(needed_among(names)) if names else ():
        path = local_path(name)
        with suppress(FileNotFoundError):
            if not path.name.startswith(".") or time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                path.unlink()


def first_offered(name: str, content: bytes) -> bytes:
    """For a small value that all machines must agree on. It is in the database, whatever the storage."""
    with writing():
        FilePart.objects.bulk_create([FilePart(name=name, number=0, content=content)], ignore_conflicts=True)
    return bytes(FilePart.objects.get(name=name).content)


def _local_names(folder: str) -> set[str]:
    return {
        (Path(above) / name).relative_to(settings.HOLDFAST.home).as_posix()
        for above, _, names in os.walk(local_path(folder))
        for name in names
    }


def _names_in(storage: Storage, folder: str) -> set[str]:
    folders, names = storage.listdir(folder)
    below = (name for each in folders for name in _names_in(storage, f"{folder}/{each}"))
    return {*(f"{folder}/{name}" for name in names), *below}


@contextmanager
def _storage() -> Iterator[Storage]:
    try:
        yield storages[ALIAS]
    except (OSError, Error):
        raise
    except Exception as error:  # Each storage raises the classes of its own client library.
        raise OSError(f"The storage {place()} failed: {type(error).__name__}") from error
