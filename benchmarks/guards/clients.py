"""What keeps the clients' connections apart, the wrappers' turns whole, and the memory tool's files clean."""

from functools import partial

from benchmarks.guards.mutations import Guard, begins, omits, returns, skips, swaps

CLIENT = "client.holdfast_client"
FILES = "core/test_tool_files.py::test_"
CLEANED = f"{FILES}secrets_and_private_spans_are_not_stored_and_an_open_span_takes_no_older_line"
LIMITED = f"{FILES}a_file_cannot_grow_past_its_limits_nor_a_space_past_its_count"
PURGED = f"{FILES}the_purge_leaves_no_word_of_an_erased_line_anywhere"

_client, _files = partial(Guard, "client"), partial(Guard, "memory tool")
GUARDS = [
    _client(
        f"{CLIENT}.transport:_is_open",
        "a closed connection is used",
        returns("True"),
        "agents/test_client.py::test_a_connection_that_the_server_closed_is_not_used_again",
    ),
    _client(
        f"{CLIENT}.attempts:may_resend",
        "a recall without a key is sent twice",
        returns("True"),
        "agents/test_client.py::test_a_kept_connection_that_closes_under_a_call_costs_no_retry_and_no_memory",
    ),
    _client(
        f"{CLIENT}.anthropic.turns:MessagesTurn.__init__",
        "a thread is split",
        omits("continues"),
        "agents/test_wrapper.py::test_case_64_a_thread_keeps_an_exchange_that_is_repeated",
    ),
    _client(
        f"{CLIENT}.anthropic.turns:MessagesTurn.__init__",
        "warming the cache is a turn",
        omits("warms_cache"),
        "agents/test_wrapper.py::test_case_64_warming_the_cache_is_no_turn_and_warms_what_will_be_sent",
    ),
    _client(
        f"{CLIENT}.openai.seam:attach",
        "a turn reaches two spaces",
        swaps("type(client).copy(client, **options)", "client"),
        "agents/test_openai_wrapper.py::test_neither_the_shared_client_nor_an_earlier_space_gets_the_turn",
    ),
    _files(
        f"{CLIENT}.anthropic.memory_tool:MemoryTool._change",
        "a model chooses the space",
        swaps("self._binding.space", "command.get('space', self._binding.space)"),
        "agents/test_memory_tool.py::test_a_model_cannot_name_another_space",
    ),
    _files(
        "memory.predicates.tool_files:checked_path",
        "a path leaves the root",
        swaps("'..' in steps", "False"),
        f"{FILES}a_path_outside_the_root_is_refused_and_makes_no_space",
    ),
    _files("memory.intake.tool_files:_write", "a file grows for ever", skips("check_file_size"), LIMITED),
    _files(
        "memory.intake.tool_files:_make_room", "files are not counted", skips("check_file_count"), LIMITED
    ),
    _files("memory.intake.tool_files:_write", "a file keeps a secret", skips("clean"), CLEANED),
    _files("memory.intake.tool_files:_public", "an open span swallows a file", returns("piece"), CLEANED),
    _files(
        "memory.intake.tool_files:view",
        "an erased line is read",
        skips("cut_erased"),
        f"{FILES}an_erased_note_leaves_its_file_before_the_next_read",
    ),
    _files(
        "memory.intake.tool_files:change",
        "an edit brings an erased line back",
        skips("cut_erased"),
        f"{FILES}an_edit_does_not_bring_an_erased_line_back",
    ),
    _files("memory.intake.file_notes:purge", "the purge passes files by", begins("return"), PURGED),
    _files(
        "memory.intake.file_notes:_worded_under", "a nested note keeps erased words", returns("set()"), PURGED
    ),
]
