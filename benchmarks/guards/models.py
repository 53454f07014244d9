"""Guards on the language model's back ends, on message shapes, and on what leaves for a dashboard."""

from functools import partial

from benchmarks.guards.mutations import Guard, begins, omits, returns, skips

OPENAI = "extraction/test_openai.py::test_"
DIAGNOSIS = "extraction/test_diagnosis.py::test_"
SHAPES = "core/test_message_shapes.py::test_"
CUT = f"{OPENAI}no_fact_comes_from_a_prompt_that_was_cut_and_smaller_windows_get_them_all"

_guard = partial(Guard, "model")
GUARDS = [
    _guard("memory.predicates.cut_prompts:may_be_cut", "a cut prompt is not noticed", returns("False"), CUT),
    _guard(
        "memory.predicates.cut_prompts:was_cut",
        "a cache counts as a cut",
        returns("True"),
        f"{OPENAI}a_server_that_leaves_its_cache_out_of_the_count_has_cut_nothing",
    ),
    _guard(
        "memory.predicates.failures:after_probe",
        "an account's fault parks conversations",
        begins("of_probe = None"),
        f"{DIAGNOSIS}a_400_about_the_account_is_one_pause_that_needs_a_person",
    ),
    _guard(
        "memory.llm.diagnosis:DiagnosedCall.answer",
        "one message pauses every space",
        skips("after_probe"),
        f"{DIAGNOSIS}a_message_that_always_fails_is_parked_and_all_else_goes_on",
    ),
    _guard(
        "memory.llm.backends.openai_api:_error_of",
        "an empty account is a rate limit",
        omits("evident"),
        f"{OPENAI}each_failure_is_met_once_and_has_its_kind",
    ),
    _guard(
        "memory.formats.message_parts:is_understood",
        "an unknown part is accepted in silence",
        returns("True"),
        f"{SHAPES}what_cannot_be_read_is_named_in_the_reply_and_the_words_beside_it_are_kept",
    ),
    _guard(
        "memory.formats.message_shapes:_unknown_fields",
        "a mistyped field is dropped",
        returns("[]"),
        f"{SHAPES}what_is_no_message_is_refused_by_name",
    ),
    _guard(
        "memory.tracing:span",
        "a span quotes a fault",
        omits("record_exception"),
        "deploy/test_spans.py::test_no_span_holds_a_memory_a_query_a_name_or_the_words_of_a_fault",
    ),
    _guard(
        "holdfast.server.chunked:with_content_length",
        "a chunked body has no limit",
        begins("BODY_BYTES = 2**60"),
        "deploy/test_behind_proxies.py::test_a_chunked_body_past_the_limit_is_refused_and_not_cut",
    ),
]
