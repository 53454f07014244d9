import re
from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.db import connections
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from console import urls
from console.pages.handling import PAGE_SIZE
from console.pages.navigation import EVERYWHERE, IN_SPACE, MANAGE
from console.templatetags.console import ago, exact_size, excerpt, highlight, percent, with_code
from memory import jobs
from memory.browse.transcript import MESSAGES_PER_PAGE
from memory.graph import building
from memory.models import Conversation, JobRun, LaneMute, Memory, Space
from memory.predicates.limits import parse_size
from memory.spaces import settings_of
from tests.console import hostile
from tests.console.turns import add_turns

FAN = "The greenhouse fan is automatic."


def rows(reply):
    return reply.context["page"].rows


def test_every_page_opens_on_an_empty_install(operator):
    for name in (*EVERYWHERE, *IN_SPACE, *MANAGE):
        reply = operator.get(reverse(name))
        assert reply.status_code == 200, name
        assert f'href="{reverse(name)}" aria-current="page"' in reply.text, name


def test_the_sidebar_stays_short_and_each_group_has_tabs(operator):
    page = operator.get("/audit/").text
    assert page.count('class="nav-link"') <= 15
    assert re.findall(r'aria-current="page">(?:<svg.*?</svg>)?([^<]+)', page) == ["Access", "Audit log"]


def test_no_page_lets_hostile_text_become_markup(api, operator):
    for path in hostile.fill(api):
        html = operator.get(path).text
        assert "&lt;" in html, path
        assert not re.search(r"<(b|img) id=pwned|<script>window|<a href='//x'", html), path


def test_every_address_needs_a_sign_in(store):
    for pattern in urls.urlpatterns:
        path = reverse(pattern.name, kwargs=dict.fromkeys(pattern.pattern.converters, 1))
        assert Client().get(path)["Location"].startswith("/signin"), path


def test_an_action_needs_a_post_with_its_csrf_token(operator):
    forged = Client(enforce_csrf_checks=True)
    forged.cookies = operator.cookies

    assert operator.get("/lanes/mute/?lane=chat").url == "/lanes/"
    assert "This form has expired" in forged.post("/lanes/mute/", {"lane": "chat"}).text
    assert not LaneMute.objects.exists()


def test_an_action_never_leads_back_to_another_site(operator):
    def lands_on(referer):
        return operator.post("/lanes/mute/", {"lane": "chat"}, headers={"Referer": referer})["Location"]

    assert lands_on("http://testserver/lanes/?days=1") == "/lanes/?days=1"
    assert lands_on("https://elsewhere.example/") == "/lanes/"


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/lanes/?days=0", 422, "days: must be from 1"),
        ("/receipts/?lane=%00", 422, "lane: Null characters"),
        ("/receipts/?day=9999-12-31", 422, "day: must be between"),
        ("/receipts/?page=-1", 422, "page: Ensure"),
        ("/memories/?kind=rumour", 422, "kind: Select"),
        ("/playground/?query=fan&budget=0", 422, "budget: must be from 1"),
        ("/playground/?query=fan&as_of=0001-01-01", 422, "as_of: "),
        ("/memories/?space=%00", 404, "no space named"),
        (f"/receipts/{10**30}/", 404, "no receipt"),
        (f"/memories/{10**30}/", 404, "no memory"),
        (f"/conversations/{10**30}/", 404, "no conversation"),
        (f"/entities/{10**30}/", 404, "no entity"),
        ("/nowhere/", 404, "no page at this address"),
    ],
)
def test_a_bad_address_names_its_fault(operator, path, status, said):
    Space.objects.create(name="s")

    reply = operator.get(path)

    assert reply.status_code == status
    assert said in reply.text


def test_receipts_filter_before_they_page(operator):
    add_turns("schedule", PAGE_SIZE + 2, "timeout", space="user/1", ago=timedelta(days=3))
    add_turns("schedule", 1, space="user/2", ago=timedelta(days=2), conversation="c", query="Größe der Tür")
    add_turns("chat", 2 * PAGE_SIZE, space="users")
    day = timezone.localdate(timezone.now() - timedelta(days=2))

    def count(query):
        return len(rows(operator.get(f"/receipts/?{query}")))

    assert [count(f"lane=schedule&outcome=empty&page={number}") for number in (1, 2)] == [PAGE_SIZE, 2]
    assert count("space=user&outcome=packed") == count("conversation=c") == count(f"day={day}") == 1
    assert count("q=TÜR+der") == 1
    assert count("lane=schedule&days=1") == count("trials=1") == 0
    assert operator.get("/receipts/").context["lanes"] == ["chat", "schedule"]


def test_memories_are_found_by_words_kind_category_and_state(api, operator):
    old = api.remember(FAN, category="garden")["id"]
    new = api.remember("The greenhouse fan runs on a timer.", category="garden", replaces=old)["id"]
    tea = api.remember("Ada takes 100% Assam tea.", pinned=True)["id"]

    def found(query):
        return [memory.id for memory in rows(operator.get(f"/memories/?{query}"))]

    assert found("") == [tea, new]
    assert found("q=FAN+greenhouse") == found("category=garden") == [new]
    assert found("q=%25") == found("show=pinned") == [tea]
    assert (found("show=revised"), found("kind=quote")) == ([old], [])


def test_an_expired_memory_is_not_listed_or_counted_as_current(api, operator):
    api.remember("Ada takes her tea black.")
    expired = api.remember(FAN)["id"]
    Memory.objects.filter(id=expired).update(expires_at=timezone.now())

    assert FAN not in operator.get("/memories/").text + operator.get("/").text
    assert operator.get("/").context["totals"].memories == 1
    assert [memory.id for memory in rows(operator.get("/memories/?show=expired"))] == [expired]


