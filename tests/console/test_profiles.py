"""Profiles that operators define, and their replay."""

import pytest
from playwright.sync_api import expect

from memory.models import AuditEntry, DefinedProfile, TurnReceipt
from tests.support.browser import serious_findings

KILN = "The kiln fires stoneware at 1260 degrees for nine hours."
ASK = "How hot does the kiln fire stoneware?"


def define(operator, **fields):
    operator.post("/profiles/save/", {"base": "live", **fields})


def profile_given(api, space, **fields):
    receipt = api.get(f"receipts/{api.recall(ASK, space=space, **fields)['receipt']}")
    return receipt["profile"], receipt["numbers"]["budget"]


def test_the_longest_prefix_decides_which_profile_a_recall_gets(api, operator):
    define(operator, prefix="team", name="lean", budget=900, is_default="on")
    define(operator, prefix="team/a", name="lean", budget=500)
    define(operator, prefix="team/a", name="wide", budget=3000, is_default="on")
    assert profile_given(api, "team/b") == ("lean", 900)
    assert profile_given(api, "team/a/x") == ("wide", 3000)
    assert profile_given(api, "team/a", profile="lean") == ("lean", 500)
    assert profile_given(api, "team/a", profile="live") == profile_given(api, "teams") == ("live", 2000)
    elsewhere = {"space": "teams", "lane": "chat", "query": ASK, "profile": "lean"}
    assert api.call("POST", "recall", elsewhere).status_code == 422
    assert AuditEntry.objects.filter(what__startswith="saved the profile").count() == 3

    operator.post("/profiles/remove/", {"prefix": "team", "name": "lean"})
    assert profile_given(api, "team/b") == ("live", 2000)


def test_a_profile_gives_only_its_kinds_and_says_so(api, operator):
    note = api.remember(KILN)["id"]
    define(operator, name="facts", kinds=["fact"])
    define(operator, name="notes", kinds=["note"])
    assert KILN in api.recall(ASK, profile="notes")["block"]
    recalled = api.recall(ASK, profile="facts")
    assert recalled["outcome"] == "filtered_out"
    assert "gives no notes" in api.get(f"receipts/{recalled['receipt']}/why-not?memory={note}")["sentence"]


def test_a_draft_that_cannot_work_is_refused_with_its_cause(operator):
    for fields, cause in (
        ({"name": "live"}, "is built in"),
        ({"budget": 0}, "must be from 1"),
        ({"price": -1}, "must be from 0"),
        ({"base": "opening", "is_default": "on"}, "takes no query"),
    ):
        draft = {"name": "lean", "base": "live"} | fields
        assert cause in operator.get("/profiles/", draft).content.decode()
        operator.post("/profiles/save/", draft)
    assert not DefinedProfile.objects.exists()


@pytest.mark.sqlite
def test_a_draft_is_replayed_shows_what_it_would_lose_and_is_saved(api, site, visit):
    note = api.remember(KILN)["id"]
    receipt = api.recall(ASK)["receipt"]
    offered = api.post(f"receipts/{receipt}/feedback", verdict="helped", memory=note)["to_watch"]
    api.post("watch/questions", space="s", questions=offered)

    page = visit(site, "/profiles/")
    page.get_by_label("Name", exact=True).fill("lean")
    page.get_by_label("fact", exact=True).check()
    page.get_by_label("The default for hooks").check()
    page.get_by_role("button", name="Replay last week").click()
    for row, difference in (("Characters", "100% saved"), ("Used", "1 lost"), ("Watch", "1 lost")):
        expect(page.locator("#replay tr", has_text=row)).to_contain_text(difference)
    assert serious_findings(page) == []
    assert (DefinedProfile.objects.count(), TurnReceipt.objects.count()) == (0, 1)

    page.get_by_label("note", exact=True).check()
    page.get_by_role("button", name="Replay last week").click()
    expect(page.locator("#replay tr", has_text="Used")).to_contain_text("0 lost")
    page.get_by_role("button", name="as replayed").click()
    expect(page.locator("#profile-table tr", has_text="lean")).to_contain_text("note, fact")
    assert profile_given(api, "s") == ("lean", 2000)
