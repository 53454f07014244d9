"""Takes the sample away, with everything that was made from it."""

from memory.intake.erasure import erase_space
from memory.intake.purge import purge_owed
from memory.sample.mark import sample_space


def remove() -> bool:
    """False if there was no sample. Its mark stays, so that `load` knows it to be unwanted."""
    space = sample_space()
    if space is None:
        return False
    erase_space(space)
    purge_owed()
    return True
