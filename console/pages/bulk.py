"""Changing all that a list, a search or a lasso holds: the count first, then the change, then its undo."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from console.api.base import grant_of
from console.pages import map as memory_map
from console.pages import memories, standing
from console.pages.handling import action, link, page, page_of, parsed
from console.pages.map_panel import BY
from console.pages.navigation import current_space
from memory.access import find_entity, find_space
from memory.browse.memories import categories
from memory.errors import Invalid, NotFound
from memory.forgetting import confirming
from memory.graph import queries
from memory.map.listing import in_order
from memory.models import Space
from memory.predicates.limits import LABEL_LENGTH, LARGEST_ID
from memory.predicates.tidying import UNDO_DAYS
from memory.tidy import bulk
from memory.tidy.bulk import BulkAction
from memory.wording import counted

ACTIONS = {each.value: each.capitalize() for each in BulkAction}
# What this page adds to the address of the list that it came from.
OWN_PARAMETERS = ("of", "do", "to", "only", "entity", "page")


def _of_entity(request: HttpRequest, space: Space) -> list[int]:
    entity = find_entity(grant_of(request), parsed(SelectionForm, request.GET)["entity"] or 0)
    return list(queries.memories_of(entity.id).values_list("id", flat=True))


LISTS: dict[str, Callable[[HttpRequest, Space], list[int]]] = {
    "memories": memories.listed_ids,
    "standing": standing.listed_ids,
    "map": memory_map.listed_ids,
    "entity": _of_entity,
}


class IdsField(forms.CharField):
    """Separated by commas: a request may have only so many fields."""

    def clean(self, value: str | None) -> list[int]:
        one = forms.IntegerField(min_value=1, max_value=LARGEST_ID)
        return [one.clean(piece) for piece in super().clean(value).split(",") if piece]


class SelectionForm(forms.Form):
    of = forms.ChoiceField(required=False, choices={name: name for name in LISTS})
    do = forms.ChoiceField(required=False, choices=ACTIONS)
    to = forms.CharField(required=False, max_length=LABEL_LENGTH)
    page = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    entity = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)


class ChangeForm(forms.Form):
    space = forms.CharField()
    do = forms.ChoiceField(choices=ACTIONS)
    to = forms.CharField(required=False, max_length=LABEL_LENGTH)
    ids = IdsField()


@page
def count(request: HttpRequest) -> HttpResponse:
    space, given = current_space(request), parsed(SelectionForm, request.GET)
    if space is None:
        raise NotFound("There is no space yet.")
    wanted, selected = BulkAction(given["do"] or "retire"), _selected(request, space, given["of"])
    affected = bulk.affected(space, selected, wanted, given["to"])
    ids = affected[: wanted.limit]
    needs_category = wanted is BulkAction.RECATEGORISE and "to" not in request.GET
    listed = page_of(selected if needs_category else ids, given["page"])
    context = {
        "space": space,
        "given": given,
        "do": wanted,
        "actions": [pair for pair in ACTIONS.items() if pair[0] != "erase" or grant_of(request).may_erase],
        "needs_category": needs_category,
        "categories": categories(space) if wanted is BulkAction.RECATEGORISE else [],
        "carried": [
            (key, value) for key, each in request.GET.lists() for value in each if key not in ("to", "page")
        ],
        "selected": len(selected),
        "ids": ids,
        "unchanged": len(selected) - len(affected),
        "more": len(affected) - len(ids),
        "page": listed,
        "memories": in_order(space, listed.rows),
        "back": _list_address(request, space),
        "days": UNDO_DAYS,
    }
    if wanted is BulkAction.ERASE and ids:
        context["also"] = confirming.consequences(space, confirming.named_memories(space, ids))
    return render(request, "tidy/count.html", context)


@action
def carry_out(request: HttpRequest) -> HttpResponse:
    """Only the ids that were counted, whatever the list has gained since."""
    given = parsed(ChangeForm, request.POST)
    space, wanted = find_space(grant_of(request), given["space"]), BulkAction(given["do"])
    address = _list_address(request, space)
    changed, change = bulk.carry_out(grant_of(request), space, given["ids"], wanted, BY, given["to"])
    if change:
        return redirect(f"{link('bulk-change', change.id)}?{request.GET.urlencode()}")
    messages.success(request, f"Erased {counted(changed, 'memory')}.")
    return redirect(link("entities", space=space.name) if "entity" in request.GET else address)


@page
def change(request: HttpRequest, change_id: int) -> HttpResponse:
    found = bulk.find_change(grant_of(request), change_id)
    listed = page_of([step[0] for step in found.steps], parsed(SelectionForm, request.GET)["page"])
    context = {
        "change": found,
        "done": BulkAction(found.action).done,
        "page": listed,
        "memories": in_order(found.space, listed.rows),
        "back": _list_address(request, found.space),
        "days": UNDO_DAYS,
    }
    return render(request, "tidy/change.html", context)


@action
def undo(request: HttpRequest, change_id: int) -> HttpResponse:
    found = bulk.find_change(grant_of(request), change_id)
    address = _list_address(request, found.space) if request.GET else link("tidy", space=found.space.name)
    undone = bulk.undo(grant_of(request), found, BY)
    left = f" Left as they are, since something changed afterwards: {undone.left:,}." if undone.left else ""
    messages.success(request, f"Undone for {counted(undone.reverted, 'memory')}.{left}")
    return redirect(address)


def _selected(request: HttpRequest, space: Space, source: str) -> list[int]:
    try:
        ticked = IdsField(required=False).clean(",".join(request.GET.getlist("only")))
    except forms.ValidationError:
        raise Invalid("ticked", "must be the ids of memories") from None
    return ticked or LISTS[source or "memories"](request, space)


def _list_address(request: HttpRequest, space: Space) -> str:
    given, query = parsed(SelectionForm, request.GET), request.GET.copy()
    if given["of"] == "entity":
        return link("entity", given["entity"] or 0)
    for name in OWN_PARAMETERS:
        query.pop(name, None)
    query["space"] = space.name
    return f"{reverse(given['of'] or 'memories')}?{query.urlencode()}"
