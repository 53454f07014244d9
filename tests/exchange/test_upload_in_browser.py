from playwright.sync_api import expect

from tests.exchange.reading import FIXTURES
from tests.support.browser import PHONE, browser, scrolls_sideways, serious_findings, visit  # noqa: F401


def test_an_upload_shows_its_report_without_a_reload(server, visit):  # noqa: F811
    page = visit(server, "/upload/?space=exchange/uploaded", viewport=PHONE)
    page.get_by_label("Files").set_input_files([FIXTURES / "notes.csv", FIXTURES / "chatgpt.json"])
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#uploads")).to_contain_text("Added 3 notes")
    expect(page.locator("#uploads")).to_contain_text("Added 2 messages, 1 note")
    assert serious_findings(page) == []
    assert not scrolls_sideways(page)
