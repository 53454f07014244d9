"""A space's conversations: the list, one transcript, and continuing or erasing it."""

import json

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.pages.handling import ListForm, action, link, page, page_of, parsed
from console.pages.navigation import choose_space, current_space
from memory.browse import conversations, transcript
from memory.conversations.chat import ChatReply, continue_conversation
from memory.conversations.rehydration import rehydrate
from memory.intake import erasure
from memory.models.conversations import Conversation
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
    found = conversations.by_id(conversation_id)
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
    listed = rehydrate(conversations.by_id(conversation_id), parsed(ReadingForm, request.GET)["budget"])
    context = {"count": len(listed), "text": json.dumps(listed, indent=2, ensure_ascii=False)}
    return render(request, "conversations/rehydrated.html", context)


@action
def say(request: HttpRequest, conversation_id: int) -> HttpResponse:
    found = conversations.by_id(conversation_id)
    reply = continue_conversation(found, parsed(TurnForm, request.POST)["text"])
    if not isinstance(reply, ChatReply):
        messages.warning(request, f"The model did not answer. {reply.message}")
    return redirect(_end_of(conversations.by_id(conversation_id), scrolled=isinstance(reply, ChatReply)))


@action
def erase(request: HttpRequest, conversation_id: int) -> HttpResponse:
    found = conversations.by_id(conversation_id)
    erasure.erase_conversation(found)
    messages.success(request, "The conversation is erased, with the memories that came from it.")
    return redirect(link("conversations", space=found.space.name))


def _end_of(found: Conversation, *, scrolled: bool) -> str:
    last = max(found.message_count - 1, 0)
    return link("conversation", found.id, at=last) + (f"#m{last}" if scrolled else "")
