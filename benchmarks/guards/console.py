"""What keeps the console from saying something false, or doing something twice."""

from functools import partial

from benchmarks.guards.mutations import Guard, returns, skips, swaps

TRUTH = "console/test_truth.py::test_case_"

_guard = partial(Guard, "console")
GUARDS = [
    _guard(
        "memory.predicates.starvation:has_failed_lately",
        "a good week hides an outage",
        returns("False"),
        "console/test_starvation.py::test_case_69_a_stray_success_does_not_hide_an_outage",
    ),
    _guard(
        "memory.receipts.lanes.rollup:is_of_another_zone",
        "hours of another zone are counted",
        returns("False"),
        f"{TRUTH}74_counts_equal_sql_after_a_change_of_time_zone",
    ),
    _guard(
        "memory.health.findings:why_unchecked",
        "muting resolves",
        returns("''"),
        f"{TRUTH}73_an_alert_that_was_only_silenced_says_so",
    ),
    _guard(
        "console.pages.map_panel:carry_out",
        "a stale panel reports success",
        skips("_require_it_applies"),
        f"{TRUTH}77_an_action_on_a_memory_that_changed_elsewhere_is_refused",
    ),
    _guard(
        "console.pages.handling:action",
        "a form is carried out twice",
        swaps("sending in sent", "False"),
        f"{TRUTH}78_a_form_that_is_sent_twice_is_carried_out_once",
    ),
]
