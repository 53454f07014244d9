"""Where the console said something false, or lost what its user meant."""

import html
import json
import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from console.pages import charts
from memory.graph import building
from memory.health import alerts, webhook
from memory.health.finding import Finding, Severity
from memory.health.findings import of_lanes, of_watches
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.llm.health import waiting_until
from memory.map.listing import Filters
from memory.map.regions import Region, paint
from memory.map.search import find
from memory.models import Alert, Entity, Memory, Question, Space, Token, TurnReceipt
from memory.recall import profiles
from memory.recall.request import RecallRequest
from memory.recall.turn import recall
from memory.receipts.lanes.report import mute, report
from memory.spaces import settings_of
from memory.watch import switch
from tests.console.turns import add_turns, roll_up_all

FAN = "The greenhouse fan is automatic."


def store_all(api, texts, lane="chat"):
    submit("s", [Draft(text) for text in texts], lane=lane, writer="test")
    api.flush()


def refused_form(reply):
    return json.loads(re.search(r'id="refused-form"[^>]*>(.*?)</script>', reply.text)[1])


def test_case_70_why_not_knows_all_that_the_conversation_was_given(api):
    store_all(api, [f"Greenhouse {number} has {number + 20} tomato plants." for number in range(14)])
    ask = {
        "query": "How many tomato plants are in each greenhouse?",
        "conversation": "c",
        "profile": "answer",
    }
    first, second = api.recall(**ask), api.recall(**ask)
    given = [item["id"] for item in first["items"] if item["packed"]]

    def causes(receipt):
        return {api.get(f"receipts/{receipt['receipt']}/why-not?memory={each}")["cause"] for each in given}

    assert (len(given), causes(first), causes(second)) == (14, {"packed"}, {"already_given"})
    api.post("conversations/c/reset", space="s")
    assert "already_given" not in causes(api.recall("Who repairs bicycles?", conversation="c"))


def test_case_72_a_played_back_turn_runs_again_on_todays_memory(api, operator):
    then = timezone.now() - timedelta(days=2)
    api.remember("Invoices are sent on the first of the month.", at=then - timedelta(days=1))
    turn = recall(profiles.LIVE, RecallRequest("s", "greenhouse fan", as_of=then, now=then), lane="chat")
    historical = api.recall("greenhouse fan", as_of=then)["receipt"]
    api.remember(FAN)

    assert FAN in operator.post(f"/receipts/{turn.receipt_id}/again/").text
    assert FAN not in operator.post(f"/receipts/{historical}/again/").text


def test_case_72_the_playground_asks_what_the_turn_asked(api, operator):
    api.remember(FAN, metadata={"site": "north"})
    api.remember("The greenhouse fan is broken.", metadata={"site": "south"})
    api.remember("The greenhouse fan was bought in May.", space="t", metadata={"site": "north"})
    asked = {"filter": {"metadata": {"site": "north"}}, "budget": 700, "also": ["t"], "profile": "answer"}
    turn = api.recall("greenhouse fan", **asked)

    address = re.search(r'href="([^"]+)">Try it', operator.get(f"/receipts/{turn['receipt']}/").text)[1]
    context = operator.get(html.unescape(address)).context

    [trial] = [each for each in context["trials"] if each.profile == context["first_profile"]]
    assert (trial.profile, trial.numbers["budget"], trial.block) == ("answer", 700, turn["block"])


def test_case_73_a_new_watchs_first_regression_resolves_when_it_is_mended(api):
    api.remember(FAN)
    switch.switch_on(Space.objects.get())
    for severity in (Severity.WARNING, Severity.PROBLEM):
        alerts.follow([Finding("watch", severity, "Something is off.", "Look.", space="s")])
        alerts.follow([])
    assert not Alert.objects.filter(resolved_at=None).exists()


def test_case_73_an_alert_that_was_only_silenced_says_so(api, operator):
    api.remember(FAN)
    switch.switch_on(Space.objects.get())
    add_turns("chat", 50, "timeout")
    alerts.follow([*of_lanes(), *of_watches()])

    mute("chat")
    switch.switch_off(Space.objects.get())
    alerts.follow([*of_lanes(), *of_watches()])

    told = [
        webhook.message(alert, "resolved", timezone.now())["text"] for alert in Alert.objects.order_by("key")
    ]
    assert [text.split(":")[1] for text in told] == [
        " No longer checked (The lane was muted.)",
        " No longer checked (The watch was switched off.)",
    ]
    assert ">resolved" not in operator.get("/brief/").text


