import pytest
from playwright.sync_api import expect

from tests.console import hostile
from tests.console.turns import add_turns
from tests.support.browser import (
    DESKTOP,
    PHONE,
    login_link,
    scrolls_sideways,
    serious_findings,
    settle,
    watched_page,
)

pytestmark = pytest.mark.sqlite

WITHOUT_TEXT = ("/connect/", "/upload/", "/signin")


def test_every_page_keeps_text_as_text_and_is_accessible_in_both_themes_and_sizes(api, site, visit):
    paths = [*hostile.fill(api), *WITHOUT_TEXT]
    page = visit(site, "/connect/")
    faults = []

    for path in paths:
        page.set_viewport_size(DESKTOP)
        page.emulate_media(color_scheme="light")
        page.goto(path)
        settle(page)
        assert page.locator("#pwned, a[href='//x'], svg a").count() == 0, path
        assert page.evaluate("window.pwned") is None, path
        assert "<" in page.locator("main").inner_text() or path in WITHOUT_TEXT, path
        faults += [(path, "light", found) for found in serious_findings(page)]

        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        faults += [(path, "dark", found) for found in serious_findings(page)]
        if not page.locator("[data-chart]").count() and scrolls_sideways(page):
            faults.append((path, "phone", "scrolls sideways"))

    assert not faults, "\n".join(map(str, faults))


def test_charts_show_a_lanes_markup_as_text_and_fit_a_phone(api, site, visit):
    hostile.fill(api)
    page = visit(site, "/lanes/", viewport=PHONE)
    settle(page)

    for labels in ("[data-chart=causes] .ytick", "[data-chart=trend] .legendtext"):
        assert "<a href='//x'>y</…" in page.locator(labels).all_text_contents()
    assert page.evaluate("document.querySelector('[data-chart]')._context.showSendToCloud") is False
    assert not scrolls_sideways(page)

    page.goto("/pipeline/")
    settle(page)
    assert hostile.LANE in page.locator("#daily-log .legendtext").all_text_contents()
    assert not scrolls_sideways(page)


def test_a_long_legend_leaves_the_chart_its_width(site, visit):
    for lane in ("nightly-report", "helpdesk", "team-chat", "dispatch", "voice-assistant", "ide"):
        add_turns(lane, 2)
    page = visit(site, "/lanes/")
    settle(page)

    chart = page.locator("[data-chart=trend]")
    assert chart.locator(".nsewdrag").bounding_box()["width"] > 0.8 * chart.bounding_box()["width"]


def test_the_harness_notices_what_it_is_meant_to(site, browser):
    page = watched_page(browser, site.url, site.cookies)
    page.goto("/connect/")

    with page.expect_console_message(lambda message: message.text.startswith("Content-Security-Policy")):
        page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: '1'}))")
    with page.expect_event("pageerror"):
        page.evaluate("setTimeout(() => missing())")
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")

    assert {problem.split(":")[0] for problem in page.problems} == {"console", "script error"}
    assert serious_findings(page)[0].startswith("button-name")
    page.context.close()


def test_signing_in_and_out_of_a_real_server(server, visit):
    page = visit(server, "/lanes/", signed_in=False)
    expect(page.get_by_text("holdfast login-link")).to_be_visible()

    page.get_by_label("Username").fill("nobody")
    page.get_by_label("Password").fill("a wrong one")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("do not match")

    page.goto(login_link(server))
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
