"""Receipts: the list, one turn in full, and running it again."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages.handling import ListForm, action, link, page, page_of, parsed
from console.pages.lanes import WINDOWS
from console.pages.navigation import choose_space, visible_space
from memory.access import Grant, conversations_for, find_memory
from memory.browse import memories, spaces, turns
from memory.recall.explain import run_again, why_not
from memory.recall.helped import help_of
from memory.recall.receipts import ReceiptView, find_receipt
from memory.receipts import feedback
from memory.receipts.outcomes import Outcome

MOST_MATCHES = 6
MEMORY_VERDICTS = ("helped", "irrelevant", "wrong")


class ReceiptsForm(ListForm):
    lane = forms.CharField(required=False, strip=False)
    space = forms.CharField(required=False)
    conversation = forms.CharField(required=False, strip=False)
    outcome = forms.CharField(required=False)
    days = forms.IntegerField(required=False, min_value=1, max_value=36_500)
    day = forms.DateField(required=False)
    trials = forms.BooleanField(required=False)


class WhyForm(forms.Form):
    why = forms.IntegerField(required=False)
    find = forms.CharField(required=False, max_length=200)


class FeedbackForm(forms.Form):
    verdict = forms.CharField()
    memory = forms.IntegerField(required=False)


@page
def receipt_list(request: HttpRequest) -> HttpResponse:
    grant, given = grant_of(request), parsed(ReceiptsForm, request.GET)
    number = given.pop("page")
    context = {
        "given": given,
        "filtered": any(given.values()),
        "page": page_of(turns.matching(grant, turns.TurnFilter(**given)), number),
        "lanes": sorted({*turns.lane_names(grant), given["lane"]} - {""}),
        "outcomes": list(Outcome),
        "windows": WINDOWS,
    }
    return render(request, "receipts/list.html", context)


@page
def receipt(request: HttpRequest, receipt_id: int, trial: bool = False) -> HttpResponse:
    grant = grant_of(request)
    view = find_receipt(grant, receipt_id, trial=trial)
    space = visible_space(request, view.space)
    if space:
        choose_space(request, space)
    context = {
        "receipt": view,
        "space": space,
        "similar_spaces": [] if space else spaces.named_like(grant, view.space),
        "conversation": space and conversations_for(space).filter(name=view.conversation).first(),
        "help": help_of(view),
        "memory_verdicts": MEMORY_VERDICTS,
        "receipt_days": settings.HOLDFAST.receipt_days,
        **_why_not(grant, view, parsed(WhyForm, request.GET)),
    }
    return render(request, "receipts/receipt.html", context)


@action
def again(request: HttpRequest, receipt_id: int, trial: bool = False) -> HttpResponse:
    grant = grant_of(request)
    then = find_receipt(grant, receipt_id, trial=trial)
    comparison = run_again(then)
    context = {
        "then": then,
        "now": find_receipt(grant, comparison.receipt_id, trial=True),
        "gained": memories.in_order(grant, comparison.gained),
        "lost": memories.in_order(grant, comparison.lost),
        "kept": comparison.kept,
    }
    return render(request, "receipts/again.html", context)


@action
def give_feedback(request: HttpRequest, receipt_id: int) -> HttpResponse:
    grant = grant_of(request)
    view, given = find_receipt(grant, receipt_id), parsed(FeedbackForm, request.POST)
    memory = None if given["memory"] is None else find_memory(grant, given["memory"])
    said = feedback.give(view.id, given["verdict"], memory)
    review = " The memory is up for review." * (said.verdict == "wrong" and bool(said.memory_id))
    messages.success(request, f"Marked {said.verdict}.{review}")
    return redirect(f"{link('receipt', view.id)}#helped")


def _why_not(grant: Grant, view: ReceiptView, given: dict[str, Any]) -> dict[str, Any]:
    if given["why"] is not None:
        asked_about = [find_memory(grant, given["why"])]
    else:
        asked_about = memories.look_up(grant, given["find"], first_in=view.space, limit=MOST_MATCHES)
    if len(asked_about) != 1:
        return {"find": given["find"], "matches": asked_about}
    memory = asked_about[0]
    return {"find": given["find"], "asked_about": memory, "explanation": why_not(view, memory.id)}
