import json
import re
from datetime import UTC, datetime
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from memory.map import jobs
from memory.models import Memory
from tests.map.material import DATABASE, GARDEN, HOSTILE, MUSIC, NOTES
from tests.support.browser import PHONE, scrolls_sideways, serious_findings
from tests.support.processes import eventually

pytestmark = pytest.mark.sqlite

SPOTS = """async () => {
    const { Points } = await import("/static/map/points.js");
    const space = document.getElementById("map").dataset.space;
    const points = new Points(await (await fetch(`/map/points/?space=${space}`)).arrayBuffer());
    const plot = document.querySelector(".map-plot");
    const { left, top } = plot.getBoundingClientRect();
    const { xaxis, yaxis } = plot._fullLayout;
    const spot = (row) => [left + xaxis.l2p(points.x[row]), top + yaxis.l2p(points.y[row])];
    return Array.from(points.ids, (id, row) => [id, spot(row)]);
}"""
INK_AT = """([x, y]) => {
    const canvas = document.querySelector(".map-marks");
    const { left, top } = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
}"""
NO_WEBGL = """const original = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...more) {
    return kind.includes("webgl") ? null : original.call(this, kind, ...more);
};"""
ORANGE = [230, 159, 0, 255]


def settled(page, count=None):
    if count is not None:
        expect(page.locator("#map-count")).to_have_text(re.compile(rf"^{count} memor(y|ies)$"))
    page.wait_for_selector("#map[aria-busy=false]")
    return page


def spots(page):
    """Where each memory is on the screen, by id."""
    return dict(page.evaluate(SPOTS))


def drawn(page):
    """The number of points in colour, leaving out the shadow of those that a filter hides."""
    return page.evaluate(
        "document.querySelector('.map-plot').data.slice(1).reduce((n, t) => n + t.x.length, 0)"
    )


