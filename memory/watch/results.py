"""What became of one question in one run."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from memory.models.watch import WatchRun


class Mark(StrEnum):
    FOUND = "found"
    CUT_BY_BUDGET = "cut_by_budget"
    NOT_RETURNED = "not_returned"
    SEARCH_EMPTY = "search_empty"
    RETIRED = "retired"

    @property
    def words(self) -> str:
        return self.replace("_", " ")

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Mark.FOUND: "it stands in the block",
    Mark.CUT_BY_BUDGET: "returned, but did not fit",
    Mark.NOT_RETURNED: "search returned others",
    Mark.SEARCH_EMPTY: "search returned nothing",
    Mark.RETIRED: "its memory was retired or has expired",
}


@dataclass(frozen=True)
class Result:
    question: int
    mark: Mark
    memory: int | None = None
    # Its place among what search returned, from 1.
    rank: int | None = None
    semantic: bool = False
    # Whether the memory had a vector from the embedder in use.
    embedded: bool = False
    block_chars: int = 0
    # For an empty search, the recall's outcome.
    cause: str = ""

    @property
    def asked(self) -> bool:
        return self.mark is not Mark.RETIRED

    @property
    def retrieved(self) -> bool:
        return self.mark in (Mark.FOUND, Mark.CUT_BY_BUDGET)

    @property
    def packed(self) -> bool:
        return self.mark is Mark.FOUND

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def results_of(run: WatchRun) -> dict[int, Result]:
    """By question id."""
    return {each["question"]: Result(**each | {"mark": Mark(each["mark"])}) for each in run.results}
