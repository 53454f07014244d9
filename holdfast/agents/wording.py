"""The server's outcomes as sentences, for people and for agents."""

from holdfast_client import Remembered

EMPTY_RECALLS = {
    "unknown_space": "nothing was ever written to this space",
    "space_empty": "the space holds nothing for this recall",
    "filtered_out": "no memory passes the filter",
    "below_floor": "no memory is relevant enough",
    "already_given": "this conversation already has what is relevant",
    "cut_by_budget": "what is relevant does not fit the budget",
    "timeout": "the search ran out of time",
    "error": "the search failed",
}


def why_empty(outcome: str) -> str:
    return EMPTY_RECALLS.get(outcome, outcome.replace("_", " "))


def remembered_in_words(remembered: Remembered, space: str) -> str:
    cause = (remembered.cause or "no cause given").replace("_", " ")
    sentences = {
        "stored": f"Stored as memory {remembered.id} in {space}.",
        "duplicate": f"Already known as memory {remembered.id} in {space}.",
        "revised": f"Stored as memory {remembered.id} in {space}, in place of an older one.",
        "deferred": f"Kept in the inbox of {space}, and not yet recallable: {cause}.",
        "refused": f"Not stored, as it does not look like something to remember: {cause}.",
    }
    return sentences.get(remembered.outcome, f"{remembered.outcome}: {cause}.")


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"
