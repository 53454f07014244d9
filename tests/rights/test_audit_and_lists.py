import pytest

from memory.access import OPERATOR
from memory.audit import audited_subtree_erasure
from memory.intake import erasure
from memory.models import AuditEntry, Role
from tests.console.turns import add_turns
from tests.support.api import Api


def every_item(api, path):
    found, cursor = [], ""
    while cursor is not None:
        page = api.get(f"{path}&limit=2" + (cursor and f"&cursor={cursor}"))
        found, cursor = found + page["items"], page["next"]
    return found


def test_the_log_says_who_did_what_and_holds_no_text(api, signed_in):
    ana, admin = signed_in("ana", Role.EDITOR), Api(admin=True)
    first = api.remember("The zebrafinch is ringed.")["id"]
    api.capture("Has the zebrafinch been seen?", conversation="zebrafinch talk")

    second = api.patch(f"memories/{first}", text="The zebrafinch has flown.", category="zebrafinch")["id"]
    ana.post(f"/map/memories/{second}/action/", {"action": "erase"})
    api.call("GET", "export?space=s")
    api.patch("spaces/s", daily_ceiling=5000, quotes=None)
    api.delete("conversations/zebrafinch talk?space=s")

    entries = every_item(admin, "audit?space=s")[::-1]
    assert [(each["user"], each["token_name"], each["act"]) for each in entries] == [
        ("operator", "test", "edit"),
        ("ana", "", "erase"),
        ("operator", "test", "export"),
        ("operator", "test", "setting"),
        ("operator", "test", "erase"),
    ]
    assert entries[0]["what"] == f"memory {first}: text, category"
    assert entries[3]["what"] == "quotes: inherit, daily_ceiling: 5000"
    assert "zebrafinch" not in str(list(AuditEntry.objects.values()))
    assert [each["what"] for each in admin.get("audit?user=ana&act=erase")["items"]] == [f"memory {second}"]
    assert admin.get("audit?until=2001-01-01")["items"] == []


def test_a_refused_change_leaves_no_entry_and_one_that_broke_off_does(api, monkeypatch):
    memory = api.remember("The ladder is in the garage.")["id"]
    logged = AuditEntry.objects.filter(space="s").values_list("act", flat=True)

    assert api.call("PATCH", f"memories/{memory}", {"text": " "}).status_code == 422
    assert list(logged.all()) == []

    monkeypatch.setattr(erasure, "erase_space", lambda space: 1 / 0)
    assert api.call("DELETE", "spaces/s").status_code == 500
    assert list(logged.all()) == ["erase"]


def test_erasing_a_prefix_takes_its_name_out_of_the_log_and_a_search_still_finds_it(api):
    for space in ("user/wilhelmina", "user/wilhelmina/work", "user/bo"):
        api.delete(f"memories/{api.remember('The ladder is in the garage.', space=space)['id']}")

    with audited_subtree_erasure(OPERATOR, "user/wilhelmina"):
        pass

    admin = Api("user", admin=True)
    assert "wilhelmina" not in str(list(AuditEntry.objects.values()))
    found = admin.get("audit?space=user/wilhelmina")["items"]
    assert [each["act"] for each in found] == ["erase", "retire", "retire"]
    assert found[0] in admin.get("audit")["items"]


def test_conversations_are_listed_page_by_page_without_erased_ones(api):
    for number in range(6):
        api.capture(
            "Good morning.", "Any news?", conversation=f"c{number}", lane="mail" if number else "chat"
        )
    api.delete("conversations/c3?space=s")

    listed = every_item(api, "conversations?space=s")

    assert [each["name"] for each in listed] == ["c5", "c4", "c2", "c1", "c0"]
    assert (listed[0]["messages"], listed[0]["lane"]) == (2, "mail")
    assert [each["name"] for each in every_item(api, "conversations?space=s&lane=chat")] == ["c0"]
    assert api.get("conversations?space=unknown") == {"items": [], "next": None}


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("space=user", 5),
        ("space=user&outcome=empty", 3),
        ("conversation=c", 2),
        ("until=2001-01-01", 0),
        ("trial=true", 0),
    ],
)
def test_receipts_are_filtered_before_they_are_paged(api, query, count):
    add_turns("schedule", 3, "timeout", space="user/1")
    add_turns("chat", 2, space="user/2", conversation="c")
    add_turns("chat", 4, space="users")
    assert len({each["id"] for each in every_item(api, f"receipts?{query}")}) == count