def test_no_page_asks_the_database_once_for_each_row(api, operator):
    def grow(numbers):
        for number in numbers:
            api.remember(f"[[Crate {number}]] of pears stands on shelf {number}.")
            api.capture(f"Are the pears in crate {number} ripe?", conversation=f"c{number}")
            api.capture(f"The pears of crate {number} went to market.", conversation="c0")
        api.flush()
        building.catch_up_spaces()
        return [api.recall("pears")["receipt"] for _ in numbers][-1]

    def queries(receipt):
        lists = ("map/?view=table", "", "memories/", "entities/", "conversations/", "receipts/", "lanes/")
        first = Conversation.objects.get(name="c0").id
        counts = []
        for path in (*lists, f"receipts/{receipt}/", f"conversations/{first}/"):
            # The first visit may choose the space, or ask for its map.
            operator.get(f"/{path}")
            with ExitStack() as stack:
                watched = [stack.enter_context(CaptureQueriesContext(each)) for each in connections.all()]
                assert operator.get(f"/{path}").status_code == 200
            counts.append(sum(map(len, watched)))
        return counts

    receipt = grow(range(2))
    queries(receipt)  # From then on, the session names the space.
    assert queries(receipt) == queries(grow(range(2, 6)))


def test_why_not_finds_a_memory_in_another_space(api, operator):
    memory = api.remember(FAN, space="garden")["id"]
    receipt = api.recall("greenhouse fan", space="office")["receipt"]

    for find in ("greenhouse", f"#{memory}"):
        assert "It is in the space “garden”" in operator.get(f"/receipts/{receipt}/", {"find": find}).text
    assert "No memory, in any space" in operator.get(f"/receipts/{receipt}/", {"find": "zebra"}).text


def test_a_long_conversation_opens_at_the_message_asked_for(api, operator):
    api.capture(*(f"Crate {number} has arrived." for number in range(MESSAGES_PER_PAGE + 5)))
    path = f"/conversations/{Conversation.objects.get().id}/"

    first, last = operator.get(path).text, operator.get(path, {"at": MESSAGES_PER_PAGE + 2}).text

    assert "Later messages" in first and f'id="m{MESSAGES_PER_PAGE}"' not in first
    assert "Earlier messages" in last and f'id="m{MESSAGES_PER_PAGE + 2}"' in last


def test_erasing_a_conversation_takes_it_and_its_quotes_off_the_pages(api, operator):
    api.capture("The spare key is under the blue pot.")
    api.flush()
    path = f"/conversations/{Conversation.objects.get().id}/"

    operator.post(f"{path}erase/")

    assert operator.get(path).status_code == 404
    for page in ("/", "/conversations/", "/memories/"):
        assert "blue pot" not in operator.get(page).text


def test_a_space_is_erased_only_by_its_name_and_is_gone_before_its_purge(api, operator):
    api.remember("Invoices are sent on the first of the month.", space="office")
    api.capture(FAN, '{"greenhouse": {"fan": "automatic", "speed": 3}}', space="garden")
    api.flush("garden")
    receipt = api.recall("fan", space="office")["receipt"]
    erase = f"/spaces/{Space.objects.get(name='garden').id}/erase/"
    pages = (
        "/",
        "/pipeline/",
        f"/receipts/{receipt}/?find=automatic",
        f"/conversations/{Conversation.objects.get().id}/",
    )

    operator.post(erase, {"name": "office"})
    assert all("greenhouse" in operator.get(page).text for page in pages)

    operator.post(erase, {"name": "garden"})
    assert not any("greenhouse" in operator.get(page).text for page in pages)
    assert list(Space.objects.values_list("name", flat=True)) == ["office"]


def test_settings_for_a_prefix_reach_its_spaces_and_can_be_removed(operator):
    before = settings_of("user/42")

    operator.post("/spaces/settings/", {"prefix": "user", "quotes": "false", "daily_ceiling": "500 KB"})
    assert (settings_of("user/42").quotes, settings_of("user/42").daily_ceiling) == (False, 500 * 1024)

    operator.post("/spaces/settings/", {"prefix": "user", "whole": "1"})
    assert settings_of("user/42") == before
    assert "Settings in force" not in operator.get("/spaces/").text


def test_a_job_that_stopped_is_not_green(api, operator):
    api.remember(FAN)
    jobs.record_heartbeat("flush", every=2, seconds=0.01)
    assert "All is well" in operator.get("/").text

    JobRun.objects.update(finished_at=timezone.now() - timedelta(hours=1))

    assert "All is well" not in operator.get("/").text
    assert ">stopped<" in operator.get("/pipeline/").text


def test_a_new_tokens_page_is_never_cached(operator):
    assert "no-store" in operator.post("/tokens/create/", {"name": "bot"})["Cache-Control"]


def test_filters_escape_what_they_mark_up():
    assert highlight("a <b> & B", "<b>") == "a <mark>&lt;b&gt;</mark> &amp; B"
    assert with_code("<i> `<b>`") == "&lt;i&gt; <code>&lt;b&gt;</code>"


def test_figures_are_not_rounded_into_untruths():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert all(parse_size(exact_size(size)) == size for size in (1, 1500, 2048, 64 * 2**20 + 1024))
    assert ">in 2 h<" in ago(timezone.now() + timedelta(hours=2, minutes=1))
    assert "needle" in excerpt("hay " * 500 + "needle", "NEEDLE")[:60]
