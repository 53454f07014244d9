"""The one page of what deserves a look in a space, and settling each thing on it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from console.api.base import grant_of
from console.pages.handling import action, back, page, parsed
from console.pages.map_panel import BY
from console.pages.navigation import current_space
from memory.access import find_memory
from memory.audit import audited
from memory.errors import Conflict, Invalid
from memory.forgetting import requests
from memory.map.listing import in_order
from memory.models import Act, Memory
from memory.predicates.limits import LARGEST_ID
from memory.predicates.tidying import STATEMENTS_COMPARED, UNDO_DAYS
from memory.receipts import review
from memory.tidy import bulk, pairs
from memory.tidy.bulk import BulkAction

# Of each kind. The next move up as these are settled.
SHOWN = 10


class SettleForm(forms.Form):
    memory = forms.IntegerField(min_value=1, max_value=LARGEST_ID)
    other = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    choice = forms.ChoiceField(choices={name: name for name in ("keep", "retire", "retire-other")})


@page
def tidy_page(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    if space is None:
        return render(request, "tidy/tidy.html")
    found, waiting = pairs.pairs_of(space), requests.waiting(space)
    given = dict(review.never_used(space.id))
    wrong = bulk.affected(space, review.marked_wrong(space.id), BulkAction.RETIRE)
    unused = bulk.affected(space, [key for key in given if key not in wrong], BulkAction.RETIRE)
    counts = {
        "requests": waiting.count(),
        "wrong": len(wrong),
        "contradictions": len(found.contradictions),
        "twins": len(found.twins),
        "unused": len(unused),
    }
    marks = review.latest_wrong(space.id, wrong[:SHOWN])
    changes = bulk.undoable(space).exclude(steps=[])[:SHOWN]
    context = {
        "space": space,
        "counts": counts,
        "total": sum(counts.values()),
        "shown": SHOWN,
        "requests": [requests.describe(each) for each in waiting[:SHOWN]],
        "wrong": [(memory, marks.get(memory.id)) for memory in in_order(space, wrong[:SHOWN])],
        "contradictions": found.contradictions[:SHOWN],
        "twins": found.twins[:SHOWN],
        "unused": [(memory, given[memory.id]) for memory in in_order(space, unused[:SHOWN])],
        "compared": found.partial and STATEMENTS_COMPARED,
        "changes": [(change, BulkAction(change.action).done) for change in changes],
        "days": UNDO_DAYS,
    }
    return render(request, "tidy/tidy.html", context)


@action
def settle(request: HttpRequest) -> HttpResponse:
    grant, given = grant_of(request), parsed(SettleForm, request.POST)
    memory = find_memory(grant, given["memory"])
    other = find_memory(grant, given["other"]) if given["other"] else None
    if (other or given["choice"] == "retire-other") and not _is_pair(memory, other):
        raise Invalid("other", "must be another memory of the same space")
    if given["choice"] == "keep":
        kept = f"memories {memory.id} and {other.id}" if other else f"memory {memory.id}"
        with audited(grant, Act.EDIT, memory.space.name, f"{kept} kept on review"):
            if other:
                pairs.keep_both(memory, other)
            else:
                review.settle(memory.space_id, memory.id)
        messages.success(request, f"Kept {kept}.")
        return back(request)
    if other and not (memory.is_in_force() and other.is_in_force()):
        raise Conflict("One of the two has left recall since this page was shown.")
    going = other if other and given["choice"] == "retire-other" else memory
    # Its marks stay, so that an undo puts it back on the page too.
    bulk.carry_out(grant, going.space, [going.id], BulkAction.RETIRE, BY)
    messages.success(request, f"Retired memory {going.id}.")
    return back(request)


def _is_pair(memory: Memory, other: Memory | None) -> bool:
    return other is not None and other != memory and other.space_id == memory.space_id
