"""How outcomes and fates look, the same on every page."""

from memory.receipts.outcomes import Outcome

COLOURS: dict[str, str] = {
    Outcome.UNKNOWN_SPACE: "var(--c6)",
    Outcome.SPACE_EMPTY: "var(--c2)",
    Outcome.FILTERED_OUT: "var(--c8)",
    Outcome.BELOW_FLOOR: "var(--c1)",
    Outcome.CUT_BY_BUDGET: "var(--c5)",
    Outcome.TIMEOUT: "var(--c7)",
    Outcome.ERROR: "var(--c4)",
    Outcome.UNREACHABLE: "var(--ink)",
    Outcome.ALREADY_GIVEN: "var(--c-quiet)",
}

TONES: dict[str, str] = {
    Outcome.PACKED: "ok",
    Outcome.UNKNOWN_SPACE: "bad",
    Outcome.SPACE_EMPTY: "warn",
    Outcome.FILTERED_OUT: "warn",
    Outcome.CUT_BY_BUDGET: "warn",
    Outcome.TIMEOUT: "bad",
    Outcome.ERROR: "bad",
    Outcome.UNREACHABLE: "bad",
}

WHY_EMPTY: dict[str, str] = {
    Outcome.UNKNOWN_SPACE: "Nothing had been written to a space of this name. A recall never makes one.",
    Outcome.SPACE_EMPTY: "The space existed, but held no memory that could be recalled.",
    Outcome.ONLY_QUOTES: "The space held only ordinary quotes, and an opening gives none of those.",
    Outcome.FILTERED_OUT: "The space had memories, but none passed the turn's filter.",
    Outcome.BELOW_FLOOR: "Nothing in the space was likely enough to help to be worth the prompt's room.",
    Outcome.ALREADY_GIVEN: "All that was relevant had been said in this conversation, or given to it before.",
    Outcome.CUT_BY_BUDGET: "Relevant memories were found, but the budget had room for none of them.",
    Outcome.TIMEOUT: "The search ran past the profile's timeout.",
    Outcome.ERROR: "The recall failed. The server's log has the trace.",
    Outcome.UNREACHABLE: "The client could not reach the server, and reported this turn afterwards.",
}


def words(outcome: str) -> str:
    """Rows that a newer version, or an admin's own SQL, wrote may have an outcome unknown here."""
    return dict(Outcome.choices).get(outcome, outcome.replace("_", " "))


def colour(outcome: str) -> str:
    return COLOURS.get(outcome, "var(--c3)")
