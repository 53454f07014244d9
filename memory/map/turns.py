"""One turn as the map shows it: what was packed, what was found and then cut, what fell below the floor."""

from dataclasses import dataclass

from django.db.models import QuerySet

from memory.models import Space, TurnReceipt
from memory.recall.receipts import ReceiptView
from memory.recall.results import Candidate
from memory.receipts.outcomes import Fate

_RECENT = 8


@dataclass(frozen=True)
class MappedTurn:
    receipt: ReceiptView
    packed: list[Candidate]
    cut: list[Candidate]
    below: list[Candidate]

    @classmethod
    def of(cls, receipt: ReceiptView) -> "MappedTurn":
        found = receipt.candidates
        return cls(
            receipt,
            packed=[candidate for candidate in found if candidate.fate == Fate.PACKED],
            cut=[candidate for candidate in found if candidate.fate not in (Fate.PACKED, Fate.BELOW_FLOOR)],
            below=[candidate for candidate in found if candidate.fate == Fate.BELOW_FLOOR],
        )

    @property
    def candidates(self) -> list[Candidate]:
        return self.packed + self.cut + self.below

    @property
    def marks(self) -> dict[str, list[int]]:
        groups = {"numbered": self.packed, "cut": self.cut, "below": self.below}
        return {style: [candidate.memory.id for candidate in group] for style, group in groups.items()}


def recent(space: Space) -> list[TurnReceipt]:
    return list(_newest_first(space).defer("detail")[:_RECENT])


def latest_id(space: Space) -> int:
    return _newest_first(space).values_list("id", flat=True).first() or 0


def _newest_first(space: Space) -> QuerySet[TurnReceipt]:
    return TurnReceipt.objects.filter(space=space.name).order_by("-created_at")
