"""Scheduled work on mirrors and uploads."""

import time

from django.db.models import F

from memory.exchange import dropbox, uploads
from memory.exchange import mirror as mirrors
from memory.leases import lease
from memory.models.exchange import Mirror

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


def import_uploads() -> bool:
    return uploads.work_a_round()
