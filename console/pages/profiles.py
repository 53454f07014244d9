"""Operators' own profiles: the list, and a draft that is replayed before it is saved."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages.handling import action, link, page, parsed
from console.pages.navigation import current_space
from memory.access import require_configure
from memory.audit import audited
from memory.errors import Invalid
from memory.models import Act, DefinedProfile, Kind
from memory.predicates.limits import LARGEST_BUDGET
from memory.predicates.scope import typed_prefix
from memory.recall import defined_profiles
from memory.recall.profiles import LIVE, PROFILES
from memory.watch.replay import replay

NUMBERS = ("budget", *defined_profiles.LARGEST)


class NameForm(forms.Form):
    prefix = forms.CharField(required=False)  # type: ignore[assignment]  # Forms take their fields off the class.
    name = forms.CharField()


class ProfileForm(NameForm):
    base = forms.ChoiceField(choices=[(name, name) for name in PROFILES])
    budget = forms.IntegerField(required=False)
    least_need = forms.FloatField(required=False)
    price = forms.FloatField(required=False)
    pinned_share = forms.FloatField(required=False)
    dossier_share = forms.FloatField(required=False)
    kinds = forms.MultipleChoiceField(required=False, choices=Kind)
    is_default = forms.BooleanField(required=False)


@page
def profile_list(request: HttpRequest) -> HttpResponse:
    """The draft is in the address, so that a replay can be reloaded and passed on."""
    grant, space = grant_of(request), current_space(request)
    start = {"prefix": space.name if space else "", "base": LIVE.name}
    context: dict[str, Any] = {
        "built_in": PROFILES.values(),
        "defined": [(row, _address(row)) for row in defined_profiles.touching(grant.prefix)],
        "given": start | request.GET.dict() | {"kinds": request.GET.getlist("kinds")},
        "kinds": Kind.values,
        "fields": list(ProfileForm.base_fields),
        "largest_budget": LARGEST_BUDGET,
    }
    if "name" in request.GET:
        require_configure(grant)
        try:
            draft = _draft(request.GET)
            context |= {"draft": draft, "replay": replay(draft)}
        except Invalid as error:
            return render(
                request, "profiles/profiles.html", context | {"problem": error}, status=error.status
            )
    return render(request, "profiles/profiles.html", context)


@action
def save(request: HttpRequest) -> HttpResponse:
    draft = _draft(request.POST)
    numbers = ", ".join(f"{name}: {getattr(draft, name)}" for name in (*NUMBERS, "kinds", "is_default"))
    with audited(grant_of(request), Act.SETTING, draft.prefix, f"saved the profile {draft.name} ({numbers})"):
        defined_profiles.save(draft)
    default = " Recalls that name no profile get it from now on." * draft.is_default
    messages.success(request, f"The profile “{draft.name}” is saved.{default}")
    return redirect(link("profiles"))


@action
def remove(request: HttpRequest) -> HttpResponse:
    given = parsed(NameForm, request.POST)
    prefix, name = typed_prefix(given["prefix"]), given["name"]
    with audited(grant_of(request), Act.SETTING, prefix, f"removed the profile {name[:64]}"):
        defined_profiles.remove(prefix, name)
    messages.success(request, f"The profile “{name}” is removed.")
    return redirect(link("profiles"))


def _draft(data: QueryDict) -> DefinedProfile:
    """A number that is left empty is the base's."""
    given = parsed(ProfileForm, data)
    inherited = {name: getattr(PROFILES[given["base"]], name) for name in NUMBERS if given[name] is None}
    draft = DefinedProfile(**given | inherited | {"prefix": typed_prefix(given["prefix"])})
    defined_profiles.check(draft)
    return draft


def _address(row: DefinedProfile) -> str:
    fields = {name: getattr(row, name) for name in ("name", "base", *NUMBERS)}
    address = link("profiles", **fields, prefix=row.prefix, is_default="on" * row.is_default)
    return address + "&prefix=" * (not row.prefix) + "".join(f"&kinds={kind}" for kind in row.kinds)
