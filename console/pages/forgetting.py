"""Forgetting: users' requests that wait for a decision, and all that a space holds about a subject."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages.handling import ListForm, action, link, page, page_of, parsed
from console.pages.map_panel import BY
from console.pages.navigation import current_space
from memory.access import find_memory, find_space
from memory.audit import audited, audited_forgetting
from memory.errors import Invalid, NotFound
from memory.forgetting import confirming, requests, subject
from memory.models import Act, ForgetRequest, Memory, Space
from memory.predicates.forgetting import SUBJECT_LENGTH
from memory.predicates.limits import LARGEST_ID
from memory.wording import counted


class SubjectForm(ListForm):
    about = forms.CharField(required=False, max_length=SUBJECT_LENGTH)


class ChoiceForm(forms.Form):
    space = forms.CharField()
    request = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    erase = forms.BooleanField(required=False)


@page
def forget_page(request: HttpRequest) -> HttpResponse:
    space, given = current_space(request), parsed(SubjectForm, request.GET)
    listed = page_of(requests.waiting(grant_of(request)), given["page"])
    context: dict[str, object] = {"space": space, "given": given, "page": listed, "longest": SUBJECT_LENGTH}
    if space and given["about"]:
        context["listing"] = subject.memories_about(space, given["about"])
    else:
        # The chosen space's come first: a finding's link leads here.
        listed.rows.sort(key=lambda row: row.space != space)
        context["waiting"] = [requests.describe(row) for row in listed.rows]
    return render(request, "forget/forget.html", context)


@page
def also_erased(request: HttpRequest, memory_id: int) -> HttpResponse:
    memory = find_memory(grant_of(request), memory_id)
    return render(request, "forget/also.html", {"also": confirming.consequences(memory.space, [memory])})


@action
def confirm(request: HttpRequest) -> HttpResponse:
    """Changes nothing. It is posted because hundreds of ids do not fit into an address."""
    space, asked, memories = _chosen(request)
    also = confirming.consequences(space, memories)
    # Also what the request has taken out since its page was shown.
    returning = (
        [each for each in requests.memories_of(asked) if each.id in asked.retired_ids] if asked else []
    )
    returning = [each for each in returning if each not in (*memories, *also.memories)]
    context = {"space": space, "asked": asked, "memories": memories, "also": also, "returning": returning}
    return render(request, "forget/confirm.html", context)


@action
def carry_out(request: HttpRequest) -> HttpResponse:
    space, asked, memories = _chosen(request)
    erase = bool(asked) or parsed(ChoiceForm, request.POST)["erase"]
    with audited_forgetting(grant_of(request), space.name, memories, erase=erase):
        if asked:
            requests.erase(asked, [memory.id for memory in memories], BY)
        else:
            confirming.forget(space, memories, BY, erase=erase)
    what = counted(len(memories), "memory")
    messages.success(
        request, f"Erased {what}." if erase else f"Retired {what}. The Memories page can restore them."
    )
    return _onward(request, space)


@action
def restore(request: HttpRequest, request_id: int) -> HttpResponse:
    asked = requests.find_request(grant_of(request), request_id)
    with audited(grant_of(request), Act.RESTORE, asked.space.name, f"request to forget {asked.id}"):
        requests.restore(asked, BY)
    messages.success(request, "The request is closed, and what it took out is back in recall.")
    return _onward(request, asked.space)


def _onward(request: HttpRequest, space: Space) -> HttpResponse:
    return redirect(link("tidy" if request.POST.get("then") == "tidy" else "forget", space=space.name))


def _chosen(request: HttpRequest) -> tuple[Space, ForgetRequest | None, list[Memory]]:
    given = parsed(ChoiceForm, request.POST)
    space = find_space(grant_of(request), given["space"])
    asked = given["request"] and requests.find_request(space, given["request"])
    memories = confirming.named_memories(space, _ids(request.POST))
    if asked and (strangers := [each.id for each in memories if each.id not in asked.memory_ids]):
        raise NotFound(f"Memory {strangers[0]} is no part of that request.")
    if not (memories or asked):
        raise Invalid("ids", "tick at least one memory")
    return space, asked, memories


def _ids(data: QueryDict) -> list[int]:
    field = forms.IntegerField(min_value=1, max_value=LARGEST_ID)
    try:
        return [field.clean(value) for value in data.getlist("ids")]
    except forms.ValidationError:
        raise Invalid("ids", "must be the ids of memories") from None
