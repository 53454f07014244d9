"""How a recall ended, and what became of each candidate."""

from enum import StrEnum


class Outcome(StrEnum):
    """`PACKED`, or the cause of an empty block."""

    PACKED = "packed"
    UNKNOWN_SPACE = "unknown_space"
    SPACE_EMPTY = "space_empty"
    FILTERED_OUT = "filtered_out"
    BELOW_FLOOR = "below_floor"
    ALREADY_GIVEN = "already_given"
    CUT_BY_BUDGET = "cut_by_budget"
    TIMEOUT = "timeout"
    ERROR = "error"
    UNREACHABLE = "unreachable"

    @property
    def words(self) -> str:
        return _OUTCOME_WORDS[self]


_OUTCOME_WORDS = {
    Outcome.PACKED: "memory given",
    Outcome.UNKNOWN_SPACE: "unknown space",
    Outcome.SPACE_EMPTY: "space empty",
    Outcome.FILTERED_OUT: "nothing passed the filter",
    Outcome.BELOW_FLOOR: "below the relevance floor",
    Outcome.ALREADY_GIVEN: "already given",
    Outcome.CUT_BY_BUDGET: "cut by budget",
    Outcome.TIMEOUT: "timeout",
    Outcome.ERROR: "error",
    Outcome.UNREACHABLE: "server unreachable",
}


class Fate(StrEnum):
    PACKED = "packed"
    CUT_BY_BUDGET = "cut_by_budget"
    CUT_BY_LIMIT = "cut_by_limit"
    BELOW_FLOOR = "below_floor"
    ALREADY_GIVEN = "already_given"
    JUST_SAID = "just_said"
    DUPLICATE = "duplicate"

    @property
    def words(self) -> str:
        return _FATE_WORDS[self]


_FATE_WORDS = {
    Fate.PACKED: "packed",
    Fate.CUT_BY_BUDGET: "cut by budget",
    Fate.CUT_BY_LIMIT: "beyond the profile's limit",
    Fate.BELOW_FLOOR: "below the relevance floor",
    Fate.ALREADY_GIVEN: "already given in this conversation",
    Fate.JUST_SAID: "just said in this conversation",
    Fate.DUPLICATE: "the same text as another memory",
}
