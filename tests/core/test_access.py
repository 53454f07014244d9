from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from memory import access, credentials
from memory.errors import Forbidden
from memory.exchange import uploads
from memory.models import Space, Token
from memory.predicates import throttles
from tests.support.api import Api
from tests.support.traces import places_with

NOTE = {"lane": "chat", "text": "Bins go out on Tuesday"}


@pytest.mark.parametrize("header", [{}, {"Authorization": "Bearer wrong"}])
def test_the_api_needs_a_token(store, header):
    reply = Client(headers=header).post("/api/v1/remember", NOTE | {"space": "s"}, "application/json")
    assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthenticated")


def test_a_token_is_stored_only_as_its_hash_and_can_be_revoked(api, settings):
    assert places_with(api.token, settings.HOLDFAST.home) == []
    credentials.revoke_token(Token.objects.get().id)
    assert api.call("GET", "spaces").status_code == 401


@pytest.mark.parametrize(
    ("space", "status"), [("user/4", 200), ("user/4/notes", 200), ("user/42", 403), ("User/4", 403)]
)
def test_a_token_covers_its_prefix_by_whole_names(store, space, status):
    assert Api("user/4").call("POST", "remember", NOTE | {"space": space}).status_code == status


def test_a_reading_grant_finds_nothing_to_change(api):
    reader, memory = access.Grant(read_only=True), api.remember(NOTE["text"], space="s")["id"]
    api.capture("The wren is shy.", space="s", conversation="talk")
    api.post(
        "import", space="s", items=[{"type": "note", "origin": "o", "text": "Tea at four."}], run="first"
    )
    for find, key in (
        (access.find_space, "s"),
        (access.find_memory, memory),
        (access.find_conversation, ("s", "talk")),
        (access.find_import, "first"),
    ):
        assert find(reader, key)
        with pytest.raises(Forbidden, match="can only read"):
            find(reader, key, write=True)
    with pytest.raises(Forbidden, match="can only read"):
        uploads.receive(reader, "notes.txt", 3, [b"Tea"], "s", None)


def test_a_limited_token_sees_only_its_own_spaces_and_memories(api):
    ids = {
        space: api.remember(NOTE["text"], space=space)["id"] for space in ("user/4/a", "User/4/a", "user/42")
    }
    limited = Api("user/4")
    assert [space["name"] for space in limited.get("spaces")["items"]] == ["user/4/a"]
    assert limited.call("GET", f"memories/{ids['user/42']}").status_code == 404
    assert limited.call("PATCH", "spaces/user/4", {"daily_ceiling": 10**9}).status_code == 403


def test_a_reading_token_changes_nothing(api):
    memory = api.remember(NOTE["text"])["id"]
    reader = Api(read_only=True)
    assert reader.recall("when do the bins go out?")["block"]
    refused = [
        reader.call("POST", "remember", NOTE | {"space": "t"}),
        reader.call("POST", "capture", {"space": "t", "lane": "chat", "conversation": "c", "messages": []}),
        reader.call("POST", "flush", {"space": "s"}),
        reader.call("PATCH", f"memories/{memory}", {"pinned": True}),
        reader.call("DELETE", f"memories/{memory}"),
        reader.call("DELETE", "spaces/s"),
    ]
    assert {reply.status_code for reply in refused} == {403}


def test_a_recall_or_a_flush_makes_no_space(api):
    assert api.recall("anything", space="new")["outcome"] == "unknown_space"
    assert api.flush("new") == {"pending": 0, "deferred": 0}
    assert not Space.objects.exists()


def test_a_token_that_calls_too_fast_is_told_to_wait(api, options):
    options(rate_limit=2)
    replies = [api.call("GET", "spaces") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert replies[-1]["Retry-After"]


@pytest.mark.parametrize(("method", "path", "status"), [("GET", "nowhere", 404), ("GET", "capture", 405)])
def test_a_wrong_route_gets_the_usual_error(api, method, path, status):
    reply = api.call(method, path)
    assert (reply.status_code, set(reply.json()["error"])) == (status, {"code", "message"})


def test_a_link_signs_in_once(store):
    link = f"/signin/link?code={credentials.create_login_code()}&next=//elsewhere.example"
    first, second = Client(), Client()
    assert first.get("/").status_code == 302
    assert first.get(link).url == "/"
    assert first.get("/").status_code == 200
    assert second.get(link).status_code == 403
    assert second.get("/").status_code == 302


def test_a_link_expires(store, monkeypatch):
    code, later = credentials.create_login_code(), timezone.now() + timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert Client().get(f"/signin/link?code={code}").status_code == 403


def test_sign_in_is_throttled_but_a_good_link_still_works(store, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    User.objects.create_user("ines", password="a long passphrase")
    right = {"username": "ines", "password": "a long passphrase"}
    assert Client().post("/signin", right).status_code == 302
    for _ in range(throttles.SIGN_IN_ATTEMPTS):
        assert Client().post("/signin", right | {"password": "wrong"}).status_code == 403
    assert Client().post("/signin", right).status_code == 429
    assert Client().get(f"/signin/link?code={credentials.create_login_code()}").status_code == 302


def test_a_session_opens_no_api_route_and_a_form_needs_its_csrf_token(store):
    browser = Client(enforce_csrf_checks=True)
    browser.get(f"/signin/link?code={credentials.create_login_code()}")
    assert browser.get("/api/v1/spaces").status_code == 401
    assert browser.post("/signout").status_code == 403


def test_a_foreign_host_is_refused(api):
    assert api.call("GET", "spaces", Host="rebound.example").status_code == 400
    assert Client().get("/signin", headers={"Host": "rebound.example"}).status_code == 400


def test_the_api_documents_itself_without_another_host(store):
    page = Client().get("/api/v1/docs").content.decode()
    assert "swagger" in page and 'src="http' not in page and 'href="http' not in page
    assert "/api/v1/capture" in Client().get("/api/v1/openapi.json").json()["paths"]


def test_an_unknown_query_parameter_is_an_error_and_changes_nothing(api):
    note = api.remember("The ladder is in the garage")["id"]
    for path, body in ((f"memories/{note}?erased=true", None), (f"memories/{note}", {"erased": True})):
        reply = api.call("DELETE", path, body)
        assert (reply.status_code, reply.json()["error"]["message"]) == (422, "erased: unknown field")
    assert api.texts() == ["The ladder is in the garage"]
    assert api.call("DELETE", f"memories/{note}", {"erase": True}).json()["state"] == "erased"
