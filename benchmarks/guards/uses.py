"""What keeps feedback with its own turn, and its notes no longer than what they repeat."""

from functools import partial

from benchmarks.guards.mutations import Guard, skips

HELPED = "console/test_helped.py::test_"

_guard = partial(Guard, "uses")
GUARDS = [
    _guard(
        "memory.receipts.feedback:give",
        "feedback counts for a memory that its turn never got",
        skips("_check"),
        f"{HELPED}feedback_that_does_not_fit_its_turn_is_refused",
    ),
    _guard(
        "memory.receipts.purge:purge",
        "a note keeps an erased text",
        skips("_purge_feedback"),
        f"{HELPED}a_note_is_exported_and_goes_with_what_it_repeats",
    ),
    _guard(
        "memory.recall.defined_profiles:check",
        "a profile that takes no query becomes the default for prompts",
        skips("as_profile", "LIVE"),
        "console/test_profiles.py::test_a_draft_that_cannot_work_is_refused_with_its_cause",
    ),
]
