import pytest
from playwright.sync_api import expect

from memory.map import jobs
from memory.models import Feedback, ForgetRequest, Memory, PastUses, Space
from tests.support.browser import PHONE, scrolls_sideways, serious_findings, settle

pytestmark = pytest.mark.sqlite

FAN, LADDER = "The greenhouse fan is automatic.", "The <b>ladder</b> is in the garage."


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def untidy(api):
    """One of each kind, in the page's order."""
    api.capture("My divorce was finalised in March and it was hard.")
    api.flush()
    api.capture("Please forget what I told you about my divorce.")
    api.flush()
    wrong, space = api.remember(LADDER)["id"], Space.objects.get()
    Feedback.objects.create(receipt_id=1, space_id=space.id, memory_id=wrong, verdict="wrong")
    api.remember("Ana lives in Lisbon.")
    api.remember("Ana lives in Porto.")
    first, second = api.remember("Rui has a dog.")["id"], api.remember("A dog belongs to Rui.")["id"]
    Memory.objects.filter(id=second).update(twin_of=first)
    PastUses.objects.create(memory_id=api.remember(FAN)["id"], space_id=space.id, count=40, judged=40)


def test_each_thing_on_the_tidy_page_is_settled_with_one_key(api, site, visit):
    untidy(api)
    page = visit(site, "/tidy/")
    assert serious_findings(page) == []
    expect(page.locator("#wrong")).to_contain_text(LADDER)

    def key(name, left, then_at):
        page.keyboard.press(name)
        expect(page.locator("[data-item]")).to_have_count(left)
        expect(page.locator(f"#{then_at} [data-item]")).to_be_focused()

    key("j", 5, "wrong")
    key("r", 4, "contradictions")
    key("u", 5, "requests")
    key("j", 5, "wrong")
    key("s", 4, "contradictions")
    key("2", 3, "twins")
    key("s", 2, "unused")
    key("r", 1, "requests")
    page.keyboard.press("e")
    press(page, "Erase for good")

    expect(page.get_by_role("heading", name="Nothing to tidy")).to_be_visible()
    assert api.texts() == [LADDER, "Ana lives in Porto.", "Rui has a dog.", "A dog belongs to Rui."]
    assert not ForgetRequest.objects.exists()


def test_a_search_ticked_rows_and_a_lasso_are_changed_after_a_count(api, site, visit):
    junk = [api.remember(f"Heartbeat {word} ran.")["id"] for word in ("alpha", "beta", "gamma")]
    api.remember(FAN)
    page = visit(site, "/memories/?q=heartbeat", viewport=PHONE, color_scheme="dark")
    follow(page, "Change all")
    expect(page.locator("h1")).to_have_text("Retire 3 memories?")
    assert (serious_findings(page), scrolls_sideways(page), len(api.texts())) == ([], False, 4)
    press(page, "Retire 3")
    expect(page.locator("h1")).to_have_text("Retired 3 memories")
    assert api.texts() == [FAN]
    press(page, "Undo")
    expect(page.locator("tbody tr")).to_have_count(3)

    page.get_by_label(f"Tick memory {junk[0]}").check()
    press(page, "Change the ticked")
    follow(page, "Recategorise")
    page.get_by_label("New category").fill("noise")
    press(page, "Count")
    press(page, "Recategorise 1")
    expect(page.locator("h1")).to_have_text("Recategorised 1 memory")
    assert Memory.objects.get(category="noise").id == junk[0]

    jobs.lay_out()
    page.goto("/map/?space=s&category=noise&lasso=-9999_-9999_9999_-9999_9999_9999_-9999_9999")
    settle(page)
    follow(page, "Change all")
    follow(page, "Erase")
    press(page, "Erase 1 for good")
    expect(page.get_by_text("Erased 1 memory.").first).to_be_visible()
    assert Memory.objects.get(state="erased").id == junk[0]


def test_a_space_is_renamed_then_merged_and_an_old_name_dropped(api, site, visit):
    api.remember(FAN, space="a")
    api.remember(LADDER, space="c")
    page = visit(site, f"/spaces/{Space.objects.get(name='a').id}/")
    for name, button in (("b", "Rename"), ("c", "Merge for good")):
        page.get_by_label("New name, or the space to merge into").fill(name)
        press(page, "See what changes")
        press(page, button)
        expect(page.locator("h1")).to_have_text(name)
    assert api.texts("a") == [FAN, LADDER]

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Drop this old name").first.click()
    expect(page.locator(".lede")).to_contain_text("It also answers to b.")
