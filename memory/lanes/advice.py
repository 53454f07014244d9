"""What to do about a lane, by what most often left its turns empty."""

from memory.recall.results import Outcome

SILENT = "Have it recall before each turn, under the same lane name. Mute it if it should only write."
UNKNOWN_CAUSE = "Open its receipts to see what each turn asked for."

BY_CAUSE: dict[str, str] = {
    Outcome.UNKNOWN_SPACE: "It asks for “{space}”, which nothing was written to. "
    "Have it ask the space that your writers use.",
    Outcome.SPACE_EMPTY: "It asks for “{space}”, which holds no memory. "
    "Look for refused or waiting entries in the pipeline.",
    Outcome.FILTERED_OUT: "Its filter matches no memory. "
    "Check the kind, category, dates and metadata that it sends.",
    Outcome.BELOW_FLOOR: "Nothing in memory is near its queries. "
    "Check that it sends the user's words as the query, and not a template or an id.",
    Outcome.CUT_BY_BUDGET: "Its budget is too small for a single memory. Raise it.",
    Outcome.TIMEOUT: "Its recalls run out of time. Its receipts show which stage is slow.",
    Outcome.ERROR: "Its recalls fail. Its receipts and the server's log name the fault.",
    Outcome.UNREACHABLE: "Its client could not reach the server. Check the address and token that it uses.",
}
