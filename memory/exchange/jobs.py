"""Background work on mirrors and uploads: keeping them current, and taking erased text out."""

import time
from pathlib import Path

from django.db.models import F

from memory.exchange import dropbox, uploads
from memory.exchange import mirror as mirrors
from memory.leases import lease
from memory.models import Mirror, Purge, Space

ROUND_SECONDS = 5.0


def mirror() -> bool:
    """Empty the drop boxes of scheduled mirrors, and write those that are behind, the stalest first."""
    scheduled = list(Mirror.objects.filter(scheduled=True).order_by(F("written_at").asc(nulls_first=True)))
    if not scheduled:
        return False
    deadline = time.monotonic() + ROUND_SECONDS
    with lease("mirror", 300) as held:
        for registered in scheduled if held else []:
            if time.monotonic() > deadline:
                return True
            with mirrors.noting_faults(registered):
                dropbox.take_from(registered)
                if mirrors.is_behind(registered):
                    mirrors.write(registered)
    return False


def purge(erased: Purge) -> None:
    for registered in Mirror.objects.filter(space_name=erased.space_name):
        # A folder that cannot be reached must not hold up every other erasure. It is noted as a problem.
        with mirrors.noting_faults(registered):
            # Its drop box may hold lines from before the erasure.
            dropbox.take_from(registered)
            if erased.whole_space or mirrors.is_behind(registered):
                mirrors.write(registered)
        if erased.whole_space and not Space.objects.filter(name=erased.space_name).exists():
            with mirrors.noting_faults(registered):
                mirrors.forget(Path(registered.folder))
    if erased.whole_space:
        uploads.discard_for(erased.space_name, made_before=erased.created_at)


def purge_subtree(erased: Purge) -> None:
    uploads.discard_for(erased.space_name, made_before=erased.created_at, subtree=True)
