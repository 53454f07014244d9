"""Mirrors and uploads know their space by name, and follow it to a new one."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import transaction

from memory.exchange.mirror import is_in_place
from memory.formats.markdown import MIRROR_STATE
from memory.models import Mirror, Upload


def follow(old: str, new: str) -> None:
    """Inside the transaction that renames or merges the space."""
    Upload.objects.filter(space_name=old).update(space_name=new)
    for mirror in Mirror.objects.filter(space_name=old):
        transaction.on_commit(partial(_relabel, mirror, new))
    Mirror.objects.filter(space_name=old).update(space_name=new, generation=-1, written_at=None)


def _relabel(mirror: Mirror, name: str) -> None:
    # A folder that is out of reach is then out of place, which its next writing reports.
    with suppress(OSError):
        if is_in_place(mirror):
            (Path(mirror.folder) / MIRROR_STATE / "space").write_text(name, encoding="utf-8")
