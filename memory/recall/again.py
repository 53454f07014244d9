"""Runs a receipt's recall again, against today's memory."""

from dataclasses import dataclass, fields, replace

from memory.errors import Conflict
from memory.recall.ask import Ask
from memory.recall.profiles import Profile
from memory.recall.receipts import ReceiptView
from memory.recall.results import Fate, Recalled
from memory.recall.turn import recall


@dataclass(frozen=True)
class Comparison:
    receipt_id: int
    recalled: Recalled
    gained: list[int]
    lost: list[int]
    kept: list[int]


def run_again(receipt: ReceiptView) -> Comparison:
    arguments = arguments_of(receipt)
    if arguments is None:
        raise Conflict("This receipt no longer holds its query, so it cannot be run again.")
    recalled = recall(*arguments, lane=receipt.lane, trial=True)
    then = [candidate.memory_id for candidate in receipt.candidates if candidate.fate is Fate.PACKED]
    now = recalled.packed.packed_ids
    return Comparison(
        recalled.receipt_id,
        recalled,
        gained=[key for key in now if key not in then],
        lost=[key for key in then if key not in now],
        kept=[key for key in now if key in then],
    )


def arguments_of(receipt: ReceiptView) -> tuple[Profile, Ask] | None:
    """Without the conversation: by now it has been given this very block, which would all be left out."""
    if not receipt.detailed:
        return None
    known = {each.name for each in fields(Profile)}
    profile = Profile(**{name: value for name, value in receipt.numbers.items() if name in known})
    if profile.needs_query and not receipt.query:
        return None
    return profile, replace(receipt.ask, conversation="")
