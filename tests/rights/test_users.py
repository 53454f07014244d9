from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from memory import credentials, users
from memory.access import OPERATOR
from memory.errors import Conflict, Invalid
from memory.exchange import backup
from memory.models import Member, Role, Token
from tests.support.api import Api
from tests.support.browser import serious_findings
from tests.support.traces import places_with

PASSWORD = "a long passphrase"
TWICE = {"password": PASSWORD, "again": PASSWORD}


def invitation(name="ana", role=Role.VIEWER, prefix=""):
    return f"/signin/invitation?code={users.invite(OPERATOR, name, role, prefix)[1]}"


def test_an_invitation_survives_a_preview_and_a_weak_password_and_works_once(store, settings):
    link, ana = invitation(), Client()
    assert places_with(link.rpartition("=")[2], settings.HOLDFAST.home) == []

    assert "viewer of all spaces" in Client().get(link).text
    assert "too short" in ana.post(link, {"password": "short", "again": "short"}).text
    assert "do not match" in ana.post(link, TWICE | {"again": "another"}).text
    assert ana.post(link, TWICE).url == "/"

    assert (ana.get("/").status_code, ana.get("/users/").status_code) == (200, 403)
    assert Client().post(link, TWICE).status_code == 403
    assert Client().post("/signin", {"username": "ana", "password": PASSWORD}).status_code == 302


def test_an_invitation_expires(store, monkeypatch):
    link, later = invitation(), timezone.now() + users.INVITATION_LIFETIME + timedelta(seconds=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert Client().post(link, TWICE).status_code == 403


def test_a_new_link_voids_the_old_one_and_its_use_ends_other_sessions(store):
    first, elsewhere = invitation(), Client()
    elsewhere.post(first, TWICE)
    lost, found = (users.invite_again(OPERATOR, User.objects.get().id)[1] for _ in range(2))

    assert Client().post(f"/signin/invitation?code={lost}", TWICE).status_code == 403
    assert elsewhere.get("/").status_code == 200
    assert Client().post(f"/signin/invitation?code={found}", TWICE).status_code == 302
    assert elsewhere.get("/").status_code == 302


@pytest.mark.parametrize("name", ["ANA", "Operator", "two words", "", "a" * 151, "a\x00"])
def test_a_name_that_is_taken_or_malformed_is_refused(store, name):
    invitation("ana")
    with pytest.raises(Invalid, match="name"):
        invitation(name)


def test_a_user_of_the_first_release_is_an_admin_until_an_admin_says_otherwise(store, client):
    old = User.objects.create_superuser("ines", password=PASSWORD)
    client.force_login(old)
    assert client.post("/spaces/settings/", {"prefix": "s", "quotes": "false"}).status_code == 302
    assert client.get("/users/").status_code == 200

    users.change(OPERATOR, old.id, Role.VIEWER, "")

    assert client.get("/users/").status_code == 403


def test_nobody_changes_the_operator_or_themselves(signed_in):
    ana = signed_in("ana", Role.ADMIN)
    for user in (users.operator(), ana.user):
        with pytest.raises(Conflict):
            users.remove(ana.grant, user.id)


def test_an_admin_of_a_prefix_reaches_no_user_of_all_spaces(signed_in):
    ana, wider = signed_in("ana", Role.ADMIN, "team"), signed_in("bo", Role.VIEWER).user
    for user in (wider, User.objects.create(username="made-on-the-server")):
        assert ana.post(f"/users/{user.id}/link/").status_code == 404
    ana.post("/users/invite/", {"name": "cy", "role": "admin"})
    assert Member.objects.get(user__username="cy").prefix == "team"


def test_a_token_is_never_wider_than_its_owner(signed_in):
    ana = signed_in("ana", Role.ADMIN, "team")
    writer, reader = Api("team", by=ana.grant), Api("team/a", read_only=True, exports=False, by=ana.grant)

    users.change(OPERATOR, ana.user.id, Role.VIEWER, "team")

    assert [token.call("GET", "spaces").status_code for token in (writer, reader)] == [401, 200]
    with pytest.raises(Invalid, match="ana may not write"):
        credentials.create_token("bot", "team", owner=users.owner_named(OPERATOR, "ana"))


def test_a_removed_user_is_signed_out_and_their_tokens_stop(signed_in, operator):
    ana = signed_in("ana", Role.ADMIN)
    admin = Api(admin=True, by=ana.grant)
    admin.post("tokens", name="handed down")

    reply = operator.post(f"/users/{ana.user.id}/remove/", follow=True)

    assert "2 tokens of theirs" in reply.text
    assert (ana.get("/").status_code, Token.objects.count()) == (302, 0)


def test_a_restore_changes_no_ones_rights_and_does_not_rewind_the_log(api, signed_in, tmp_path):
    admin = Api(admin=True)
    backup.back_up(tmp_path / "before.zip")
    ana = signed_in("ana", Role.VIEWER)

    backup.restore(tmp_path / "before.zip")

    assert ana.get("/users/").status_code == 403
    assert admin.get("audit")["items"][0]["what"] == "invited ana as viewer"


@pytest.mark.sqlite
def test_an_admin_invites_a_viewer_who_sees_their_spaces_and_no_buttons(api, site, visit):
    memory = api.remember("The greenhouse fan is automatic.", space="team/garden")["id"]
    api.remember("Invoices are sent on the first of the month.", space="office")
    admin = visit(site, "/users/")
    admin.get_by_label("Name", exact=True).fill("ana@example.com")
    admin.get_by_label("Limit to a prefix").fill("team")
    admin.get_by_role("button", name="Make the link").click()

    ana = visit(site, admin.locator("#invitation pre").text_content(), signed_in=False)
    assert serious_findings(ana) == []
    for label in ("New password", "The same again"):
        ana.get_by_label(label).fill(PASSWORD)
    ana.get_by_role("button", name="Join").click()

    expect(ana.locator("main")).to_contain_text("greenhouse fan")
    expect(ana.locator("main")).not_to_contain_text("Invoices")
    expect(ana.get_by_role("link", name="Access")).to_have_count(0)
    ana.goto(f"/memories/{memory}/")
    expect(ana.locator("#memory-panel blockquote")).to_be_visible()
    expect(ana.get_by_role("button", name="Retire")).to_have_count(0)

    admin.get_by_role("link", name="ana@example.com").click()
    admin.get_by_label("Editor").check()
    admin.get_by_role("button", name="Save").click()
    expect(admin.locator(".lede")).to_contain_text("Editor of “team”")
    ana.reload()
    ana.get_by_role("button", name="Retire").click()
    expect(ana.locator("#memory-panel")).to_contain_text("Retired")
    admin.get_by_role("link", name="What they changed").click()
    expect(admin.locator("tbody tr").first).to_contain_text(f"memory {memory}")
