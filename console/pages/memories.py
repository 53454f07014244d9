from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from console.pages.handling import page, parsed
from console.pages.navigation import choose_space, current_space
from console.pages.paging import ListForm, page_of
from memory.access import OPERATOR, find_memory
from memory.browse import memories
from memory.models.memories import Kind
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
        found = memories.matching(
            space, given["q"], given["kind"], given["category"], given["show"] or "current"
        )
        listed = page_of(found, given["page"])
        used = uses.use_counts(space.id, [memory.id for memory in listed.rows])
        context |= {
            "page": listed,
            "rows": [(memory, used.get(memory.id, 0)) for memory in listed.rows],
            "categories": memories.categories(space),
        }
    return render(request, "memories/list.html", context)


@page
def memory(request: HttpRequest, memory_id: int) -> HttpResponse:
    found = find_memory(OPERATOR, memory_id)
    choose_space(request, found.space)
    return render(request, "memories/memory.html", {"memory": found})


urlpatterns = [
    path("memories/", memory_list, name="memories"),
    path("memories/<int:memory_id>/", memory, name="memory"),
]
