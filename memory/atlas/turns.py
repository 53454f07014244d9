"""One turn as the map shows it: what was packed, what was found and then cut, what fell below the floor."""

from dataclasses import dataclass

from django.db.models import QuerySet

from memory.models.receipts import TurnReceipt
from memory.models.spaces import Space
from memory.recall import receipts
from memory.recall.receipts import ReceiptCandidate, ReceiptView
from memory.recall.results import Fate, Outcome

_RECENT = 8


@dataclass(frozen=True)
class Turn:
    receipt: ReceiptView
    packed: list[ReceiptCandidate]
    cut: list[ReceiptCandidate]
    below: list[ReceiptCandidate]

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.receipt.outcome)

    @property
    def candidates(self) -> list[ReceiptCandidate]:
        return self.packed + self.cut + self.below

    @property
    def marks(self) -> dict[str, list[int]]:
        groups = {"numbered": self.packed, "cut": self.cut, "below": self.below}
        return {style: [candidate.memory_id for candidate in group] for style, group in groups.items()}


def turn(receipt_id: int, trial: bool) -> Turn | None:
    receipt = receipts.read(receipt_id, trial=trial)
    if receipt is None:
        return None
    candidates = receipt.candidates
    return Turn(
        receipt,
        packed=[candidate for candidate in candidates if candidate.fate == Fate.PACKED],
        cut=[candidate for candidate in candidates if candidate.fate not in (Fate.PACKED, Fate.BELOW_FLOOR)],
        below=[candidate for candidate in candidates if candidate.fate == Fate.BELOW_FLOOR],
    )


def recent(space: Space) -> list[TurnReceipt]:
    return list(_newest_first(space).defer("detail")[:_RECENT])


def latest_id(space: Space) -> int:
    return _newest_first(space).values_list("id", flat=True).first() or 0


def _newest_first(space: Space) -> QuerySet[TurnReceipt]:
    return TurnReceipt.objects.filter(space=space.name).order_by("-created_at")