def test_case_73_watch_these_saves_what_was_ticked(api, operator):
    api.remember(FAN)
    api.remember("Invoices are sent on the first of the month.")
    api.recall("Is the greenhouse fan automatic?")
    shown = operator.get("/watch/?space=s")
    form = {
        name: html.unescape(value)
        for name, value in re.findall(r'name="(\w+-\d+)" value="([^"]*)"', shown.text)
    }
    suggested = {each.memory.id: each.wanted.ask for each in shown.context["suggestions"]}
    api.recall("What about the fan in the greenhouse?")
    api.recall("When are the invoices sent?")

    operator.post("/watch/adopt/", form | {"space": "s", "memory": list(suggested)})

    assert dict(Question.objects.values_list("memory_id", "ask")) == suggested


def test_case_74_counts_equal_sql_after_a_change_of_time_zone(store, settings):
    for minutes in range(0, 3 * 24 * 60, 20):
        add_turns("chat", 1, ago=timedelta(minutes=minutes + 5))
    roll_up_all()
    settings.TIME_ZONE = "Asia/Kolkata"

    for _ in ("before the roll-up has noticed", "and after"):
        figures = report(days=2)
        times = TurnReceipt.objects.filter(created_at__gte=figures.since).values_list("created_at", flat=True)
        days = [timezone.localdate(moment) for moment in times]
        assert {day: of.turns for day, of in figures.lanes[0].daily.items()} == {
            day: days.count(day) for day in days
        }
        roll_up_all()


def test_case_74_a_chart_rounds_as_the_table_and_a_reset_has_its_day_and_zone(store, settings, monkeypatch):
    add_turns("chat", 249, "timeout")
    add_turns("chat", 1)
    assert html.unescape(charts.causes_chart(report())["layout"]["annotations"][0]["text"]) == ">99%"

    settings.TIME_ZONE = "Asia/Kolkata"
    monkeypatch.setattr(timezone, "now", lambda: datetime(2026, 3, 11, 13, tzinfo=UTC))
    assert waiting_until(datetime(2026, 3, 12, 12, 14, tzinfo=UTC)) == "waiting until 12 Mar, 17:44 IST"


def test_case_75_a_turns_table_obeys_its_filters_and_its_form_keeps_the_turn(api, operator):
    api.remember(FAN, lane="garden")
    api.remember("The greenhouse fan was bought in May.", lane="office")
    turn = api.recall("greenhouse fan", profile="answer")["receipt"]

    reply = operator.get(f"/map/?view=table&receipt={turn}&lane=garden&sort=oldest")

    assert [row.memory.text for row, _ in reply.context["rows"]] == [FAN]
    assert f'name="receipt" value="{turn}"' in reply.text


def test_case_76_the_map_filters_before_it_searches(api):
    store_all(
        api, [f"Dog number {number} eats {number + 5} biscuits for breakfast." for number in range(130)]
    )
    wanted = api.remember("The puppy gets kibble each morning.", lane="vet")["id"]

    def found(**filters):
        return find(Space.objects.get(), "What does the dog eat for breakfast?", Filters(**filters)).ids

    assert found(lane="vet") == [wanted]
    api.delete(f"memories/{wanted}")
    assert (found(state="ended"), found(lane="vet")) == ([wanted], [])


def test_cases_76_and_81_a_search_goes_by_whole_words_and_by_speaker(api, operator):
    store_all(
        api, ["The recipe needs two eggs.", "Our CI/CD runs at night.", "Größe zählt nicht.", "我喜欢绿茶"]
    )
    api.capture({"role": "user", "name": "Marisol", "content": "The boiler was serviced on Friday."})
    api.flush()

    def listed(words):
        return [memory.text[:6] for memory in operator.get("/memories/", {"q": words}).context["page"].rows]

    assert [listed(words) for words in ("ci", "GRÖßE", "Grö", "绿茶", "marisol boiler")] == [
        ["Our CI"],
        ["Größe "],
        [],
        ["我喜欢绿茶"],
        ["The bo"],
    ]
    assert len(find(Space.objects.get(), "CI", Filters()).mentions) == 1


def test_case_77_an_action_on_a_memory_that_changed_elsewhere_is_refused(api, operator):
    old = api.remember(FAN)["id"]
    api.patch(f"memories/{old}", text="The greenhouse fan runs on a timer.")

    for action in ("pin", "retire", "confirm", "edit"):
        panel = operator.post(f"/map/memories/{old}/action/", {"action": action, "text": "My wording"}).text
        assert "It was revised meanwhile" in panel
    assert "My wording" in panel and not Memory.objects.filter(pinned=True).exists()


