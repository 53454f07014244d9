"""What holds users and tokens to their rights, and keeps the audit log true."""

from functools import partial

from benchmarks.guards.mutations import Guard, omits, returns, skips, swaps

WALK = "console/test_every_url.py::test_every_url_lets_through_exactly_those_who_have_the_right"
TOKENS = "rights/test_tokens.py::test_"
USERS = "rights/test_users.py::test_"
CHAT_APP = f"{TOKENS}a_chat_apps_token_retires_but_neither_erases_nor_exports"
NARROWER = f"{TOKENS}an_admin_token_makes_only_narrower_ones"
OWNER = f"{USERS}a_token_is_never_wider_than_its_owner"

_guard = partial(Guard, "rights")
GUARDS = [
    _guard("memory.access:require_erase", "any writer erases", returns("None"), CHAT_APP),
    _guard("memory.access:require_export", "any reader exports", returns("None"), CHAT_APP),
    _guard("memory.audit:audited", "an act needs no right", swaps("_RIGHT_NEEDED[act]", "id"), CHAT_APP),
    _guard("memory.audit:audited_settings", "a retention setting erases", skips("require_erase"), CHAT_APP),
    _guard("memory.access:require_configure", "an editor sets", swaps("grant.configures", "True"), WALK),
    _guard("memory.access:require_admin", "anyone is an admin", swaps("grant.admin", "True"), WALK),
    _guard("memory.access:Grant.lacks", "a token makes a wider one", returns("''"), NARROWER),
    _guard(
        "memory.credentials:_require_narrower",
        "a token copies itself",
        swaps("token.admin", "False"),
        NARROWER,
    ),
    _guard(
        "memory.credentials:_checked_expiry", "a token outlives its maker", returns("expires_at"), NARROWER
    ),
    _guard(
        "memory.credentials:revoke_token",
        "a token revokes a wider one",
        skips("_require_narrower"),
        f"{TOKENS}an_admin_token_revokes_itself_but_no_wider_or_equal_one",
    ),
    _guard(
        "memory.credentials:grant_for",
        "a token never expires",
        swaps("token.expired", "False"),
        f"{TOKENS}a_token_stops_at_its_expiry_and_says_so",
    ),
    _guard("memory.credentials:create_token", "a token is wider than its owner", skips("lacks", "''"), OWNER),
    _guard("memory.users:change", "a demoted user keeps a token", skips("lacks", "''"), OWNER),
    _guard(
        "memory.users:remove",
        "a removed user keeps a token",
        skips("revoke_token"),
        f"{USERS}a_removed_user_is_signed_out_and_their_tokens_stop",
    ),
    _guard(
        "memory.users:users_for",
        "an admin reaches wider users",
        swaps("grant.prefix", "''"),
        f"{USERS}an_admin_of_a_prefix_reaches_no_user_of_all_spaces",
    ),
    _guard("memory.users:_checked_prefix", "an admin grants other spaces", skips("covers", "True"), WALK),
    _guard(
        "memory.users:why_fixed",
        "the operator is removed",
        returns("''"),
        f"{USERS}nobody_changes_the_operator_or_themselves",
    ),
    _guard(
        "memory.users:_open_invitations",
        "an invitation never expires",
        omits("invited_until__gt"),
        f"{USERS}an_invitation_expires",
    ),
    _guard(
        "console.oidc:InvitedOnly.pre_social_login",
        "an unverified address joins",
        swaps("each.verified", "True"),
        "rights/test_single_sign_on.py::test_only_a_verified_address_takes_up_an_invitation_by_name",
    ),
    _guard(
        "memory.predicates.scope:typed_prefix",
        "a slash grants every space",
        returns("checked_prefix(text)"),
        f"{TOKENS}case_79_a_prefix_is_what_was_meant_or_is_refused",
    ),
]
