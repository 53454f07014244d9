"""Tells the sample from a user's space of the same name, and takes its staged turns away with it."""

from contextlib import suppress

from memory.errors import NotFound
from memory.models import Purge, SampleMark, Space
from memory.recall import defined_profiles
from memory.receipts.purge import delete_receipts
from memory.sample import SPACE, script


def sample_space() -> Space | None:
    return Space.objects.filter(uid__in=SampleMark.objects.values("space_uid")).first()


def purge(erased: Purge) -> None:
    """However the sample's space was erased, its staged turns must not stay in the lane figures."""
    mark = SampleMark.objects.filter(space_uid=erased.space_uid).first()
    if mark and erased.whole_space:
        with suppress(NotFound):
            defined_profiles.remove(SPACE, script.PROFILE)
        delete_receipts(SPACE)
        for space, lane in {(turn.space, turn.lane) for turn in script.turns(mark.began_at)}:
            delete_receipts(space, lane)
