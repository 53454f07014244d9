"""Rule 12, the door of /mcp, and what keeps several machines in step."""

from benchmarks.guards.mutations import Guard, begins, returns, skips

_SIZES = "core/test_sizes.py::"
_PAST_A_LIMIT = f"{_SIZES}test_a_capture_past_a_limit_is_refused_before_it_is_redacted"
_DOOR = "agents/test_mcp_over_http.py::test_the_door_checks_host_origin_token_and_space"

GUARDS = [
    Guard(
        "rule 12",
        "memory.predicates.json_size:check_value_count",
        "any number of values is parsed",
        returns("None"),
        _PAST_A_LIMIT,
    ),
    Guard(
        "rule 12",
        "memory.predicates.validation:check_count",
        "a list of any length is validated",
        returns("None"),
        _PAST_A_LIMIT,
    ),
    Guard(
        "rule 12",
        "memory.predicates.long_prompts:readable_part",
        "all of a huge prompt is read",
        returns("prompt"),
        f"{_SIZES}test_of_a_huge_prompt_the_start_and_the_request_at_its_end_are_read",
    ),
    Guard(
        "rule 12",
        "memory.intake.inbox:is_quick_to_embed",
        "a long message is embedded in one go",
        returns("True"),
        f"{_SIZES}test_a_long_message_is_found_by_its_words_first_and_holds_up_no_other_space",
    ),
    Guard(
        "rule 12",
        "memory.flush:flush_in_steps",
        "a waiting flush takes the workers' bulk work",
        begins("patience = 0"),
        f"{_SIZES}test_a_waiting_flush_leaves_an_import_to_the_workers_unless_they_do_nothing",
    ),
    Guard(
        "rule 12",
        "holdfast.server.web.turns:PerCaller.__init__",
        "one caller takes every thread",
        begins("most = 99"),
        "deploy/test_fairness.py::test_one_caller_cannot_take_every_thread",
    ),
    Guard(
        "writer",
        "memory.intake.capture:_append",
        "captured bytes have no limit",
        skips("count_captured", "None"),
        f"{_SIZES}test_captured_bytes_have_a_daily_limit_that_follows_the_ceiling",
    ),
    Guard(
        "access", "holdfast.server.web.mcp_door:_is_own", "any origin may use /mcp", returns("True"), _DOOR
    ),
    Guard(
        "access",
        "holdfast.server.web.mcp_door:_admit",
        "any host may use /mcp",
        skips("get_host", "None"),
        _DOOR,
    ),
    Guard(
        "rule 11",
        "memory.index.snapshots:sweep_copies",
        "another machine keeps its copy",
        returns("None"),
        "index/test_shared_snapshots.py::test_another_machine_opens_the_snapshot_builds_none_and_loses_its_copy_to_a_purge",
    ),
]
