"""One query, tried under every profile."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from console.api.base import grant_of
from console.pages.handling import UpperBoundField, page, parsed
from console.pages.navigation import current_space
from memory.access import Grant
from memory.browse import memories, turns
from memory.models import Kind, Space
from memory.predicates.admission import own_words
from memory.predicates.validation import checked_time
from memory.recall import defined_profiles, profiles, receipts
from memory.recall.explain import asked_as_of
from memory.recall.receipts import ReceiptView
from memory.recall.request import Filter, RecallRequest
from memory.recall.turn import recall

LANE = "playground"


class TrialForm(forms.Form):
    query = forms.CharField(required=False)
    budget = forms.IntegerField(required=False)
    kind = forms.ChoiceField(required=False, choices=Kind)
    category = forms.CharField(required=False)
    as_of = UpperBoundField(required=False)
    # A turn to start from. Its filter and further spaces stay while the other fields are changed.
    receipt = forms.IntegerField(required=False)
    trial = forms.BooleanField(required=False)


@page
def playground(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    given = parsed(TrialForm, request.GET)
    turn = _turn_to_start_from(request, given)
    context: dict[str, Any] = {"space": space, "given": given, "kinds": Kind.values, "turn": turn}
    if space:
        names = [profile.name for profile in defined_profiles.all_for(space.name)]
        context["first_profile"] = (
            turn.profile if turn and turn.profile in names else defined_profiles.for_space(space.name).name
        )
        context["categories"] = memories.categories(space)
        context["trials"] = (
            _under_each_profile(grant_of(request), space, given, turn) if given["query"] else []
        )
        context["examples"] = turns.recent_queries(space)
    return render(request, "receipts/playground.html", context)


def _turn_to_start_from(request: HttpRequest, given: dict[str, Any]) -> ReceiptView | None:
    if given["receipt"] is None:
        return None
    turn = receipts.find_receipt(grant_of(request), given["receipt"], trial=given["trial"])
    if "query" not in request.GET:
        budgets = {profile.name: profile.budget for profile in defined_profiles.all_for(turn.space)}
        usual, budget = budgets.get(turn.profile, profiles.LIVE.budget), turn.numbers.get("budget")
        given |= {
            "query": turn.query,
            "budget": None if budget == usual else budget,
            "as_of": asked_as_of(turn),
        }
    return turn


def _under_each_profile(
    grant: Grant, space: Space, given: dict[str, Any], turn: ReceiptView | None
) -> list[ReceiptView]:
    chosen: dict[str, Any] = {field: (given[field],) for field in ("kind", "category") if given[field]}
    wanted, also = (
        replace(turn.request.filter if turn else Filter(), **chosen),
        turn.request.also if turn else (),
    )
    as_of = checked_time(given["as_of"], "as_of") if given["as_of"] else None
    trials = []
    for profile in defined_profiles.all_for(space.name):
        query = own_words(given["query"])[0] if profile.needs_query else ""
        ask = RecallRequest(space.name, query, also, filter=wanted, as_of=as_of)
        recalled = recall(profile.with_budget(given["budget"]), ask, lane=LANE, trial=True)
        trials.append(receipts.find_receipt(grant, recalled.receipt_id, trial=True))
    return trials