def address(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def listed(page):
    links = page.locator("#list-pane [data-memory]")
    return links.evaluate_all("links => links.map((link) => Number(link.dataset.memory))")


@pytest.fixture
def mapped_ids(fill):
    """Stores and lays out the texts, and gives each memory's id by its text."""

    def mapped_ids(texts, **fields):
        fill(texts, **fields)
        jobs.lay_out()
        return dict(Memory.objects.values_list("text", "id"))

    return mapped_ids


@pytest.fixture
def ids(fill, mapped_ids):
    fill(GARDEN, lane="garden", category="plants", at=datetime(2024, 4, 1, 10, tzinfo=UTC))
    return mapped_ids(DATABASE + MUSIC)


@pytest.fixture
def open_map(visit, site):
    def open_map(query="", count=30, **options):
        return settled(visit(site, f"/map/?space=s&{query}", **options), count)

    return open_map


def test_the_map_names_its_subjects_and_a_topic_zooms_to_its_memories(open_map, ids):
    page = open_map()
    assert drawn(page) == 30
    expect(page.locator(".map-labels .major.placed", has_text="orchestra").first).to_be_visible()
    assert serious_findings(page) == []
    page.locator("#topics button", has_text="orchestra").first.click()
    expect(page.locator("#list-pane h2")).to_contain_text("orchestra", ignore_case=True)
    assert set(listed(settled(page))) <= {ids[text] for text in MUSIC}
    expect(page.locator(".map-labels .caption.placed", has_text="orchestra").first).to_be_visible()


def test_pointing_shows_the_words_and_a_click_opens_the_panel_with_no_redraw(open_map, ids):
    page = open_map()
    page.evaluate(
        "() => { window.draws = 0; document.querySelector('.map-plot').on('plotly_afterplot', () => draws++) }"
    )
    places = spots(page)
    page.mouse.move(*places[ids[MUSIC[1]]])
    expect(page.locator(".map-tip")).to_contain_text(MUSIC[1])
    page.mouse.click(*places[ids[MUSIC[1]]])
    expect(page.locator("#memory-panel blockquote")).to_have_text(MUSIC[1])
    assert settled(page).evaluate("draws") == 0
    assert address(page)["memory"] == str(ids[MUSIC[1]])
    assert serious_findings(page) == []

    neighbour = page.locator("#memory-panel [data-memory]").first
    assert page.evaluate(INK_AT, places[int(neighbour.get_attribute("data-memory"))])[3] == 255
    neighbour.click()
    expect(page.locator("#memory-panel blockquote")).not_to_have_text(MUSIC[1])
    page.go_back()
    expect(page.locator("#memory-panel blockquote")).to_have_text(MUSIC[1])
    page.keyboard.press("Escape")
    expect(page.locator("#home-pane")).to_be_visible()


def test_dragging_the_wheel_and_keys_move_the_points_and_their_marks_together(open_map, ids):
    page = open_map(f"memory={ids[MUSIC[0]]}")

    def moved(action):
        before = spots(page)[ids[MUSIC[0]]]
        action(before)
        eventually(lambda: spots(page)[ids[MUSIC[0]]] != before)
        eventually(lambda: page.evaluate(INK_AT, spots(page)[ids[MUSIC[0]]])[3] == 255)

    def drag(spot):
        page.mouse.move(640, 450)
        page.mouse.down()
        page.mouse.move(640 + (640 - spot[0]) * 0.8, 450 + (450 - spot[1]) * 0.8, steps=4)
        page.mouse.up()

    moved(drag)
    moved(lambda _: page.mouse.wheel(0, -100))
    moved(lambda _: page.locator("#stage").press("ArrowLeft"))
    moved(lambda _: page.get_by_label("Show the whole map").click())
    assert address(page)["memory"] == str(ids[MUSIC[0]])


def test_search_lights_its_hits_and_the_lasso_lists_what_it_encloses(open_map, ids):
    page = open_map()
    page.get_by_label("Search memories").fill("orchestra")
    page.keyboard.press("Enter")
    expect(page.locator("#list-pane h2")).to_have_text("orchestra")
    places = spots(settled(page))
    assert all(page.evaluate(INK_AT, places[ids[text]])[3] for text in MUSIC)
    assert set(listed(page)[:10]) == {ids[text] for text in MUSIC}

    stage = page.locator("#stage").bounding_box()
    xs = sorted(x for x, _ in places.values())
    edge = max(pairwise(xs[5:-5]), key=lambda pair: pair[1] - pair[0])
    left, right = sum(edge) / 2, stage["x"] + stage["width"] - 3
    top, bottom = stage["y"] + 3, stage["y"] + stage["height"] - 3
    page.get_by_label("Lasso").click()
    page.mouse.move(left, top + 25)
    page.mouse.down()
    for corner in ((left, top), (right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*corner, steps=3)
    page.mouse.up()
    expect(page.locator("#list-pane .eyebrow")).to_have_text("Lasso")
    assert set(listed(settled(page))) == {memory for memory, (x, _) in places.items() if x > left}


def test_colours_and_filters_live_in_the_address(open_map, api, ids):
    api.recall("When does the greenhouse fan start?")
    page = open_map()
    for scheme, entry in [
        ("Kind", "note30"),
        ("Age", "from 1 Apr 2024"),
        ("Given", "never packed"),
        ("Lane", "garden10"),
    ]:
        page.get_by_role("radiogroup").get_by_text(scheme, exact=True).click()
        expect(page.locator("#legend")).to_contain_text(entry)
    page.locator("#filter-menu summary").click()
    assert serious_findings(page) == []
    page.get_by_label("Category").select_option("plants")
    expect(page.locator("#map-count")).to_have_text("10 of 30 memories")
    assert address(page) == {"space": "s", "colour": "lane", "category": "plants"}
    page.reload()
    assert drawn(settled(page)) == 10
    page.locator("#filter-menu summary").click()
    page.get_by_label("From").fill("2025-01-01")
    expect(page.get_by_text("No memory passes these filters")).to_be_visible()
    page.locator("#filter-menu summary").click()
    page.get_by_role("button", name="Clear filters").click()
    assert drawn(settled(page, 30)) == 30


def test_a_receipt_lights_what_was_packed_cut_and_below_the_floor(open_map, api, ids):
    query = "What grows in the greenhouse?"
    page = open_map()
    reply = api.recall(query, budget=250)
    page.locator("#home-pane").get_by_text(query).click()
    expect(page.locator("#list-pane h3")).to_have_text(
        ["Packed into the prompt", "Found, then cut", "Below the relevance floor"]
    )
    places = spots(settled(page))
    inks = {memory: page.evaluate(INK_AT, spot) for memory, spot in places.items()}
    assert all(
        inks[item["id"]][3] and inks[item["id"]] != ORANGE for item in reply["items"] if item["packed"]
    )
    assert any(inks[item["id"]] == ORANGE for item in reply["items"] if not item["packed"])
    assert inks[listed(page)[-1]] == [255, 255, 255, 255]
    assert address(page)["receipt"] == str(reply["receipt"])
    assert serious_findings(page) == []

    page.mouse.click(*places[ids[MUSIC[2]]])
    expect(page.locator("#memory-panel")).to_contain_text(f"Why turn {reply['receipt']} did not get it")
    expect(page.locator("#explanation")).to_contain_text("floor")


def test_a_memory_is_edited_pinned_retired_restored_and_erased_from_the_panel(open_map, api, mapped_ids):
    first = mapped_ids([GARDEN[0], DATABASE[0], MUSIC[0]])[GARDEN[0]]
    page = open_map(f"memory={first}", count=3)
    panel, wording = page.locator("#memory-panel"), "The tomatoes now get water twice a day."

    def press(button, notice):
        settled(page)
        panel.get_by_role("button", name=button, exact=True).click()
        expect(panel.get_by_role("status")).to_contain_text(notice)
        jobs.lay_out()

    panel.get_by_text("Edit", exact=True).click()
    panel.get_by_label("New wording").fill(wording)
    press("Save", "Saved")
    expect(panel).to_contain_text("earlier version")
    expect(page).not_to_have_url(re.compile(rf"memory={first}$"))
    memory = f"memories/{address(page)['memory']}"
    press("Pin", "Pinned")
    assert (api.get(memory)["text"], api.get(memory)["pinned"]) == (wording, True)
    press("Retire", "Retired")
    assert drawn(settled(page, 2)) == 2
    press("Restore", "Restored")
    assert drawn(settled(page, 3)) == 3
    panel.get_by_text("Erase", exact=True).click()
    panel.get_by_role("button", name="Erase for good").click()
    expect(panel).to_contain_text("This memory was erased")
    assert drawn(settled(page, 2)) == 2
    assert "twice a day" not in page.content()
    assert set(api.texts()) == {DATABASE[0], MUSIC[0]}


def test_on_a_real_server_an_open_map_goes_from_no_memory_to_one_and_three_by_itself(visit, server):
    def remember(*texts):
        for text in texts:
            server.post("remember", space="growing", lane="chat", text=text)

    said = [{"role": "user", "content": "ok"}]
    server.post("capture", space="growing", lane="chat", conversation="c", messages=said)
    page = settled(visit(server, "/map/?space=growing"), 0)
    expect(page.get_by_text("Nothing is remembered here yet")).to_be_visible()
    remember(GARDEN[0])
    assert drawn(settled(page, 1)) == 1
    expect(page.locator(".map-labels .caption.placed")).to_have_text(GARDEN[:1])
    remember(DATABASE[0], MUSIC[0])
    assert drawn(settled(page, 3)) == 3
    expect(page.locator(".map-labels .caption.placed")).to_have_count(3)


def test_hostile_text_stays_text_everywhere(open_map, api, mapped_ids):
    lane = "<b>lane</b>"
    stored = mapped_ids(HOSTILE, lane=lane, category="<i>kind</i>")
    receipt = api.recall(HOSTILE[1], lane=lane)["receipt"]
    page = open_map(f"colour=lane&receipt={receipt}", count=4)
    expect(page.locator("#list-pane h2")).to_have_text(HOSTILE[1])
    expect(page.locator("#legend")).to_contain_text(lane)
    expect(page.locator(".map-labels .caption")).to_have_text(HOSTILE)
    for text in HOSTILE:
        page.mouse.move(*spots(page)[stored[text]])
        expect(page.locator(".map-tip p").first).to_have_text(text)
        page.mouse.click(*spots(page)[stored[text]])
        expect(page.locator("#memory-panel blockquote")).to_have_text(text)
    assert page.evaluate("window.pwned") is None
    assert page.locator("main img, main a[href='/elsewhere']").count() == 0


def test_on_a_dark_phone_a_tap_opens_a_memory_and_a_pinch_zooms(open_map, ids):
    page = open_map(viewport=PHONE, color_scheme="dark", has_touch=True)
    page.touchscreen.tap(*spots(page)[ids[GARDEN[0]]])
    expect(page.locator("#memory-panel blockquote")).to_have_text(GARDEN[0])
    assert not scrolls_sideways(page)
    assert serious_findings(page) == []

    def width():
        return page.evaluate(
            "(([left, right]) => right - left)(document.querySelector('.map-plot').layout.xaxis.range)"
        )

    before, touch = width(), page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 20), ("touchMove", 50), ("touchMove", 80)):
        fingers = [{"x": 195 + side * apart, "y": 430} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    eventually(lambda: width() < before / 2)


def test_the_table_needs_only_a_keyboard_and_leads_to_a_memorys_page(open_map, ids):
    page = open_map("lane=garden", count=None)
    page.get_by_role("link", name="Table", exact=True).press("Enter")
    expect(page.locator("tbody tr")).to_have_count(10)
    assert serious_findings(page) == []
    page.get_by_label("Search memories").fill("slugs")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr").first).to_contain_text(GARDEN[7])
    assert address(page)["lane"] == "garden"
    page.locator("tbody a").first.press("Enter")
    expect(page.locator("#memory-panel blockquote")).to_have_text(GARDEN[7])


@pytest.mark.parametrize("webgl", [True, False])
def test_a_large_map_is_drawn_with_webgl_or_else_offers_the_table(open_map, ids, webgl):
    page = open_map()
    reply = page.request.get("/map/points/?space=s").body()
    page.route("**/map/points/*", lambda route: route.fulfill(body=repeated(reply, 300)))
    if not webgl:
        page.add_init_script(NO_WEBGL)
    page.reload()
    settled(page, f"{len(NOTES) * 300:,}")
    if webgl:
        assert drawn(page) == len(NOTES) * 300
        expect(page.locator(".map-plot .gl-canvas").first).to_be_attached()
        expect(page.locator(".map-plot .no-webgl")).to_have_count(0)
    else:
        expect(page.get_by_text("This browser has no WebGL")).to_be_visible()
        page.get_by_role("link", name="Open the table").click()
        expect(page.locator("tbody tr")).to_have_count(len(NOTES))


def repeated(payload, times):
    """The same points many times over, which is quicker than storing so many."""
    length = int.from_bytes(payload[:4], "little")
    header, offset, columns = json.loads(payload[4 : 4 + length]), 4 + length, []
    for name, dtype in header["columns"]:
        column = np.frombuffer(payload, dtype, header["count"], offset)
        offset += column.nbytes
        columns.append(np.tile(np.ones_like(column) if name == "id_step" else column, times).tobytes())
    text = json.dumps(header | {"count": header["count"] * times}).encode()
    text += b" " * (-len(text) % 4)
    return len(text).to_bytes(4, "little") + text + b"".join(columns)
