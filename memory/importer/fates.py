"""What can become of an item of a file. Each ends in exactly one of these."""

from dataclasses import dataclass
from enum import StrEnum


class Fate(StrEnum):
    ADDED = "added"
    REVISED = "revised"
    RETIRED = "retired"
    # It says what a memory, or an earlier item of this import, says.
    MERGED = "merged"
    REPEATED = "repeated"
    ERASED = "erased"
    SKIPPED = "skipped"
    UNREADABLE = "unreadable"
    # A note that the flush has not come to, and a row that the daily ceiling kept out.
    WAITING = "waiting"
    HELD = "held"


# `POST import` tells two fates by their cause, since older importers know no further outcomes.
MERGED_CAUSE = "merged"
ERASED_CAUSE = "erased earlier"


@dataclass(frozen=True)
class Correction:
    """So many items came to another fate than was foreseen when they were sent."""

    space: str
    kind: str
    foreseen: Fate
    fate: Fate
    cause: str
    count: int


def fate_of(outcome: str, cause: str) -> Fate:
    """For a result of `POST import`."""
    if outcome == "invalid":
        return Fate.UNREADABLE
    return {MERGED_CAUSE: Fate.MERGED, ERASED_CAUSE: Fate.ERASED}.get(cause) or Fate(outcome)
