"""A real server, django-allauth and a stand-in provider."""

import html
import re

import pytest
import requests

from holdfast.server import single_sign_on
from holdfast.server.options import read_options
from tests.rights.provider import CLIENT, SECRET, Provider
from tests.support.browser import login_link
from tests.support.processes import Server


class Visitor(requests.Session):
    def __init__(self, server):
        super().__init__()
        self.trust_env, self.url = False, server.url

    def open(self, path):
        return self.get(path if path.startswith("http") else self.url + path)

    def submit(self, path, **fields):
        return self.post(self.url + path, fields | {"csrfmiddlewaretoken": self.cookies["holdfast_csrf"]})

    def follow(self, path, label):
        return self.open(html.unescape(re.search(rf'href="([^"]+)">{label}', self.open(path).text)[1]))

    def signed_in_as(self):
        found = re.search(r'signed-in meta"><span[^>]*>([^<]+)</span><span[^>]*>([^<]+)', self.open("/").text)
        return found and found.groups()


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running


@pytest.fixture(scope="module")
def served(embedding_model, provider, tmp_path_factory):
    variables = {"ISSUER": provider.url, "CLIENT_ID": CLIENT, "CLIENT_SECRET": SECRET}
    settings = {f"HOLDFAST_OIDC_{name}": value for name, value in variables.items()}
    with Server(tmp_path_factory.mktemp("sso"), **settings) as server:
        server.admin = Visitor(server)
        server.admin.open(login_link(server))
        yield server


def invite(served, name, **rights):
    page = served.admin.submit("/users/invite/", name=name, **{"role": "viewer"} | rights).text
    return re.search(r"http[^<]+invitation[^<]+", page)[0]


def test_an_invitation_binds_an_account_which_then_signs_in_with_its_role(served, provider):
    link, first, later = invite(served, "ana", role="editor", prefix="team"), Visitor(served), Visitor(served)
    provider.confirms({"sub": "1", "email": "another@example.com"})

    first.follow(link, "Join with single sign-on")
    landed = later.follow("/lanes/?days=1", "Use single sign-on")

    assert first.signed_in_as() == later.signed_in_as() == ("ana", "editor of team")
    assert landed.url == f"{served.url}/lanes/?days=1"
    assert Visitor(served).open(link).status_code == 403
    assert "as ana already" in Visitor(served).follow(invite(served, "twin"), "Join with single").text


def test_only_a_verified_address_takes_up_an_invitation_by_name(served, provider):
    invite(served, "bo@example.com")
    for subject, verified, who in (("2", False, None), ("3", True, "bo@example.com"), ("4", True, None)):
        provider.confirms({"sub": subject, "email": "Bo@example.com", "email_verified": verified})
        visitor = Visitor(served)
        reply = visitor.open("/signin/oidc")
        assert visitor.signed_in_as() == (who and (who, "viewer"))
        assert who or "has not been invited" in reply.text


@pytest.mark.parametrize(
    ("person", "fault", "status"),
    [
        (None, {}, 403),
        ({"sub": "5"}, {"aud": "other"}, 403),
        ({"sub": "5"}, {"exp": 1}, 403),
        ({}, {"down": True}, 503),
    ],
    ids=["cancelled", "audience", "expired", "down"],
)
def test_a_sign_in_that_fails_leaves_the_invitation_open(served, provider, person, fault, status, request):
    link, visitor = invite(served, request.node.callspec.id), Visitor(served)
    provider.confirms(person, **fault)

    reply = visitor.follow(link, "Join with single sign-on")

    assert (reply.status_code, 'role="alert"' in reply.text, visitor.signed_in_as()) == (status, True, None)
    assert visitor.open(link).status_code == 200


def test_a_callback_that_no_sign_in_began_is_refused(served):
    assert Visitor(served).open("/signin/oidc/callback?code=1&state=2").status_code == 403


@pytest.mark.parametrize(
    ("issuer", "client", "said"),
    [
        ("http://id.example", "a", "https://"),
        ("https://id.example", "", "needs both"),
        ("https://id.example", "a", "extra"),
    ],
)
def test_half_a_set_up_stops_the_start(monkeypatch, issuer, client, said):
    monkeypatch.setenv("HOLDFAST_OIDC_ISSUER", issuer)
    monkeypatch.setenv("HOLDFAST_OIDC_CLIENT_ID", client)
    monkeypatch.setattr(single_sign_on, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=said):
        single_sign_on.allauth_providers(read_options())
