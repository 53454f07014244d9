"""A space's memories and entities: the lists, and the page of one."""

from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from console.api.base import grant_of
from console.pages.handling import ListForm, page, page_of, parsed
from console.pages.navigation import choose_space, current_space
from memory.access import find_entity, find_memory
from memory.browse import memories
from memory.errors import NotFound
from memory.graph import entities, queries
from memory.map.listing import in_order
from memory.models import Kind, Memory, Space
from memory.receipts import uses


class MemoriesForm(ListForm):
    kind = forms.ChoiceField(required=False, choices=Kind)
    category = forms.CharField(required=False)
    show = forms.ChoiceField(required=False, choices={name: name for name in memories.SHOWN})


@page
def memory_list(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    given = parsed(MemoriesForm, request.GET)
    context: dict[str, object] = {
        "space": space,
        "given": given,
        "kinds": Kind.values,
        "shown": memories.SHOWN,
    }
    if space:
        listed = page_of(_matching(space, given), given["page"])
        used = uses.use_counts(space.id, [memory.id for memory in listed.rows])
        context |= {
            "page": listed,
            "rows": [(memory, used.get(memory.id, 0)) for memory in listed.rows],
            "categories": memories.categories(space),
        }
    return render(request, "memories/list.html", context)


def listed_ids(request: HttpRequest, space: Space) -> list[int]:
    """On all pages of the list."""
    return list(_matching(space, parsed(MemoriesForm, request.GET)).values_list("id", flat=True))


def _matching(space: Space, given: dict[str, Any]) -> QuerySet[Memory]:
    return memories.matching(space, given["q"], given["kind"], given["category"], given["show"] or "current")


@page
def memory(request: HttpRequest, memory_id: int) -> HttpResponse:
    found = find_memory(grant_of(request), memory_id)
    choose_space(request, found.space)
    return render(request, "memories/memory.html", {"memory": found})


@page
def entity_list(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    given = parsed(ListForm, request.GET)
    context: dict[str, object] = {"space": space, "given": given, "model": settings.HOLDFAST.model}
    if space:
        listed = page_of(entities.matching(space, given["q"]), given["page"])
        context |= {"page": listed, "most": max((row.memories for row in listed.rows), default=0)}
    return render(request, "memories/entities.html", context)


@page
def entity(request: HttpRequest, entity_id: int) -> HttpResponse:
    space = find_entity(grant_of(request), entity_id).space
    found = entities.entity_page(space, entity_id)
    if found is None:
        raise NotFound(f"There is no entity {entity_id}.")
    choose_space(request, space)
    listed = page_of(
        queries.memories_of(entity_id).values_list("id", flat=True), parsed(ListForm, request.GET)["page"]
    )
    context = {"space": space, "found": found, "page": listed, "memories": in_order(space, listed.rows)}
    return render(request, "memories/entity.html", context)
