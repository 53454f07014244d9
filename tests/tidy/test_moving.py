"""Renaming and merging spaces."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.apps import apps
from django.db import connections

from memory import access, purge, spaces
from memory.access import OPERATOR, Grant
from memory.errors import Conflict, Forbidden, Invalid
from memory.exchange import mirror
from memory.intake import capture, fence, inbox
from memory.intake.promotion import promote
from memory.models import (
    DefinedProfile,
    ForgetRequest,
    FormerName,
    LaneHour,
    Memory,
    Message,
    Mirror,
    RunningTotal,
    Space,
    TurnReceipt,
)
from memory.recall import defined_profiles
from memory.recall.profiles import LIVE
from memory.receipts import moving as receipts
from memory.receipts.lanes import rollup
from memory.receipts.uses import use_counts
from memory.tidy import merging, moving, pairs
from memory.watch import switch
from tests.support.api import Api
from tests.support.traces import places_with

FAN, LADDER = "The greenhouse fan is automatic.", "The ladder is in the garage."


def space(name):
    return Space.objects.get(name=name)


def move(old, new, merge=False):
    return moving.carry_out(OPERATOR, space(old), new, merge=merge)


def names():
    return sorted(Space.objects.values_list("name", flat=True))


def test_every_earlier_name_goes_on_working_and_turns_are_counted_once_under_the_new_one(api):
    api.remember(FAN, space="a")
    api.recall("greenhouse fan", space="a")
    rollup.roll_up()
    totals = list(RunningTotal.objects.order_by("id").values_list("value"))
    move("a", "b")
    move("b", "team/c")
    rollup.roll_up()

    assert dict(LaneHour.objects.values_list("prefix", "turns")) == {"": 1, "team": 1, "team/c": 1}
    assert list(RunningTotal.objects.order_by("id").values_list("value")) == totals
    api.remember(LADDER, space="a")
    assert names() == ["team/c"]
    assert api.texts("b") == [FAN, LADDER]
    assert LADDER in api.recall("Where is the ladder?", space="a")["block"]
    assert set(TurnReceipt.objects.values_list("space", flat=True)) == {"team/c"}

    move("team/c", "a")
    assert spaces.former_names(space("a")) == ["b", "team/c"]


def test_an_old_name_gives_no_access_that_the_grant_does_not_cover(api):
    old, new = Api("guests"), Api("staff")
    old.remember(FAN, space="guests/a")
    new.remember(LADDER, space="staff/a")
    said = " ".join(moving.consequences(moving.plan(OPERATOR, space("guests/a"), "staff/a")))
    assert "Access ends, under either name, for the token “test”" in said
    move("guests/a", "staff/a", merge=True)

    turn = {"space": "guests/a", "lane": "chat"}
    for client in (old, new):
        for request in (
            ("POST", "recall", turn | {"query": "ladder"}),
            ("POST", "recall", turn | {"query": "ladder", "space": "guests/b", "also": ["guests/a"]}),
            ("POST", "remember", turn | {"text": "The gate is blue."}),
            ("GET", "memories?space=guests/a"),
            ("GET", "export?space=guests/a"),
        ):
            reply = client.call(*request)
            assert reply.status_code == 403, request
            assert client is new or b"staff" not in reply.content
    assert old.get("spaces")["items"] == []
    assert new.texts("staff/a") == [FAN, LADDER]


def test_a_write_that_a_move_overtakes_follows_it_only_within_its_grant(api):
    api.remember(FAN, space="guests/a")
    narrow, wide = (access.allowed_name(grant, "guests/a") for grant in (Grant("guests"), OPERATOR))
    move("guests/a", "staff/a")
    said = [capture.Incoming("user", LADDER)]

    with pytest.raises(Forbidden):
        capture.capture(narrow, "c", said, lane="chat")
    assert capture.capture(wide, "c", said, lane="chat").accepted == 1
    assert names() == ["staff/a"]


def test_only_an_admin_of_every_space_moves_one(api):
    api.remember(FAN, space="team/a")
    for grant in (Grant("team"), Grant(admin=False), Grant(read_only=True)):
        with pytest.raises(Forbidden):
            moving.carry_out(grant, space("team/a"), "team/b", merge=False)


def test_a_space_is_erased_by_its_present_name_only_and_its_old_names_go(api, settings):
    api.remember("The zebrafinch is ringed.", space="a")
    api.recall("zebrafinch", space="a")
    api.remember(LADDER, space="b")
    move("a", "b", merge=True)
    for path in ("spaces/a", "spaces/a?subtree=true"):
        assert api.call("DELETE", path).status_code == 409

    api.delete("spaces/b")
    api.remember(FAN, space="a")
    purge.purge_owed()

    assert (names(), api.texts("a"), FormerName.objects.count()) == (["a"], [FAN], 0)
    assert places_with("zebrafinch", settings.HOLDFAST.home) == []


def test_erasing_a_branch_drops_the_old_names_under_it(api):
    api.remember(FAN, space="user/ann")
    move("user/ann", "team")
    api.delete("spaces/user?subtree=true")
    purge.purge_owed()
    assert (spaces.former_names(space("team")), api.texts("team")) == ([], [FAN])


def test_an_erasure_reaches_receipts_that_a_crash_left_under_the_old_name(api, monkeypatch):
    key = api.remember("The zebrafinch is ringed.", space="a")["id"]
    api.recall("Is the zebrafinch ringed?", space="a")
    with monkeypatch.context() as crashed:
        crashed.setattr(receipts, "rename", lambda old, new: None)
        move("a", "b")
    api.delete(f"memories/{key}?erase=true")
    purge.purge_owed()
    assert list(TurnReceipt.objects.values_list("space", "query")) == [("b", "")]


def test_a_merge_keeps_ids_uses_and_owed_work_and_gives_a_slot_one_value(api):
    fan = api.remember(FAN, space="a")["id"]
    api.remember(FAN, space="b")
    later = api.remember("The port is 5433.", space="a", slot="port", at="2026-02-01T00:00:00Z")["id"]
    earlier = api.remember("The port is 5432.", space="b", slot="port", at="2026-01-01T00:00:00Z")["id"]
    for name in "ab":
        api.post(
            "import",
            space=name,
            items=[{"type": "note", "origin": "o", "text": f"Shed {name} leaks."}],
            run="r",
        )
        api.post(
            "watch/questions",
            space=name,
            questions=[{"ask": f"Port {name}?", "memory": {"a": later, "b": earlier}[name]}],
        )
        api.flush(name)
        api.recall("greenhouse fan", space=name)
    api.capture(LADDER, space="a")
    api.capture("The tractor needs new tyres before spring.", space="b")
    source = space("a")
    claimed = inbox.claim(source)

    target = move("a", "b", merge=True)
    promote(source, claimed)
    purge.purge_owed()
    api.flush("a")

    assert list(Space.with_erased.values_list("name", flat=True)) == ["b"]
    assert api.texts("b").count(LADDER) == 1
    assert {"Shed a leaks.", "Shed b leaks.", "The port is 5433."} <= set(api.texts("b"))
    assert Memory.objects.filter(id=earlier, state="revised", replaced_by=later).exists()
    assert LADDER in api.recall("Where is the ladder?", space="b")["block"]
    assert use_counts(target.id)[fan] >= 1
    assert (target.conversation_set.count(), target.watch.questions.count()) == (2, 2)
    assert [(one.text, other.text) for one, other in pairs.pairs_of(target).twins] == [(FAN, FAN)]


def test_what_was_erased_in_a_merged_space_stays_erased(api):
    secret = "Marta keeps the spare key under the blue flowerpot."
    for name, text in (("a", secret), ("b", LADDER)):
        api.delete(f"memories/{api.remember(text, space=name)['id']}?erase=true")
    purge.purge_owed()
    assert not fence.erased_so_far("b").is_repeated_in(secret)
    move("a", "b", merge=True)
    assert fence.erased_so_far("b").is_repeated_in(secret)


def test_a_merge_knows_every_table_of_a_space():
    derived = {"GraphProgress", "Entity", "SpaceMap", "Snapshot", "IndexProgress"}
    on_their_own = {"Memory", "FormerName", "ForgetRequest"}
    tables = {
        table.__name__
        for table in apps.get_app_config("memory").get_models()
        if any(field.related_model is Space for field in table._meta.fields)
    }
    assert tables == derived | on_their_own | {table.__name__ for table in merging.MOVED}


def test_no_capture_is_lost_or_makes_a_space_while_it_is_renamed_and_merged(api):
    api.remember(FAN, space="a")
    api.remember(LADDER, space="c")
    started, moved = Event(), Event()

    def write(agent):
        sent = after = 0
        try:
            while after < 3:
                after += moved.is_set()
                said = [capture.Incoming("user", f"Crate {sent} is packed.", id=str(sent))]
                sent += capture.capture(access.allowed_name(OPERATOR, "a"), agent, said, lane="chat").accepted
                started.set()
        finally:
            started.set()
            connections.close_all()
        return sent

    with ThreadPoolExecutor() as pool:
        agents = [pool.submit(write, name) for name in ("one", "two")]
        try:
            started.wait()
            move("a", "b")
            move("b", "c", merge=True)
        finally:
            moved.set()
    sent = sum(agent.result() for agent in agents)
    purge.purge_owed()

    assert names() == ["c"]
    assert Message.objects.filter(conversation__space=space("c")).count() == sent
    assert inbox.owed().filter(space=space("c")).count() == sent


@pytest.mark.parametrize(("merge", "default"), [(False, "lean"), (True, "live")])
def test_a_moved_space_can_still_be_asked_under_its_profile_and_a_changed_default_is_announced(
    api, merge, default
):
    for name in ("team/a", "other")[: 1 + merge]:
        api.remember(FAN, space=name)
    numbers = {name: getattr(LIVE, name) for name in defined_profiles.LARGEST}
    defined_profiles.save(
        DefinedProfile(prefix="team", name="lean", base="live", budget=400, is_default=True, **numbers)
    )
    assert switch.profile_of(switch.switch_on(space("team/a"))).budget == 400
    said = " ".join(moving.consequences(moving.plan(OPERATOR, space("team/a"), "other")))
    move("team/a", "other", merge)
    assert FAN in api.recall("greenhouse fan", space="team/a", profile="lean")["block"]
    assert (defined_profiles.for_space("other").name, "not “lean”" in said) == (default, merge)
    assert api.call("GET", "export?space=team/a&subtree=true").status_code == 409


def test_settings_and_mirrors_follow_a_renaming(api, tmp_path):
    api.remember(FAN, space="a")
    spaces.configure("a", quotes=False)
    spaces.configure("brief", message_days=3)
    mirror.register(tmp_path / "mirror", "a", scheduled=True, git=False)
    assert "Messages older than 3 days are erased." in moving.consequences(
        moving.plan(OPERATOR, space("a"), "brief/a")
    )
    with pytest.raises(Forbidden):
        moving.carry_out(Grant(erases=False), space("a"), "brief/a", merge=False)
    move("a", "b")
    assert spaces.settings_of("b").quotes is False
    assert mirror.is_in_place(Mirror.objects.get(space_name="b"))


def test_a_move_that_would_do_harm_is_refused_with_its_cause(api):
    for name in "ab":
        file = {"command": "create", "path": "/memories/x.md", "file_text": FAN}
        api.call("POST", "files", {"space": name, "lane": "chat", **file})
    api.capture(LADDER, space="c")
    move("c", "d")
    for name, merge, error, cause in (
        ("d", False, Invalid, "already"),
        ("e", True, Invalid, "no space"),
        ("c", False, Invalid, "old name"),
        ("b", True, Conflict, "x.md"),
    ):
        with pytest.raises(error, match=cause):
            move("a", name, merge)
    ForgetRequest.objects.create(space=space("d"), message=Message.objects.get())
    with pytest.raises(Conflict, match="requests to forget"):
        move("a", "d", merge=True)
    api.delete("spaces/b")
    with pytest.raises(Conflict, match="purged"):
        move("a", "b")
    assert names() == ["a", "d"]
