"""Listing, creating and revoking API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from console.api.base import grant_of
from console.pages.handling import action, page, parsed
from memory import credentials
from memory.access import require_operator, tokens_for


class TokenForm(forms.Form):
    name = forms.CharField()
    prefix = forms.CharField(required=False)  # type: ignore[assignment]  # A field, not the form's prefix.
    read_only = forms.BooleanField(required=False)


@page
def tokens(request: HttpRequest) -> HttpResponse:
    return render(request, "manage/tokens.html", {"tokens": tokens_for(grant_of(request))})


@never_cache
@action
def create(request: HttpRequest) -> HttpResponse:
    require_operator(grant_of(request))
    # No redirect: the secret would have to travel in a cookie or an address.
    made, secret = credentials.create_token(**parsed(TokenForm, request.POST))
    context = {"tokens": tokens_for(grant_of(request)), "made": made, "secret": secret}
    return render(request, "manage/tokens.html", context)


@action
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    require_operator(grant_of(request))
    credentials.revoke_token(token_id)
    messages.success(request, "The token is revoked.")
    return redirect("tokens")
