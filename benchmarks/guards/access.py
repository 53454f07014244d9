"""The access checks: each definition, and each call that an API route makes."""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.guards.mutations import (
    Guard,
    Mutation,
    calls_to,
    imported,
    omits,
    returns,
    skips,
    swaps,
)

CHECKS = (
    "allowed_name",
    "allowed_prefix",
    "find_conversation",
    "find_memory",
    "find_receipt",
    "find_space",
    "require_operator",
    "require_write",
    "space_or_none",
    "spaces_for",
)
OPERATOR = imported("memory.access.OPERATOR")
CORE = "core/test_access.py::test_"
ROUTES = "faults/test_access_checks.py::test_"
FOREIGN = f"{ROUTES}a_token_for_another_space_gets_no_request_through_and_lists_only_its_own"
READER = f"{ROUTES}a_reading_token_gets_every_read_through_and_no_write"
# These stand behind a check that lets only the operator through.
REDUNDANT = {("configure_space", "allowed_name"), ("read_brief", "allowed_prefix")}

_guard = partial(Guard, "access")
DEFINITIONS = [
    _guard("memory.access:require_write", "a reading token writes", returns("None"), READER),
    _guard(
        "memory.access:require_operator", "any token is the operator's", swaps("grant.prefix", "''"), FOREIGN
    ),
    _guard("memory.access:require_operator", "a reading operator writes", skips("require_write"), READER),
    _guard("memory.access:allowed_name", "a token names any space", skips("covers", "True"), FOREIGN),
    _guard("memory.access:allowed_name", "a reading token writes by name", skips("require_write"), READER),
    _guard("memory.access:allowed_prefix", "a token lists any prefix", returns("prefix"), FOREIGN),
    _guard("memory.access:spaces_for", "a token lists every space", skips("allowed_prefix", "{1}"), FOREIGN),
    _guard("memory.access:space_or_none", "a token finds any space", skips("allowed_name", "{1}"), FOREIGN),
    _guard("memory.access:space_or_none", "a reading token changes a found space", omits("write"), READER),
    _guard("memory.access:find_space", "a reading token erases a space", omits("write"), READER),
    _guard("memory.access:find_memory", "a token finds any memory", skips("covers", "True"), FOREIGN),
    _guard("memory.access:find_memory", "a reading token changes a memory", skips("require_write"), READER),
    _guard(
        "memory.access:find_conversation",
        "a token finds any conversation",
        skips("allowed_name", "{1}"),
        FOREIGN,
    ),
    _guard(
        "memory.access:find_conversation", "a reading token erases a conversation", omits("write"), READER
    ),
    _guard(
        "memory.recall.receipts:find_receipt", "a token reads any receipt", skips("covers", "True"), FOREIGN
    ),
    _guard(
        "memory.recall.receipts:find_receipt",
        "one of a receipt's spaces opens it",
        swaps("all", "any"),
        "recall/test_receipts.py::test_a_receipt_is_hidden_from_a_token_that_misses_one_of_its_spaces",
    ),
    _guard(
        "memory.credentials:grant_for",
        "any secret is a token",
        returns("Grant()"),
        f"{CORE}the_api_needs_a_token",
    ),
    _guard(
        "memory.credentials:_hash",
        "tokens are stored as they are",
        returns("secret"),
        f"{CORE}a_token_is_stored_only_as_its_hash_and_can_be_revoked",
    ),
    _guard(
        "memory.credentials:redeem_login_code",
        "a link signs in twice",
        returns("LoginLink.objects.filter(digest=_hash(code)).exists()"),
        f"{CORE}a_link_signs_in_once",
    ),
    _guard(
        "memory.credentials:redeem_login_code",
        "a link never expires",
        omits("expires_at__gt"),
        f"{CORE}a_link_expires",
    ),
    _guard(
        "console.signin:with_password",
        "passwords can be guessed without end",
        skips("count_sign_in"),
        f"{CORE}sign_in_is_throttled_but_a_good_link_still_works",
    ),
    _guard(
        "console.signin:_onward",
        "signing in leads to another site",
        skips("url_has_allowed_host_and_scheme", "True"),
        f"{CORE}a_link_signs_in_once",
    ),
    _guard(
        "console.middleware:SignInRequired.process_view",
        "pages need no sign-in",
        returns("None"),
        "console/test_pages.py::test_every_address_needs_a_sign_in",
    ),
    _guard(
        "console.metrics:metrics",
        "any token reads the metrics",
        skips("require_operator"),
        "deploy/test_metrics.py::test_metrics_need_a_token_for_the_whole_installation",
    ),
]


def route_guards(root: Path) -> Iterator[Guard]:
    """Read off the source, so that a new route's checks are broken with no new entry here."""
    for path in sorted((root / "console" / "api").glob("*.py")):
        for function in ast.parse(path.read_text()).body:
            if isinstance(function, ast.FunctionDef):
                yield from _guards_of(function, f"console.api.{path.stem}:{function.name}")


def _guards_of(function: ast.FunctionDef, place: str) -> Iterator[Guard]:
    calls = calls_to(function, *CHECKS)
    for number, call in enumerate(calls):
        check = ast.unparse(call.func).rpartition(".")[2]
        if (function.name, check) not in REDUNDANT and check != "require_write":
            harm = f"{function.name} asks {check} as the operator" + (f" ({number + 1})" if calls[1:] else "")
            yield Guard("route", place, harm, _as_operator(number), FOREIGN)
    if any(given.arg == "write" for call in calls for given in call.keywords):
        yield Guard("route", place, f"{function.name} asks only to read", omits("write"), READER)


def _as_operator(number: int) -> Mutation:
    def mutate(function: ast.FunctionDef) -> None:
        calls_to(function, *CHECKS)[number].args[0] = ast.parse(OPERATOR, mode="eval").body

    return mutate
