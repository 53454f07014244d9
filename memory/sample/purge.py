from memory.erased import Erased
from memory.models.sample import SampleMark
from memory.recall.purge import delete_receipts
from memory.sample import SPACE, script


def purge(erased: Erased) -> None:
    """However the sample's space was erased, its staged turns must not stay in the lane figures."""
    mark = SampleMark.objects.filter(space_uid=erased.space_uid).first()
    if mark and erased.whole_space:
        delete_receipts(SPACE)
        for space, lane in {(turn.space, turn.lane) for turn in script.turns(mark.began_at)}:
            delete_receipts(space, lane)
