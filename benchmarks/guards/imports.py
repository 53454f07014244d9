"""What keeps an import's report true, its undoing exact, and misread files out."""

from functools import partial

from benchmarks.guards.mutations import Guard, returns, skips

COUNTS = "exchange/test_accounting.py::test_"
REFUSALS = "exchange/test_refusals.py::test_"
TITLES = "exchange/test_titles.py::test_"
UNDO = "exchange/test_undo.py::test_"
REFUSED_BY_NAME = f"{REFUSALS}case_48_a_file_of_another_kind_is_refused_as_what_it_is"

_guard = partial(Guard, "import")
GUARDS = [
    _guard(
        "memory.exchange.runs:_corrections",
        "the report ignores the flush",
        returns("iter(())"),
        f"{COUNTS}case_49_a_line_repeated_in_another_case_is_merged",
    ),
    _guard("memory.formats.other_kinds:binary_kind", "a binary is decoded", returns("''"), REFUSED_BY_NAME),
    _guard("memory.formats.other_kinds:unfit_as_notes", "turns become notes", returns("''"), REFUSED_BY_NAME),
    _guard("memory.formats.other_kinds:are_turns", "events become notes", returns("False"), REFUSED_BY_NAME),
    _guard(
        "memory.formats.recognise:_Tally.verdict", "a ruined file is read", returns("''"), REFUSED_BY_NAME
    ),
    _guard(
        "memory.exchange.earlier_wording:carried_over",
        "notes of an earlier release are doubled",
        returns("(items, {})"),
        "exchange/test_earlier_wording.py::test_a_note_gains_its_headings_as_a_revision",
    ),
    _guard(
        "memory.intake.titles:checked_title",
        "a title keeps its credentials",
        skips("clean"),
        f"{TITLES}a_title_is_redacted_and_then_cut",
    ),
    _guard(
        "memory.intake.erasure:erase_memories",
        "a title keeps erased words",
        skips("erase_titles_that_say"),
        f"{TITLES}a_title_goes_with_the_words_that_it_repeats",
    ),
    _guard(
        "memory.intake.undoing:_withdraw",
        "an undone merge leaves its changes",
        skips("revert"),
        f"{UNDO}a_note_that_was_there_gets_back_what_a_merge_changed",
    ),
    _guard(
        "memory.intake.undoing:take_back_messages",
        "an undo forgets an erasure",
        skips("dumps", "''"),
        f"{UNDO}what_was_erased_in_between_stays_erased",
    ),
    _guard(
        "memory.exchange.undo:_undo_some",
        "extraction waits for undone messages",
        skips("shorten", "{1}"),
        f"{UNDO}a_transcript_that_had_grown_loses_only_its_new_end",
    ),
]
