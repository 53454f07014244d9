"""One turn as the map shows it: what was packed, what was found and then cut, what fell below the floor."""

from dataclasses import dataclass

from django.db.models import QuerySet

from memory.models.receipts import TurnReceipt
from memory.models.spaces import Space
from memory.recall.receipts import ReceiptCandidate, ReceiptView
from memory.recall.results import Fate

_RECENT = 8


@dataclass(frozen=True)
class Turn:
    receipt: ReceiptView
    packed: list[ReceiptCandidate]
    cut: list[ReceiptCandidate]
    below: list[ReceiptCandidate]

    @classmethod
    def of(cls, receipt: ReceiptView) -> "Turn":
        found = receipt.candidates
        return cls(
            receipt,
            packed=[candidate for candidate in found if candidate.fate == Fate.PACKED],
            cut=[candidate for candidate in found if candidate.fate not in (Fate.PACKED, Fate.BELOW_FLOOR)],
            below=[candidate for candidate in found if candidate.fate == Fate.BELOW_FLOOR],
        )

    @property
    def candidates(self) -> list[ReceiptCandidate]:
        return self.packed + self.cut + self.below

    @property
    def marks(self) -> dict[str, list[int]]:
        groups = {"numbered": self.packed, "cut": self.cut, "below": self.below}
        return {style: [candidate.memory_id for candidate in group] for style, group in groups.items()}


def recent(space: Space) -> list[TurnReceipt]:
    return list(_newest_first(space).defer("detail")[:_RECENT])


def latest_id(space: Space) -> int:
    return _newest_first(space).values_list("id", flat=True).first() or 0


def _newest_first(space: Space) -> QuerySet[TurnReceipt]:
    return TurnReceipt.objects.filter(space=space.name).order_by("-created_at")
