import threading
from datetime import timedelta

import pytest
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.utils import timezone

from memory import credentials
from memory.db import writing
from memory.errors import Invalid
from memory.models import Token, TokenUse
from tests.support.api import Api

NOTE = "The ladder is in the garage."


def holding(api, secret):
    api.client = Client(headers={"Authorization": f"Bearer {secret}"})
    return api


def test_a_chat_apps_token_retires_but_neither_erases_nor_exports(api):
    memory, chat = api.remember(NOTE)["id"], Api(erases=False, exports=False)

    for method, path, body in (
        ("DELETE", f"memories/{memory}", {"erase": True}),
        ("DELETE", "spaces/s", None),
        ("PATCH", "spaces/s", {"message_days": 1}),
    ):
        assert "may not erase" in chat.call(method, path, body).json()["error"]["message"]
    assert chat.call("GET", "export").status_code == 403
    assert chat.texts() == [NOTE]
    assert chat.delete(f"memories/{memory}")["state"] == "retired"


def test_a_token_stops_at_its_expiry_and_says_so(store, monkeypatch):
    now = timezone.now()
    brief = Api(expires_at=now + timedelta(hours=1))
    assert brief.call("GET", "spaces").status_code == 200

    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=1))

    reply = brief.call("GET", "spaces")
    assert (reply.status_code, "expired at" in reply.json()["error"]["message"]) == (401, True)
    assert brief.client.get("/metrics").status_code == 401


def test_the_last_use_is_noted_once_a_minute(store, monkeypatch):
    admin, agent = Api(admin=True), Api()

    def last_use():
        return admin.get("tokens")["items"][0]["last_used_at"]

    assert last_use() is None
    agent.get("spaces")
    first = last_use()
    agent.get("spaces")
    assert last_use() == first is not None
    monkeypatch.setattr(credentials, "USE_NOTED_EVERY", 0)
    agent.get("spaces")
    assert last_use() > first


@pytest.mark.sqlite
def test_noting_a_use_does_not_wait_for_a_writer(api):
    def call():
        api.get("spaces")
        connections.close_all()

    caller = threading.Thread(target=call)
    with writing():
        caller.start()
        caller.join(60)
        assert TokenUse.objects.count() == 1


def test_an_admin_token_hands_its_limits_down(store):
    tomorrow = (timezone.now() + timedelta(days=1)).replace(microsecond=0)
    admin = Api("team", admin=True, exports=False, expires_at=tomorrow)

    made = admin.post("tokens", name="bot", erase=False)

    assert [made[key] for key in ("prefix", "erase", "export", "admin")] == ["team", False, False, False]
    assert Token.objects.get(id=made["id"]).expires_at == tomorrow
    assert made["token"] not in admin.call("GET", "tokens").text
    bot = holding(Api(), made["token"])
    assert bot.remember(NOTE, space="team/a")["outcome"] == "stored"
    assert bot.call("POST", "tokens", {"name": "more"}).status_code == 403
    admin.delete(f"tokens/{made['id']}")
    assert bot.call("GET", "spaces").status_code == 401


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ({"prefix": ""}, 403),
        ({"prefix": "teamster"}, 403),
        ({"erase": True}, 403),
        ({"export": True}, 403),
        ({"admin": True}, 403),
        ({"expires_at": "2199-01-01"}, 422),
        ({"expires_at": "2001-01-01"}, 422),
        ({"admin": True, "prefix": "team/a"}, 200),
    ],
    ids=str,
)
def test_an_admin_token_makes_only_narrower_ones(store, asked, status):
    admin = Api(
        "team", admin=True, erases=False, exports=False, expires_at=timezone.now() + timedelta(days=1)
    )
    assert admin.call("POST", "tokens", {"name": "bot"} | asked).status_code == status
    assert Token.objects.count() == 1 + (status == 200)


def test_an_admin_token_revokes_itself_but_no_wider_or_equal_one(store):
    Api("team"), Api("team", admin=True, erases=False)
    admin = Api("team", admin=True, erases=False)
    ids = Token.objects.order_by("id").values_list("id", flat=True)
    assert [admin.call("DELETE", f"tokens/{each}").status_code for each in ids] == [403, 403, 200]


def test_case_79_a_prefix_is_what_was_meant_or_is_refused(store):
    for typed in ("user", "user/", "user/*", " user/** "):
        assert credentials.create_token("bot", typed)[0].prefix == "user"
    for typed in ("/", "*", "/*", "user*", "*/notes", "/user"):
        with pytest.raises(Invalid, match="prefix"):
            credentials.create_token("bot", typed)


def test_the_tokens_of_the_first_release_keep_their_rights_and_gain_none(api):
    executor = MigrationExecutor(connection)
    before = executor.loader.project_state(("memory", "0001_initial")).apps.get_model("memory", "Token")
    # As that release wrote it: the new columns get what the migration gives them.
    before.objects.create(name="old", digest=credentials.hashed("holdfast_old"))
    old = holding(api, "holdfast_old")

    old.remember(NOTE)
    assert NOTE.encode() in old.call("GET", "export").getvalue()
    assert old.patch("spaces/s", message_days=30)["message_days"] == 30
    assert old.delete("spaces/s") == {"erased": "s", "spaces": ["s"]}
    assert old.call("GET", "tokens").status_code == 403


def test_the_command_makes_a_limited_token_and_the_local_one_is_an_admin(server):
    options = ("--name", "shop", "--prefix", "shop/*", "--no-erase", "--no-export", "--days", "2")
    server.run("token", *options, check=True)

    made = next(token for token in server.get("tokens")["items"] if token["name"] == "shop")
    assert [made[key] for key in ("prefix", "erase", "export", "owner")] == ["shop", False, False, "operator"]
    listed = server.run("token", "list").stdout
    assert (
        "shop: reads and writes shop (no erasing, no exporting, owner operator, no use recorded, expires"
        in listed
    )
