"""Spaces: the list, the picker's choices, settings, renaming, merging and erasure."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages.handling import ListForm, action, back, page, page_of, parsed
from console.pages.navigation import EVERYWHERE, IN_SPACE, choose_space
from memory.access import find_space
from memory.audit import audited, audited_settings
from memory.browse import spaces
from memory.errors import Invalid
from memory.intake import erasure, inbox
from memory.models import Act
from memory.predicates.limits import parse_size
from memory.predicates.scope import covers, typed_prefix
from memory.spaces import configure, former_names, settings_of
from memory.tidy import moving

MOST_CHOICES = 30


class ChoicesForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    page = forms.ChoiceField(choices=EVERYWHERE | IN_SPACE)


class MoveForm(forms.Form):
    to = forms.CharField()
    merge = forms.BooleanField(required=False)


class SettingsForm(forms.Form):
    """An empty field stays as it is. In a form that showed the present values (`whole`), it means: inherit."""

    whole = forms.BooleanField(required=False)
    prefix = forms.CharField(required=False)  # type: ignore[assignment]  # A field, not the form's prefix.
    quotes = forms.NullBooleanField()
    daily_ceiling = forms.CharField(required=False)
    message_days = forms.IntegerField(required=False)

    def clean_daily_ceiling(self) -> int | None:
        text = self.cleaned_data["daily_ceiling"]
        try:
            return parse_size(text) if text else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


@page
def space_list(request: HttpRequest) -> HttpResponse:
    given = parsed(ListForm, request.GET)
    listed = page_of(spaces.matching(grant_of(request), given["q"]), given["page"])
    context = {
        "given": given,
        "page": listed,
        "sizes": spaces.sizes(listed.rows),
        "rules": spaces.setting_rows(grant_of(request)),
    }
    return render(request, "manage/spaces.html", context)


@page
def space(request: HttpRequest, space_id: int) -> HttpResponse:
    found = find_space(grant_of(request), space_id)
    choose_space(request, found)
    context: dict[str, Any] = {
        "space": found,
        "size": spaces.sizes([found])[0],
        "own": spaces.setting_rows(grant_of(request)).filter(prefix=found.name).first(),
        "inherited": settings_of(found.name.rpartition("/")[0]),
        "former_names": [name for name in former_names(found) if covers(grant_of(request).prefix, name)],
    }
    if "to" in request.GET:
        planned = moving.plan(grant_of(request), found, parsed(MoveForm, request.GET)["to"])
        context |= {"move": planned, "consequences": moving.consequences(planned)}
        return render(request, "tidy/move.html", context)
    return render(request, "manage/space.html", context)


@page
def choices(request: HttpRequest) -> HttpResponse:
    given = parsed(ChoicesForm, request.GET)
    names = spaces.matching(grant_of(request), given["q"]).values_list("name", flat=True)[:MOST_CHOICES]
    return render(request, "parts/space_choices.html", {"names": names, "page": given["page"]})


@action
def save_settings(request: HttpRequest) -> HttpResponse:
    given = parsed(SettingsForm, request.POST)
    prefix = typed_prefix(given.pop("prefix"))
    if not given.pop("whole"):
        given = {field: value for field, value in given.items() if value is not None}
    if not given:
        raise Invalid("settings", "fill in at least one")
    with audited_settings(grant_of(request), prefix, given):
        configure(prefix, **given)
    inbox.reconsider()
    messages.success(request, "The settings are saved.")
    return back(request)


@action
def erase_space(request: HttpRequest, space_id: int) -> HttpResponse:
    found = find_space(grant_of(request), space_id)
    if request.POST.get("name") != found.name:
        raise Invalid("name", "type the space's name exactly to erase it")
    with audited(grant_of(request), Act.ERASE, found.name, "the space"):
        erasure.erase_space(found)
    messages.success(request, f"Space “{found.name}” is erased.")
    return redirect("spaces")


@action
def move(request: HttpRequest, space_id: int) -> HttpResponse:
    found, given = find_space(grant_of(request), space_id), parsed(MoveForm, request.POST)
    moved = moving.carry_out(grant_of(request), found, given["to"], merge=given["merge"])
    inbox.reconsider(moved)
    done = "merged into" if given["merge"] else "renamed to"
    messages.success(request, f"“{found.name}” is {done} “{moved.name}”. The old name goes on working.")
    return redirect("space", moved.id)


@action
def release_name(request: HttpRequest, space_id: int) -> HttpResponse:
    found, name = find_space(grant_of(request), space_id), request.POST.get("name", "")
    moving.release(grant_of(request), found, name)
    messages.success(request, f"“{name}” no longer leads here.")
    return redirect("space", found.id)
