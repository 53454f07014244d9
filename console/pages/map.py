"""The map page, its table, and what its scripts fetch."""

import shlex
from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import dateformat, timezone
from django.utils.text import Truncator

from console.api.base import grant_of
from console.pages.handling import checked, link, page
from console.pages.map_form import MOST_IDS, MapForm
from console.pages.navigation import choose_space, current_space, named_space, visible_space
from memory.access import find_memory
from memory.browse.memories import readable
from memory.map import jobs, listing, payload, store, turns
from memory.map.listing import lanes_and_categories
from memory.map.search import BEST, find
from memory.models import Kind, Memory, Space
from memory.recall.receipts import find_receipt
from memory.receipts.uses import judged_counts, use_counts

TABLE_ROWS = 50
LISTED_HITS = 50
PEEK_CHARACTERS = 240


@page
def map_page(request: HttpRequest) -> HttpResponse:
    form = checked(MapForm, request.GET)
    space = _space_of_page(request, form)
    if space is None:
        return render(request, "map/no_space.html")
    jobs.ask_for(space)
    lanes, categories = lanes_and_categories(space)
    form.offer("lane", "Every lane", lanes)
    form.offer("category", "Every category", categories)
    command = shlex.join(["holdfast", "remember", "--space", space.name, "We deploy on Tuesdays."])
    context = {"space": space, "form": form, "first_command": command}
    if form.cleaned_data["view"] == "table":
        return render(request, "map/table.html", context | _table(request, space, form))
    return render(request, "map/page.html", context | {"turns": turns.recent(space)})


@page
def points(request: HttpRequest) -> HttpResponse:
    return HttpResponse(payload.pack(_space(request)), content_type="application/octet-stream")


@page
def stamp(request: HttpRequest) -> HttpResponse:
    space = _space(request)
    return JsonResponse({"stamp": store.stamp(space), "turn": turns.latest_id(space)})


@page
def recent(request: HttpRequest) -> HttpResponse:
    space = _space(request)
    return render(request, "map/recent.html", {"space": space, "turns": turns.recent(space)})


@page
def matches(request: HttpRequest) -> HttpResponse:
    ids = listing.matching(_space(request), checked(MapForm, request.GET).filters)
    return JsonResponse({"ids": ids}, json_dumps_params={"separators": (",", ":")})


@page
def uses(request: HttpRequest) -> HttpResponse:
    counts = judged_counts if request.GET.get("colour") == "unused" else use_counts
    return JsonResponse({"uses": counts(_space(request).id)})


@page
def texts(request: HttpRequest) -> HttpResponse:
    memories = listing.in_order(_space(request), checked(MapForm, request.GET).cleaned_data["ids"])
    return JsonResponse({"memories": [_peek(memory) for memory in memories]})


@page
def search(request: HttpRequest) -> HttpResponse:
    space, form = _space(request), checked(MapForm, request.GET)
    hits = find(space, form.cleaned_data["q"], form.filters)
    ids = hits.ids
    best = listing.in_order(space, hits.ranked[:BEST])
    context = {
        "query": form.cleaned_data["q"],
        "total": len(ids),
        "best": best,
        "others": listing.in_order(space, ids[len(best) : LISTED_HITS]),
        "notices": hits.notices,
        "marks": {"numbered": [memory.id for memory in best], "lit": ids},
    }
    return render(request, "map/search.html", context)


@page
def turn(request: HttpRequest) -> HttpResponse:
    space = _space(request)
    context = _turn(request, checked(MapForm, request.GET))
    elsewhere = list(context["receipt"].spaces) != [space.name]
    return render(request, "map/turn.html", context | {"space": space, "elsewhere": elsewhere})


@page
def selection(request: HttpRequest) -> HttpResponse:
    space, given = _space(request), checked(MapForm, request.GET).cleaned_data
    context = {
        "memories": listing.in_order(space, given["ids"]),
        "total": given["total"] or 0,
        "page": Paginator(range(given["total"] or 0), MOST_IDS).get_page(given["page"] or 1),
        "topic": listing.RegionNames(space).region(given["topic"]),
    }
    return render(request, "map/selection.html", context)


def _space(request: HttpRequest) -> Space:
    """Unlike a page, a request from an open map must not change which space the operator has chosen."""
    return named_space(request, request.GET.get("space", ""))


def _space_of_page(request: HttpRequest, form: MapForm) -> Space | None:
    given = form.cleaned_data
    if not request.GET.get("space"):
        if given["memory"]:
            choose_space(request, find_memory(grant_of(request), given["memory"]).space)
        elif given["receipt"] and (asked := visible_space(request, _turn(request, form)["receipt"].space)):
            choose_space(request, asked)
    return current_space(request)


def _turn(request: HttpRequest, form: MapForm) -> dict[str, Any]:
    number, trial = form.cleaned_data["receipt"] or 0, form.cleaned_data["trial"]
    receipt = find_receipt(grant_of(request), number, trial=trial)
    address = link("trial" if trial else "receipt", number)
    return {"turn": turns.MappedTurn.of(receipt), "receipt": receipt, "receipt_link": address}


def listed_ids(request: HttpRequest, space: Space) -> list[int]:
    """All that the address selects, by its search, turn, lasso, topic and filters."""
    return _selected(request, space, checked(MapForm, request.GET), listing.RegionNames(space))[0]


def _table(request: HttpRequest, space: Space, form: MapForm) -> dict[str, Any]:
    given, region_names = form.cleaned_data, listing.RegionNames(space)
    ids, context = _selected(request, space, form, region_names)
    candidates = {each.memory.id: each for each in context["turn"].candidates} if given["receipt"] else {}
    shown = Paginator(listing.sorted_by(space, ids, given["sort"]), TABLE_ROWS).get_page(given["page"] or 1)
    rows = [(row, candidates.get(row.memory.id)) for row in region_names.rows(list(shown))]
    return context | {"table": True, "topics": region_names.topics(), "page": shown, "rows": rows}


def _selected(
    request: HttpRequest, space: Space, form: MapForm, region_names: listing.RegionNames
) -> tuple[list[int], dict[str, Any]]:
    """The ids, and what a page says about how they were found."""
    given = form.cleaned_data
    context: dict[str, Any] = {}
    if given["q"]:
        hits = find(space, given["q"], form.filters)
        ids, context["notices"] = hits.ids, hits.notices
    else:
        # A turn's candidates may have left recall since, and are listed all the same.
        state = form.filters.state or ("all" if given["receipt"] else "")
        ids = listing.matching(space, replace(form.filters, state=state))
    if given["receipt"]:
        context |= _turn(request, form)
        passing = set(ids)
        ids = [each.memory.id for each in context["turn"].candidates if each.memory.id in passing]
    if given["lasso"]:
        ids = region_names.enclosed(given["lasso"], ids)
    if given["topic"] is not None:
        ids = region_names.within(given["topic"], ids)
    return ids, context


def _peek(memory: Memory) -> dict[str, object]:
    who = (memory.speaker or memory.role) if memory.kind == Kind.QUOTE else memory.kind.capitalize()
    day = dateformat.format(timezone.localtime(memory.at), "j M Y")
    return {
        "id": memory.id,
        "text": Truncator(readable(memory.text)).chars(PEEK_CHARACTERS),
        "about": f"{who} · {day}",
    }
