"""The access checks: each definition, and each call that an API route or a page of the console makes."""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.guards.mutations import (
    Guard,
    Mutation,
    begins,
    calls_to,
    imported,
    omits,
    replace,
    returns,
    skips,
    swaps,
)

CHECKS = (
    "allowed_name",
    "allowed_prefix",
    "covered_name",
    "find_conversation",
    "find_import",
    "find_memory",
    "find_receipt",
    "find_space",
    "present_name",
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
PAGES = "console/test_grants.py::test_"
LIMITED_USER = f"{PAGES}a_limited_grant_sees_and_changes_only_its_own_spaces"
READING_USER = f"{PAGES}a_reading_grant_opens_every_page_and_changes_nothing"
OFFERED = f"{PAGES}a_viewer_is_offered_nothing_that_it_may_not_do"
FINDS_TO_WRITE = f"{CORE}a_reading_grant_finds_nothing_to_change"
# These stand behind a check that lets only the operator through, or that has covered the same name.
REDUNDANT = {
    ("configure_space", "allowed_name"),
    ("read_brief", "allowed_prefix"),
    ("erase_space", "find_space"),
}
# A page's uses of its grant that no request can tell from the operator's, as (function, which use).
# They find again what was found with the grant, or stand behind a check that lets only the operator through.
CHECKED_BEFORE = {
    ("again", 2),
    ("again", 3),
    ("again", 4),
    ("_ways_in", 1),
    ("playground", 1),
    ("_under_each_profile", 1),
    ("say", 2),
    ("space", 4),
}

_guard = partial(Guard, "access")
DEFINITIONS = [
    _guard("memory.access:require_write", "a reading token writes", returns("None"), READER),
    _guard("memory.access:Grant.covers_all", "any token is the operator's", returns("True"), FOREIGN),
    _guard("memory.access:require_operator", "a reading operator writes", skips("require_write"), READER),
    _guard("memory.access:covered_name", "a token names any space", skips("covers", "True"), FOREIGN),
    _guard("memory.access:covered_name", "a reading token writes by name", skips("require_write"), READER),
    _guard("memory.access:allowed_prefix", "a token lists any prefix", returns("prefix"), FOREIGN),
    _guard("memory.access:spaces_for", "a token lists every space", skips("allowed_prefix", "{1}"), FOREIGN),
    _guard("memory.access:space_or_none", "a token probes any name", skips("allowed_name", "{1}"), FOREIGN),
    _guard(
        "memory.access:space_or_none",
        "a user finds any space by its id",
        skips("spaces_for", "Space.objects"),
        LIMITED_USER,
    ),
    _guard(
        "memory.access:space_or_none",
        "a reading token changes a found space",
        skips("require_write"),
        FINDS_TO_WRITE,
    ),
    _guard("memory.access:find_space", "a reading token erases a space", omits("write"), FINDS_TO_WRITE),
    _guard("memory.access:within", "a grant covers every row", skips("under", "Q()"), LIMITED_USER),
    _guard("memory.access:memories_for", "a token finds any memory", skips("within", "Q()"), FOREIGN),
    _guard(
        "memory.access:conversations_for",
        "a user finds any conversation",
        skips("within", "Q()"),
        LIMITED_USER,
    ),
    _guard("memory.access:imports_for", "a token finds any import", skips("within", "Q()"), FOREIGN),
    _guard(
        "memory.access:find_import",
        "a reading token undoes an import",
        skips("require_write"),
        FINDS_TO_WRITE,
    ),
    _guard("memory.access:find_entity", "a user finds any entity", skips("within", "Q()"), LIMITED_USER),
    _guard(
        "memory.access:tokens_for", "an admin lists all tokens", swaps("grant.prefix", "''"), LIMITED_USER
    ),
    _guard(
        "memory.access:find_memory",
        "a reading token changes a memory",
        skips("require_write"),
        FINDS_TO_WRITE,
    ),
    _guard(
        "memory.access:find_conversation",
        "a reading token erases a conversation",
        skips("require_write"),
        FINDS_TO_WRITE,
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
        "memory.credentials:hashed",
        "tokens are stored as they are",
        returns("secret"),
        f"{CORE}a_token_is_stored_only_as_its_hash_and_can_be_revoked",
    ),
    _guard(
        "memory.credentials:redeem_login_code",
        "a link signs in twice",
        returns("LoginLink.objects.filter(digest=hashed(code)).exists()"),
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
        begins(f"request.auth = {OPERATOR}; return None"),
        "console/test_pages.py::test_every_address_needs_a_sign_in",
    ),
    _guard(
        "console.middleware:SignInRequired.process_view",
        "every user is an operator",
        skips("grant_for", OPERATOR),
        LIMITED_USER,
    ),
    _guard("console.pages.handling:action", "a reading user acts", skips("require_write"), READING_USER),
    _guard("memory.exchange.uploads:receive", "a reading user uploads", omits("write"), FINDS_TO_WRITE),
    _guard(
        "memory.exchange.uploads:receive",
        "a user's file names any space",
        skips("require_operator"),
        LIMITED_USER,
    ),
    _guard(
        "memory.health.findings:findings",
        "any user sees the installation's findings",
        swaps("grant.covers_all", "True"),
        LIMITED_USER,
    ),
    _guard(
        "console.metrics:metrics",
        "any token reads the metrics",
        skips("require_operator"),
        "deploy/test_metrics.py::test_metrics_need_a_token_for_the_whole_installation",
    ),
]
# The queries behind the pages, by what they show. Each loses its filter.
_BY_PREFIX = {
    "memory.browse.spaces:setting_rows": "settings",
    "memory.browse.turns:lane_names": "lanes",
    "memory.browse.turns:matching": "receipts",
    "memory.exchange.uploads:recent": "uploads",
    "memory.receipts.uses:turns_that_used": "turns in a memory's panel",
}
_BY_SCOPE = {
    "memory.browse.pipeline:fullest_space": "daily logs",
    "memory.browse.pipeline:inbox": "inboxes",
    "memory.browse.pipeline:refusals": "refusals",
    "memory.extraction.history:_unfinished": "histories",
    "memory.extraction.ledger:_parked": "parked conversations",
    "memory.extraction.ledger:_with_states": "ledger entries",
}
QUERIES = [
    _guard(place, f"a user reaches all spaces' {shown}", mutation, LIMITED_USER)
    for places, mutation in (
        (_BY_PREFIX, swaps("grant.prefix", "''")),
        (_BY_SCOPE, skips("within", f"{imported('django.db.models.Q')}()")),
    )
    for place, shown in places.items()
]


def page_guards(root: Path) -> Iterator[Guard]:
    """One for each use of the grant by a page, read off the source like the routes'."""
    for path in sorted((root / "console" / "pages").glob("*.py")):
        for function in ast.parse(path.read_text()).body:
            if not isinstance(function, ast.FunctionDef):
                continue
            for number, (user, _) in enumerate(_uses_of_grant(function), 1):
                if (function.name, number) not in CHECKED_BEFORE and user not in (
                    "isinstance",
                    "require_write",
                    # These check rights and name the actor, but find nothing. `rights.py` has their guards.
                    "audited",
                    "audited_forgetting",
                    "audited_subtree_erasure",
                    "audited_undo",
                    "carry_out",
                    "plan",
                    "record",
                    "release",
                    "undo",
                    "why_fixed",
                ):
                    harm = f"{function.name} uses {user} as the operator ({number})"
                    place = f"console.pages.{path.stem}:{function.name}"
                    test = OFFERED if user in ("admin", "may_erase", "require_configure") else LIMITED_USER
                    yield Guard("page", place, harm, _widens(number - 1), test)


def _uses_of_grant(function: ast.FunctionDef) -> list[tuple[str, ast.expr]]:
    """Each grant that is passed on or read, with the name of the function or attribute that uses it."""
    uses: list[tuple[str, ast.expr]] = []
    for node in ast.walk(function):
        if isinstance(node, ast.Call):
            uses += [(ast.unparse(node.func).rpartition(".")[2], argument) for argument in node.args]
        elif isinstance(node, ast.Attribute):
            uses.append((node.attr, node.value))
    return [
        (user, used) for user, used in uses if ast.unparse(used) in ("grant", "scope", "grant_of(request)")
    ]


def _widens(number: int) -> Mutation:
    def mutate(function: ast.FunctionDef) -> None:
        replace(function, {_uses_of_grant(function)[number][1]: OPERATOR})

    return mutate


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
    # `audited` asks for the right to write once more, and `rights.py` has its guard.
    is_audited = calls_to(function, "audited", "audited_forgetting", "audited_undo")
    if not is_audited and any(given.arg == "write" for call in calls for given in call.keywords):
        yield Guard("route", place, f"{function.name} asks only to read", omits("write"), READER)


def _as_operator(number: int) -> Mutation:
    def mutate(function: ast.FunctionDef) -> None:
        calls_to(function, *CHECKS)[number].args[0] = ast.parse(OPERATOR, mode="eval").body

    return mutate
