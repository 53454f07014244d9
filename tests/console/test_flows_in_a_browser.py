import json
import re

import pytest
from playwright.sync_api import expect

from memory import jobs
from memory.extraction import ledger
from memory.models import Conversation, LedgerEntry, TurnReceipt
from tests.console.turns import add_turns
from tests.support.anthropic_standin import fails, says
from tests.support.browser import PHONE, serious_findings
from tests.support.processes import Http

pytestmark = pytest.mark.sqlite

FAN = "The greenhouse fan is automatic."


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def test_an_empty_install_teaches_the_first_step_and_becomes_the_overview(api, site, visit):
    page = visit(site, "/")
    expect(page.get_by_text("holdfast connect claude-code")).to_be_visible()
    assert serious_findings(page) == []

    api.remember(FAN)

    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    expect(page.get_by_role("link", name=FAN)).to_be_visible()


def test_from_the_overview_to_why_a_lane_gets_nothing_and_on_to_muting_it(api, site, visit):
    jobs.record_heartbeat("flush", every=2, seconds=0.01)
    api.remember(FAN, space="garden")
    add_turns("chat", 20, space="garden")
    for _ in range(14):
        api.recall("greenhouse fan", space="gardens", lane="schedule")

    page = visit(site, "/")
    expect(page.locator(".verdict")).to_contain_text("1 problem")
    follow(page, "Look into it")
    follow(page, "greenhouse fan")
    expect(page.locator(".no-block")).to_contain_text("Was it meant to ask garden?")

    follow(page, "Lanes")
    page.locator("[data-chart=causes][data-drawn] .point").first.click(force=True)
    expect(page).to_have_url(re.compile(r"/receipts/\?lane=schedule&outcome=unknown_space"))
    expect(page.locator("tbody tr")).to_have_count(14)

    page.go_back()
    press(page, "Mute schedule")
    expect(page.locator("#lane-table")).to_contain_text("muted")
    with page.expect_download() as download:
        follow(page, "CSV")
    assert "schedule,14,14,1.0" in download.value.path().read_text()
    follow(page, "Overview")
    expect(page.locator(".verdict")).to_contain_text("All is well")


def test_a_receipt_shows_its_block_answers_why_not_and_runs_again(api, site, visit):
    old = api.remember(FAN)["id"]
    api.remember("Invoices are sent on the first of the month.")
    api.remember("Invoices are paid within thirty days.")
    turn = api.recall("Is the greenhouse fan automatic?")
    api.remember("The greenhouse fan runs on a timer.", replaces=old)

    page = visit(site, f"/receipts/{turn['receipt']}/")
    assert page.locator(".block").text_content() == turn["block"]
    expect(page.locator(".candidates tr.packed").first).to_contain_text(FAN)
    expect(page.locator(".stages")).to_contain_text("embed")

    page.get_by_label("Find a memory").fill("invoices")
    press(page, "Ask")
    page.locator("#why-not").get_by_role("link", name="thirty days").click()
    expect(page.locator("#explanation")).to_contain_text("below the relevance floor")
    page.get_by_label("Find a memory").fill("timer")
    press(page, "Ask")
    expect(page.locator("#explanation")).to_contain_text("recorded after this turn")

    press(page, "Run again")
    expect(page.locator(".gained")).to_contain_text("runs on a timer")
    expect(page.locator(".lost")).to_contain_text(FAN)
    assert TurnReceipt.objects.count() == 1


def test_the_playground_tries_each_profile_and_leaves_the_lanes_alone(api, site, visit):
    api.remember(FAN)
    api.remember("Invoices are sent on the first of the month.")

    page = visit(site, "/playground/")
    page.get_by_label("Query to s").fill("greenhouse fan")
    press(page, "Recall")
    expect(page.locator(".block:visible")).to_contain_text(FAN)
    expect(page.locator(".block:visible")).not_to_contain_text("Invoices")
    press(page, "opening")
    expect(page.locator(".block:visible")).to_contain_text("Invoices")

    assert api.get("lanes")["lanes"] == []


def test_an_assistant_first_conversation_is_marked_whole_and_can_be_copied(api, site, visit):
    api.capture(
        {"role": "assistant", "content": "Good morning. The boiler is due for its service on Friday."},
        "Please book the plumber for Friday morning.",
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "t1", "name": "book", "input": {"at": 9}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "slot 4471"}]},
        conversation="boiler",
    )
    api.capture("The ferns need water on Sundays.", conversation="ferns")
    api.flush()

    page = visit(site, "/conversations/", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("searchbox", name="Search").fill("plumber")
    press(page, "Search")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("assistant first")
    follow(page, "boiler")
    page.reload()
    expect(page.locator(".message").first).to_contain_text("Good morning")
    expect(page.get_by_text("slot 4471")).to_be_hidden()
    page.get_by_text("Tool result").click()
    expect(page.get_by_text("slot 4471")).to_be_visible()

    press(page, "Show the list")
    press(page, "Copy")
    expect(page.locator("#toast")).to_have_text("Copied.")
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))
    assert copied == api.get("conversations/boiler/messages?space=s")["messages"]

    page.locator("#m1").get_by_role("link", name="quote").click()
    expect(page.locator("#memory-panel")).to_contain_text("book the plumber")


