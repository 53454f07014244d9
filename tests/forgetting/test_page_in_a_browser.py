import pytest
from playwright.sync_api import expect

from tests.forgetting.test_subject import ASKED, ECHO, OTHERS, TOLD, assistant
from tests.support.browser import PHONE, browser, scrolls_sideways, serious_findings, site, visit  # noqa: F401


@pytest.mark.sqlite
def test_a_request_is_erased_and_a_subject_retired_from_the_page(api, site, visit, traces):  # noqa: F811
    api.capture(*OTHERS, TOLD, assistant(ECHO), ASKED)
    api.recall(ASKED)
    api.flush()
    page = visit(site, "/forget/")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(3)
    assert serious_findings(page) == []
    page.get_by_role("button", name="Erase the ticked").click()
    expect(page.get_by_text("the query of 1 receipt")).to_be_visible()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("No request waits")).to_be_visible()
    assert traces("sertraline") == []

    page.get_by_label("Subject").fill("Tom")
    page.get_by_role("button", name="List what is about it").click()
    page.set_viewport_size(PHONE)
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="Retire the ticked").click()
    expect(page.get_by_text("Retired 1 memory")).to_be_visible()
    [left] = api.memories()

    page.goto(f"/memories/{left['id']}/")
    page.get_by_text("Erase", exact=True).click()
    expect(page.get_by_text("these words in 1 message")).to_be_visible()
