"""What keeps erased text gone, other text whole, and requests to forget the user's own."""

from functools import partial

from benchmarks.guards.mutations import Guard, imported, returns, skips, swaps

COPIES = "forgetting/test_copies.py::test_"
FILES = "forgetting/test_sqlite_files.py::test_"
PERSON = "forgetting/test_a_persons_data.py::test_"
SUBJECT = "forgetting/test_subject.py::test_"
WRITERS = "forgetting/test_writers_under_way.py::test_"
MACHINE = "forgetting/test_state_machine.py::test_what_is_erased_is_nowhere_and_all_else_is_whole"
LOOK_ALIKES = f"{SUBJECT}case_54_look_alikes_and_the_words_of_others_take_nothing_out"
RESEMBLING = f"{COPIES}what_only_resembles_an_erased_text_stays"

_guard = partial(Guard, "forgetting")
GUARDS = [
    _guard(
        "memory.intake.writer:lock_space",
        "an upload makes an erased space anew",
        skips("check_space"),
        f"{WRITERS}case_53_an_upload_stops_when_its_space_is_erased",
    ),
    _guard(
        "memory.intake.capture:capture",
        "an import goes on in an erased conversation",
        skips("check_conversation"),
        f"{WRITERS}an_import_skips_a_conversation_that_was_erased_while_it_ran",
    ),
    _guard(
        "memory.intake.fence:erased_since",
        "a model's answer repeats what was erased",
        returns("False"),
        f"{COPIES}a_model_that_was_shown_an_erased_memory_is_asked_again",
    ),
    _guard("memory.intake.fence:screen_messages", "a late copy is stored", returns("None"), MACHINE),
    _guard(
        "memory.intake.fence:_is_resent",
        "a trimmed resend brings it back",
        returns("False"),
        f"{COPIES}case_52_a_trimmed_resend_does_not_bring_it_back",
    ),
    _guard("memory.intake.erasure:_save_cut", "messages keep their copies", returns("None"), MACHINE),
    _guard(
        "memory.intake.erasure:erase_memories",
        "a copy slips in during the search",
        skips("find_copies", "Copies()"),
        f"{COPIES}a_copy_that_arrives_while_the_erasure_searches_goes_too",
    ),
    _guard(
        "memory.intake.erased_copies:purge",
        "a refusal keeps erased words",
        returns("None"),
        f"{COPIES}case_52_a_refusal_a_question_and_a_title_give_up_the_text",
    ),
    _guard(
        "memory.intake.fingerprints:_says_much",
        "a stock phrase is cut everywhere",
        returns("True"),
        RESEMBLING,
    ),
    _guard(
        "memory.intake.fingerprints:Fingerprints.whole_spans",
        "a note that resembles it is cut",
        returns("self.spans(text)"),
        RESEMBLING,
    ),
    _guard("memory.receipts.purge:_showing", "queries keep erased words", returns("[]"), MACHINE),
    _guard(
        "memory.receipts.purge:purge_subtree",
        "receipts keep a person's name",
        returns("None"),
        f"{PERSON}erasing_the_prefix_leaves_only_anonymous_counts",
    ),
    _guard(
        "memory.sqlite_files:_zero",
        "moved rows leave copies",
        skips("pwrite"),
        f"{FILES}the_copies_that_moving_rows_left_behind_are_zeroed_and_no_row_changes",
    ),
    _guard(
        "memory.sqlite_files:_zero",
        "a cached page is written back",
        swaps("_run(connection, 'COMMIT')", "_run(connection, 'ROLLBACK')"),
        f"{FILES}a_connection_that_read_the_old_pages_does_not_write_them_back",
    ),
    _guard(
        "memory.sqlite_files:is_held_by_reader",
        "a purge that waits grows the log",
        returns("False"),
        f"{FILES}case_56_a_purge_waits_for_a_stalled_export_writes_nothing_and_says_so",
    ),
    _guard(
        "memory.intake.forget_requests:requests_of",
        "an assistant or a file makes requests",
        returns("requests_in(message.text)"),
        LOOK_ALIKES,
    ),
    _guard(
        "memory.predicates.forgetting:candidates",
        "a pasted line is a request",
        skips("sentences_to_judge", f"{imported('memory.predicates.passages.sentence_spans')}(text)"),
        LOOK_ALIKES,
    ),
    _guard(
        "memory.forgetting.requests:_in_reach",
        "what the user says anew is taken too",
        returns("Q()"),
        f"{SUBJECT}a_request_takes_what_it_points_to_and_no_more",
    ),
    _guard(
        "memory.forgetting.confirming:named_memories",
        "an id of another space is erased",
        swaps("found[key].space_id != space.id", "False"),
        f"{SUBJECT}a_bad_request_to_the_route_changes_nothing",
    ),
]