def test_going_on_with_a_conversation_uses_memory_and_leaves_a_receipt(api, site, visit, request):
    api.remember(FAN)
    api.capture({"role": "assistant", "content": "Good morning. How can I help?"})
    model = request.getfixturevalue("model")
    model.script(says("It runs by itself."), fails(429, "rate_limit_error", "Slow down", retry_after=600))

    page = visit(site, f"/conversations/{Conversation.objects.get().id}/")
    page.get_by_label("Go on with").fill("Is the greenhouse fan automatic?")
    press(page, "Send")

    expect(page.locator(".message").last).to_contain_text("It runs by itself.")
    assert FAN in json.dumps(model.requests[0])
    assert [(lane["lane"], lane["empty"]) for lane in api.get("lanes")["lanes"]] == [("console", 0)]

    page.get_by_label("Go on with").fill("And the heater?")
    press(page, "Send")
    expect(page.locator(".notice.warning")).to_contain_text("did not answer")
    expect(page.locator(".message").last).to_contain_text("And the heater?")

    follow(page, "Pipeline")
    expect(page.locator("#ledger")).to_contain_text("Waiting until")
    expect(page.locator("#spend [data-drawn]")).to_contain_text("chat")


def test_a_parked_conversation_says_why_and_can_be_retried(api, site, visit, model):
    ledger.note_start()
    api.capture("We replaced the boiler yesterday.")
    ledger.request_flush(Conversation.objects.get().space)
    LedgerEntry.objects.update(parked=True, attempts=3, detail="The answer was not JSON.")

    page = visit(site, "/pipeline/")
    expect(page.locator("#ledger tbody")).to_contain_text("The answer was not JSON.")
    assert serious_findings(page) == []
    press(page, "Retry")

    expect(page.locator("#ledger tbody")).to_contain_text("ready")


def test_entries_at_the_ceiling_show_as_waiting_and_go_through_when_it_is_raised(api, site, visit, options):
    options(daily_ceiling=40)
    api.remember(FAN)
    assert api.remember("Invoices are sent on the first of the month.")["outcome"] == "deferred"

    page = visit(site, "/pipeline/")
    expect(page.locator("#inbox")).to_contain_text("daily ceiling")
    expect(page.locator("#daily-log .legend")).to_contain_text("ceiling")
    page.locator("#daily-log").get_by_role("link").click()
    page.get_by_label("Daily ceiling").fill("plenty")
    press(page, "Save")
    expect(page.locator("#error-message")).to_contain_text("expected a size")
    page.get_by_label("Daily ceiling").fill("2 MB")
    press(page, "Save")
    expect(page.locator(".notice.success")).to_be_visible()

    api.flush()
    assert len(api.texts()) == 2


def test_a_token_is_shown_once_works_within_its_prefix_and_can_be_revoked(site, visit):
    page = visit(site, "/tokens/")
    page.get_by_label("Name", exact=True).fill("support-bot")
    page.get_by_label("Limit to a prefix").fill("user")
    press(page, "Make the token")
    agent = Http(site.url, page.locator("#secret pre").text_content())
    assert [agent.call("GET", f"lanes?space={space}")[0] for space in ("user/1", "team")] == [200, 403]

    follow(page, "Tokens")
    assert agent.token not in page.content()
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "Revoke")
    assert agent.call("GET", "lanes")[0] == 200
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Revoke")
    expect(page.get_by_text("There is no token")).to_be_visible()
    assert agent.call("GET", "lanes")[0] == 401


def test_on_a_phone_the_menu_changes_the_space_and_the_theme(api, site, visit):
    api.remember(FAN, space="garden")
    api.remember("The ferns need water on Sundays.", space="garden")
    api.remember("Invoices are sent on the first of the month.", space="office")

    page = visit(site, "/memories/", viewport=PHONE)
    expect(page.locator("tbody")).to_contain_text(FAN)
    press(page, "Menu")
    press(page, "Theme")
    page.locator(".picker summary").click()
    page.get_by_label("Find a space").fill("off")
    expect(page.locator(".picker-choices a")).to_have_count(1)
    follow(page, "office")

    expect(page.locator("tbody")).to_contain_text("Invoices")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.goto("/conversations/")
    expect(page.locator(".lede")).to_contain_text("office")


def test_editing_a_memory_on_its_page_leads_to_the_new_version(api, site, visit):
    old = api.remember(FAN)["id"]

    page = visit(site, f"/memories/{old}/")
    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("New wording").fill("The greenhouse fan runs on a timer.")
    press(page, "Save")

    expect(page).not_to_have_url(re.compile(f"/memories/{old}/"))
    expect(page.locator("h1")).to_have_text(f"Memory {api.memories()[0]['id']}")
