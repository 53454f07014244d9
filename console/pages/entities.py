from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from console.pages.handling import page, parsed
from console.pages.navigation import choose_space, current_space
from console.pages.paging import SIZE, ListForm, offset_of, page_from
from memory.browse import memories, spaces
from memory.errors import NotFound
from memory.graph.entities import entity_page, list_entities


@page
def entity_list(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    given = parsed(ListForm, request.GET)
    context: dict[str, object] = {"space": space, "given": given, "model": settings.HOLDFAST.model}
    if space:
        rows = list_entities(space, given["q"], limit=SIZE + 1, offset=offset_of(given["page"]))
        context |= {
            "page": page_from(rows, given["page"]),
            "most": max((row.memories for row in rows), default=0),
        }
    return render(request, "memories/entities.html", context)


@page
def entity(request: HttpRequest, entity_id: int) -> HttpResponse:
    space = spaces.of_entity(entity_id)
    found = entity_page(space, entity_id) if space else None
    if space is None or found is None:
        raise NotFound(f"There is no entity {entity_id}.")
    choose_space(request, space)
    number = parsed(ListForm, request.GET)["page"]
    ids = list(found.memory_ids)[offset_of(number) :][: SIZE + 1]
    context = {"space": space, "found": found, "page": page_from(memories.in_order(ids), number)}
    return render(request, "memories/entity.html", context)


urlpatterns = [
    path("entities/", entity_list, name="entities"),
    path("entities/<int:entity_id>/", entity, name="entity"),
]
