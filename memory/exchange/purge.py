"""Takes erased text out of mirrors and uploads."""

from pathlib import Path

from memory.erased import Erased
from memory.exchange import mirror, uploads
from memory.models.exchange import Mirror
from memory.models.spaces import Space


def purge(erased: Erased) -> None:
    for registered in Mirror.objects.filter(space_name=erased.space_name):
        # A folder that cannot be reached must not hold up every other erasure. It is noted as a problem.
        with mirror.noting_faults(registered):
            if erased.whole_space or mirror.is_behind(registered):
                mirror.write(registered)
        if erased.whole_space and not Space.objects.filter(name=erased.space_name).exists():
            with mirror.noting_faults(registered):
                mirror.forget(Path(registered.folder))
    if erased.whole_space:
        uploads.discard_for(erased.space_name, made_before=erased.at)
