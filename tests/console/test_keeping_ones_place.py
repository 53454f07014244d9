"""Typed text, focus, scroll and the view survive a refusal, a reload and the Back button."""

import re

import pytest
from playwright.sync_api import expect

from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.map import jobs
from memory.models import Token
from tests.map.test_browser import listed, settled
from tests.support.browser import PHONE

pytestmark = pytest.mark.sqlite

FAN = "The greenhouse fan is automatic."
EVERYTHING = "-99_-99_99_-99_99_99_-99_99"


def test_case_78_a_refused_form_is_filled_again_and_a_reload_makes_no_twin(site, visit):
    page = visit(site, "/tokens/")
    name, prefix = page.get_by_label("Name", exact=True), page.get_by_label("Limit to a prefix")
    name.fill("support-bot")
    page.get_by_label("Cannot erase").check()
    prefix.fill("us*er")
    prefix.press("Enter")

    expect(page.locator("form #error-message")).to_contain_text("takes no wildcard")
    expect(prefix).to_be_focused()
    assert (name.input_value(), prefix.input_value()) == ("support-bot", "us*er")
    prefix.fill("user")
    prefix.press("Enter")
    expect(page.locator("#secret")).to_be_visible()
    page.reload()

    assert page.url == f"{site.url}/tokens/"
    assert list(Token.objects.values_list("prefix", "erases")) == [("user", False)]


def test_case_80_filters_wait_for_the_keyboard_and_keep_its_focus(api, site, visit):
    page = visit(site, "/audit/")
    act, since = page.get_by_label("Act"), page.get_by_label("From")
    act.focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("act=export"))
    expect(act).to_be_focused()

    since.focus()
    page.keyboard.type("03032024")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("since=2024-03-03"))
    expect(since).to_be_focused()


def test_cases_77_and_80_a_panel_keeps_focus_saves_by_keys_and_follows_an_erasure(api, site, visit):
    page = visit(site, f"/memories/{api.remember(FAN)['id']}/")
    page.get_by_role("button", name="Pin", exact=True).press("Enter")
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()

    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("New wording").fill("The greenhouse fan runs on a timer.")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    expect(page.locator("#memory-panel blockquote")).to_contain_text("timer")

    api.delete(f"memories/{api.memories()[0]['id']}?erase=true")
    expect(page.locator("#memory-panel")).to_contain_text("This memory was erased")


def test_cases_75_and_80_a_lasso_is_in_the_address_and_a_phone_keeps_its_place(api, site, visit):
    for lane, things in (
        ("barn", "Cow {} gives {} litres of milk."),
        ("shop", "Shelf {} holds {} jars of honey."),
    ):
        submit(
            "s", [Draft(things.format(number, number + 3)) for number in range(60)], lane=lane, writer="test"
        )
    api.flush()
    jobs.lay_out()
    page = settled(visit(site, f"/map/?space=s&lasso={EVERYTHING}", viewport=PHONE))

    far_down = page.locator("#list-pane a[data-memory]").nth(80)
    far_down.click()
    expect(page.locator("#memory-panel blockquote")).to_be_in_viewport()
    settled(page).keyboard.press("Escape")
    expect(far_down).to_be_focused()
    expect(far_down).to_be_in_viewport()

    page.get_by_role("button", name="Older").click()
    expect(page.locator("#list-pane")).to_contain_text("101 to 120")
    page.locator("#filter-menu summary").click()
    page.get_by_label("Lane", exact=False).last.select_option("barn")
    expect(page.locator("#list-pane h2")).to_have_text("60 memories")
    page.go_back()
    expect(page.locator("#list-pane h2")).to_have_text("120 memories")
    assert len(listed(settled(page))) == 20

    def width():
        return settled(page).evaluate(
            "(([a, b]) => b - a)(document.querySelector('.map-plot').layout.xaxis.range)"
        )

    whole = width()
    page.get_by_label("Close the list").click()
    page.locator("#topics button").first.click()
    assert width() < whole
    page.go_back()
    expect(page.locator("#list-pane")).to_be_hidden()
    assert width() == pytest.approx(whole)

    west = "-99_-99_0_-99_0_99_-99_99"
    page.goto(f"/map/?space=s&lasso={west}")
    count = settled(page).locator("#list-pane h2").text_content().split()[0]
    page.get_by_role("link", name="Open as a table").click()
    expect(page.locator(".pager")).to_contain_text(f"of {count}")
    assert 0 < int(count) < 120
