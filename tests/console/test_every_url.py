"""Every URL of the server, under every role, over all spaces and under a prefix.

The requests are those of `test_grants.py` for pages and of `test_access_checks.py` for the API. The list that
holds a request says which rights it needs, so a new route is one line there.
"""

import re
from dataclasses import dataclass

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from memory.models import Act, AuditEntry, Purge, Role
from tests.console import test_grants as pages
from tests.console.test_grants import console  # noqa: F401
from tests.faults import test_access_checks as routes
from tests.support.api import Api
from tests.support.requests import operations

pytestmark = pytest.mark.sqlite

ALL_SPACES = "all spaces"
USERS = {
    Role.VIEWER: set(),
    Role.EDITOR: {"write", "erase", "export"},
    Role.ADMIN: {"write", "erase", "export", "configure", "admin"},
}
# Beside each role, the token that is nearest to it.
TOKENS = {
    Role.VIEWER: ({"read_only": True}, {"export"}),
    Role.EDITOR: ({"erases": False, "exports": False}, {"write", "configure"}),
    Role.ADMIN: ({"admin": True}, USERS[Role.ADMIN]),
}
# These need no sign-in, and show nothing of the store.
OPEN = {
    "/signin": 200,
    "/signin/link": 403,
    "/signin/invitation": 403,
    "/api/v1/docs": 200,
    "/api/v1/openapi.json": 200,
    "/api/v1/": 404,
}
DONE, REFUSED, OUT_OF_REACH = (200, 302), (403,), (403, 404, 409)


@dataclass
class Step:
    request: object
    needs: set


def steps(*groups):
    return [Step(request, set(needs)) for requests, *needs in groups for request in requests]


# What erases comes last.
PAGE_STEPS = steps(
    [pages.READS + pages.FILTERS],
    [pages.INSTALLATION_READS, ALL_SPACES],
    [pages.ADMIN_READS, "admin"],
    [pages.ADMIN_WRITES, "admin"],
    [pages.SETTINGS, "configure", ALL_SPACES],
    [pages.INSTALLATION_WRITES, "write", ALL_SPACES],
    [pages.WRITES, "write"],
)
ROUTE_STEPS = steps(
    [routes.READS + routes.LISTS],
    [routes.ADMIN_READS + routes.ADMIN_LISTS + routes.ADMIN_WRITES, "admin"],
    [routes.WRITES, "write"],
)
for requests, *more in (
    [routes.EXPORTS, "export"],
    [routes.ERASURES, "erase"],
    [routes.SETTINGS, "configure", ALL_SPACES],
    [routes.INSTALLATION_READS, ALL_SPACES],
    [[request for request in routes.READS if re.search("own_|mine", str(request))], ALL_SPACES],
):
    for step in ROUTE_STEPS:
        step.needs.update(more if step.request in requests else ())


def patterns(resolver, start=""):
    for each in resolver.url_patterns:
        route = start + str(each.pattern)
        yield from patterns(each, route) if isinstance(each, URLResolver) else [route]


def unknown_urls():
    """Patterns that no request reaches, and methods of the API that none is sent with."""

    def route_of(address):
        return resolve(re.sub(r"\{.*?\}", "1", address).partition("?")[0]).route

    sent = {
        (method, route_of(f"/api/v1/{path}")) for method, path, _ in (step.request for step in ROUTE_STEPS)
    }
    opened = [*OPEN, "/metrics", "/signout", *(step.request.removeprefix("POST ") for step in PAGE_STEPS)]
    offered = {(method, route_of(f"/api/v1/{path}")) for method, path, _ in operations()}
    reached = {*map(route_of, opened), *(route for _, route in sent)}
    return [*(route for route in patterns(get_resolver()) if route not in reached), *(offered - sent)]


def walk(walked, rights, send):
    """Each request gets through exactly if the rights suffice, and what erases or exports is in the log."""
    for step in walked:
        purges, seen = Purge.objects.count(), AuditEntry.objects.order_by("id").last().id
        reply = send(step.request)
        logged = {entry.act for entry in AuditEntry.objects.filter(id__gt=seen)}
        if not step.needs <= rights:
            assert reply.status_code in (OUT_OF_REACH if ALL_SPACES in step.needs - rights else REFUSED), step
            assert not logged, step
            continue
        assert reply.status_code in DONE, step
        if Purge.objects.count() > purges or "erase" in step.needs:
            assert "erase" in rights and Act.ERASE in logged, step
        if reply.streaming:
            assert "export" in rights and Act.EXPORT in logged, step
        if "configure" in step.needs:
            assert Act.SETTING in logged, step


@pytest.mark.parametrize("limited", [False, True], ids=["all spaces", "a prefix"])
@pytest.mark.parametrize("role", Role)
def test_every_url_lets_through_exactly_those_who_have_the_right(api, console, role, limited):  # noqa: F811
    assert unknown_urls() == []
    reach, (options, token_rights) = set() if limited else {ALL_SPACES}, TOKENS[role]
    known, token = routes.furnish(api), Api("theirs" if limited else "", **options)
    console.become(role, pages.PREFIX if limited else "")

    def call(client, request):
        return client.call(request[0], request[1].format(**known), request[2])

    if limited:
        foreign_token, before = Api("mine", **options), pages.stored()
        for step in PAGE_STEPS:
            if pages.names_its_target(step.request) and step.request not in pages.FILTERS:
                console.assert_hidden([step.request], console.foreign, OUT_OF_REACH)
        for step in ROUTE_STEPS:
            reply = call(foreign_token, step.request)
            assert reply.status_code in OUT_OF_REACH or step.request in routes.LISTS + routes.ADMIN_LISTS, (
                step
            )
            assert pages.MARK.encode() not in reply.getvalue(), step
        assert pages.stored() == before

    walk(PAGE_STEPS, USERS[role] | reach, lambda request: console.send(request, console.own))
    walk(ROUTE_STEPS, token_rights | reach, lambda request: call(token, request))

    assert token.client.get("/metrics").status_code == (403 if limited else 200)
    assert console.client.get("/metrics").status_code == 401
    assert {path: Client().get(path).status_code for path in OPEN} == OPEN
    assert console.client.post("/signout").url == "/signin"
    # A token opens no page, and neither does a session that has ended.
    for stranger in (token.client, console.client):
        console.client = stranger
        for step in PAGE_STEPS:
            headers = console.send(step.request, console.own).headers
            assert headers.get("HX-Redirect", headers.get("Location", "")).startswith("/signin"), step


def test_a_url_that_the_walk_does_not_know_is_noticed(monkeypatch):
    monkeypatch.setitem(
        globals(), "PAGE_STEPS", [each for each in PAGE_STEPS if "/audit/" not in each.request]
    )
    monkeypatch.setitem(
        globals(), "ROUTE_STEPS", [each for each in ROUTE_STEPS if each.request[0] != "PATCH"]
    )
    assert set(unknown_urls()) == {
        "audit/",
        ("PATCH", "api/v1/memories/<id>"),
        ("PATCH", "api/v1/spaces/<path:name>"),
    }
