"""A space's standing memories on one page, to correct."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from console.api.base import grant_of
from console.pages import map_panel
from console.pages.handling import ListForm, action, back, page, page_of, parsed
from console.pages.navigation import current_space
from memory.access import find_memory
from memory.browse import standing
from memory.models import Space
from memory.recall.profiles import LIVE

TITLES = {"followed": "Given to follow", "lasting": "Only ranked as lasting", "dismissed": "Dismissed"}


class StandingForm(ListForm):
    show = forms.ChoiceField(required=False, choices=TITLES)


class CorrectionForm(forms.Form):
    action = forms.ChoiceField(
        choices={name: name for name in ("pin", "unpin", "confirm", "dismiss", "retire")}
    )


@page
def standing_list(request: HttpRequest) -> HttpResponse:
    space, given = current_space(request), parsed(StandingForm, request.GET)
    show = given["show"] or "followed"
    context: dict[str, object] = {"space": space, "given": given, "show": show}
    if space:
        pins, always_given = (
            standing.matching(space, "followed").filter(pinned=True),
            standing.pins_always_given(space),
        )
        context |= {
            "groups": [
                (name, title, standing.matching(space, name).count()) for name, title in TITLES.items()
            ],
            "page": page_of(standing.matching(space, show, given["q"]), given["page"]),
            "pins": pins.count(),
            "always_given": always_given,
            "share": int(LIVE.budget * LIVE.pinned_share),
        }
    return render(request, "memories/standing.html", context)


def listed_ids(request: HttpRequest, space: Space) -> list[int]:
    """On all pages of the list."""
    given = parsed(StandingForm, request.GET)
    return list(
        standing.matching(space, given["show"] or "followed", given["q"]).values_list("id", flat=True)
    )


@action
def correct(request: HttpRequest, memory_id: int) -> HttpResponse:
    name = parsed(CorrectionForm, request.POST)["action"]
    map_panel.carry_out(request, name, find_memory(grant_of(request), memory_id))
    messages.success(request, map_panel.DONE[name])
    return back(request)
