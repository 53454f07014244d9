"""Tells the sample from a user's space of the same name, and takes its staged turns away with it."""

from memory.models import Purge, SampleMark, Space
from memory.receipts.purge import delete_receipts
from memory.sample import SPACE, script


def sample_space() -> Space | None:
    return Space.objects.filter(uid__in=SampleMark.objects.values("space_uid")).first()


def purge(erased: Purge) -> None:
    """However the sample's space was erased, its staged turns must not stay in the lane figures."""
    mark = SampleMark.objects.filter(space_uid=erased.space_uid).first()
    if mark and erased.whole_space:
        delete_receipts(SPACE)
        for space, lane in {(turn.space, turn.lane) for turn in script.turns(mark.began_at)}:
            delete_receipts(space, lane)
