"""What keeps an old name within its grant, and a change in bulk within what was counted."""

from functools import partial

from benchmarks.guards.mutations import Guard, returns, skips, swaps

MOVING, BULK = "tidy/test_moving.py::test_", "tidy/test_bulk.py::test_"

_guard = partial(Guard, "tidy")
GUARDS = [
    _guard(
        "memory.predicates.tidying:contradictions",
        "any two statements that begin alike contradict",
        skips("changes_the_value", "True"),
        f"{BULK}a_contradiction_is_another_value_for_one_subject",
    ),
    _guard(
        "memory.access:allowed_name",
        "an old name leads out of the grant",
        skips("covers", "True"),
        f"{MOVING}an_old_name_gives_no_access_that_the_grant_does_not_cover",
    ),
    _guard(
        "memory.predicates.granted_name:may_follow",
        "a write follows a move out of its grant",
        returns("True"),
        f"{MOVING}a_write_that_a_move_overtakes_follows_it_only_within_its_grant",
    ),
    _guard(
        "memory.access:present_name",
        "an old name erases the space that it was merged into",
        returns("name"),
        f"{MOVING}a_space_is_erased_by_its_present_name_only_and_its_old_names_go",
    ),
    _guard(
        "memory.tidy.moving:before_purge",
        "receipts under an old name escape an erasure",
        returns("[]"),
        f"{MOVING}an_erasure_reaches_receipts_that_a_crash_left_under_the_old_name",
    ),
    _guard(
        "memory.tidy.moving:plan",
        "whoever may configure moves a space",
        skips("require_admin"),
        f"{MOVING}only_an_admin_of_every_space_moves_one",
    ),
    _guard(
        "memory.tidy.bulk:affected",
        "a change reaches another space",
        swaps("owner == space.id", "True"),
        f"{BULK}another_spaces_memories_and_too_many_are_refused",
    ),
    _guard(
        "memory.tidy.bulk:_is_to_be_forgotten",
        "an undo brings back what a user asked to have forgotten",
        returns("False"),
        f"{BULK}an_undo_leaves_what_was_decided_afterwards",
    ),
]