def test_case_77_expiry_can_be_changed_and_restoring_undoes_it(api, operator):
    act = f"/map/memories/{api.remember(FAN)['id']}/action/"

    assert 'value="restore"' in operator.post(act, {"action": "expire", "expires_at": "2020-01-01"}).text
    assert api.texts() == []
    operator.post(act, {"action": "restore"})
    assert api.texts() == [FAN]
    assert "in recall already" in operator.post(act, {"action": "restore"}).text


@pytest.mark.parametrize(
    ("request_line", "page", "typed"),
    [
        ("POST /tokens/create/", "Tokens", {"name": "bot", "prefix": "us*er"}),
        ("POST /users/invite/", "Users", {"name": "two words", "role": "editor"}),
        ("POST /spaces/settings/", "Spaces", {"prefix": "user", "daily_ceiling": "plenty"}),
        ("POST /watch/add/", "Watch", {"space": "s", "ask": "Who?", "text": "in no memory"}),
        ("GET /lanes/", "Lanes", {"space": "user//42"}),
        ("GET /audit/", "Audit log", {"user": "ana", "since": "0002-01-01", "until": "soon"}),
    ],
)
def test_case_78_a_refused_form_comes_back_on_its_page(api, operator, request_line, page, typed):
    api.remember(FAN)
    method, path = request_line.split()

    reply = getattr(operator, method.lower())(path, typed)

    assert (reply.status_code, f"<h1>{page}</h1>" in reply.text) == (422, True)
    assert refused_form(reply)["fields"] == {name: [value] for name, value in typed.items()}


def test_case_78_a_form_that_is_sent_twice_is_carried_out_once(operator):
    form = {"name": "bot", "once": "a1"}
    assert operator.post("/tokens/create/", form | {"prefix": "/"}).status_code == 422
    assert "holdfast_" in operator.post("/tokens/create/", form).text
    assert "sent already" in operator.post("/tokens/create/", form, follow=True).text
    assert Token.objects.count() == 1


def test_case_78_signing_in_leads_to_a_page_from_a_used_link_and_from_a_lapsed_post(store, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    User.objects.create_user("ines", password="a long passphrase")

    def sign_in(client, page):
        target = html.unescape(re.search(r'method="post" action="([^"]+)"', page.text)[1])
        return client.post(target, {"username": "ines", "password": "a long passphrase"}).url

    client = Client()
    assert sign_in(client, client.get("/signin/link?code=used")) == "/"
    came_from = {"Referer": "http://testserver/lanes/?days=1"}
    client.logout()
    lapsed = client.post("/lanes/mute/", {"lane": "chat"}, headers=came_from, follow=True)
    assert sign_in(client, lapsed) == "/lanes/?days=1"


def test_case_79_saving_one_setting_keeps_the_others(operator):
    operator.post("/spaces/settings/", {"prefix": "user", "quotes": "false", "message_days": "30"})
    operator.post("/spaces/settings/", {"prefix": "user/*", "quotes": "", "daily_ceiling": "1.5 MB"})

    assert vars(settings_of("user/42")) == {"quotes": False, "message_days": 30, "daily_ceiling": 3 * 2**19}


def test_case_79_the_connect_pages_curl_finds_its_token_or_says_what_is_missing(operator, settings):
    def header():
        pasted = html.unescape(re.search(r'-H ("Authorization.*") \\', operator.get("/connect/").text)[1])
        shell = subprocess.run(
            ["sh", "-c", f"echo {pasted}"], capture_output=True, text=True, env={"PATH": os.defpath}
        )
        return shell.stdout.strip() or shell.stderr

    assert "set it to a token" in header()
    (settings.HOLDFAST.home / "token").write_text("made-up")
    assert header() == "Authorization: Bearer made-up"


def test_case_81_every_row_can_be_reached_and_links_read_as_words(api, operator):
    store_all(
        api, [f"[[Orchard|The orchard]] gave {number} crates in row {number}." for number in range(210)]
    )
    building.catch_up_spaces()

    for path in ("/memories/", f"/entities/{Entity.objects.get(name='Orchard').id}/"):
        reply = operator.get(path, {"page": 99})
        assert (reply.context["page"].number, len(reply.context["page"].rows)) == (5, 10)
        assert ">The orchard gave" in reply.text
    assert 'href="/pipeline/?space=s"' in operator.get("/spaces/choices/?page=pipeline&q=s").text


def test_case_81_topics_that_grew_from_one_get_their_own_colours():
    regions, topics = [Region(0, None) for _ in range(6)], np.repeat(np.arange(6), 10)
    positions = np.random.default_rng(0).normal(size=(60, 2)) / 20 + topics[:, None]
    paint(regions, topics, positions, earlier_colours=np.full(60, 3))
    assert (regions[0].colour, len({region.colour for region in regions})) == (3, 6)
