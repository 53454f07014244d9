"""A space's conversations: the list, one transcript, and continuing or erasing it."""

import json

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages.handling import ListForm, action, link, page, page_of, parsed
from console.pages.navigation import choose_space, current_space
from memory.access import find_conversation
from memory.audit import audited
from memory.browse import conversations, transcript
from memory.conversations.chat import ChatReply, continue_conversation
from memory.conversations.rehydration import rehydrate
from memory.errors import NotFound
from memory.intake import erasure
from memory.models import Act
from memory.predicates.limits import SMALLEST_HISTORY_BUDGET


class ConversationsForm(ListForm):
    lane = forms.CharField(required=False, strip=False)


class ReadingForm(forms.Form):
    at = forms.IntegerField(required=False, min_value=0)
    q = forms.CharField(required=False, max_length=200)
    budget = forms.IntegerField(required=False, min_value=SMALLEST_HISTORY_BUDGET)


class TurnForm(forms.Form):
    text = forms.CharField()


@page
def conversation_list(request: HttpRequest) -> HttpResponse:
    space = current_space(request)
    given = parsed(ConversationsForm, request.GET)
    context: dict[str, object] = {"space": space, "given": given}
    if space:
        found = conversations.matching(space, given["q"], given["lane"])
        context |= {"page": page_of(found, given["page"]), "lanes": conversations.lanes(space)}
    return render(request, "conversations/list.html", context)


@page
def conversation(request: HttpRequest, conversation_id: int) -> HttpResponse:
    found = find_conversation(grant_of(request), conversation_id)
    choose_space(request, found.space)
    given = parsed(ReadingForm, request.GET)
    context = {
        "conversation": found,
        "given": given,
        "transcript": transcript.around(found, given["at"] or 0),
        "turns": conversations.latest_turns(found),
        "model": settings.HOLDFAST.model,
        "least_budget": SMALLEST_HISTORY_BUDGET,
    }
    return render(request, "conversations/conversation.html", context)


@page
def rehydrated(request: HttpRequest, conversation_id: int) -> HttpResponse:
    found = find_conversation(grant_of(request), conversation_id)
    listed = rehydrate(found, parsed(ReadingForm, request.GET)["budget"])
    context = {"count": len(listed), "text": json.dumps(listed, indent=2, ensure_ascii=False)}
    return render(request, "conversations/rehydrated.html", context)


@action
def say(request: HttpRequest, conversation_id: int) -> HttpResponse:
    found = find_conversation(grant_of(request), conversation_id)
    reply = continue_conversation(found, parsed(TurnForm, request.POST)["text"])
    if not isinstance(reply, ChatReply):
        opening = "" if reply.cause == "erased" else "The model did not answer. "
        messages.warning(request, opening + reply.message)
    # Found again: it has grown, or was erased while the model answered.
    try:
        last = max(find_conversation(grant_of(request), conversation_id).message_count - 1, 0)
    except NotFound:
        return redirect(link("conversations"))
    anchor = f"#m{last}" if isinstance(reply, ChatReply) else ""
    return redirect(link("conversation", found.id, at=last) + anchor)


@action
def erase(request: HttpRequest, conversation_id: int) -> HttpResponse:
    found = find_conversation(grant_of(request), conversation_id)
    with audited(grant_of(request), Act.ERASE, found.space.name, f"conversation {found.id}"):
        erasure.erase_conversation(found)
    messages.success(request, "The conversation is erased, with the memories that came from it.")
    return redirect(link("conversations", space=found.space.name))
