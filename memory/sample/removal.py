"""Takes the sample away, with everything that was made from it."""

from memory.erased import Erased
from memory.intake.erasure import erase_space
from memory.intake.purge import purge_owed
from memory.models.watch import SampleMark
from memory.recall.purge import delete_receipts
from memory.sample import SPACE, script
from memory.sample.mark import sample_space


def remove() -> bool:
    """False if there was no sample. Its mark stays, so that `load` knows it to be unwanted."""
    space = sample_space()
    if space is None:
        return False
    erase_space(space)
    purge_owed()
    return True


def purge_turns(erased: Erased) -> None:
    """However the sample's space was erased, its staged turns must not stay in the lane figures."""
    if mark := SampleMark.objects.filter(space_uid=erased.space_uid).first():
        delete_receipts(SPACE)
        for space, lane in {(turn.space, turn.lane) for turn in script.turns(mark.began_at)}:
            delete_receipts(space, lane)
