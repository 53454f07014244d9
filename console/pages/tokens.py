"""Listing, creating and revoking API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from console.api.base import grant_of
from console.pages.handling import ListForm, UpperBoundField, action, link, page, page_of, parsed
from memory import credentials, users
from memory.access import tokens_for
from memory.browse.memories import holding


class TokenForm(forms.Form):
    name = forms.CharField()
    prefix = forms.CharField(required=False)  # type: ignore[assignment]  # A field, not the form's prefix.
    owner = forms.CharField(required=False)
    expires_at = UpperBoundField(required=False)
    read_only = forms.BooleanField(required=False)
    no_erase = forms.BooleanField(required=False)
    no_export = forms.BooleanField(required=False)
    admin = forms.BooleanField(required=False)


@page
def tokens(request: HttpRequest) -> HttpResponse:
    return _list(request)


@never_cache
@action
def create(request: HttpRequest) -> HttpResponse:
    grant, given = grant_of(request), parsed(TokenForm, request.POST)
    made, secret = credentials.create_token(
        given["name"],
        given["prefix"] or grant.prefix,
        given["read_only"],
        erases=not given["no_erase"],
        exports=not given["no_export"],
        admin=given["admin"],
        expires_at=given["expires_at"],
        by=grant,
        owner=users.owner_named(grant, given["owner"]),
    )
    # No redirect: the secret would have to travel in a cookie or an address.
    return _list(request, made=made, secret=secret, own_address=link("tokens"))


@action
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoked = credentials.revoke_token(token_id, grant_of(request))
    messages.success(request, f"The token “{revoked.name}” is revoked.")
    return redirect("tokens")


def _list(request: HttpRequest, **more: object) -> HttpResponse:
    given = parsed(ListForm, request.GET)
    found = holding("name", given["q"]) | holding("owner", given["q"]) | holding("prefix", given["q"])
    listed = page_of(tokens_for(grant_of(request)).filter(found), given["page"])
    context = {
        "given": given,
        "page": listed,
        "tokens": [
            (token, credentials.abilities(token), used)
            for token, used in credentials.with_last_use(listed.rows)
        ],
        "owners": users.users_for(grant_of(request)),
    }
    return render(request, "manage/tokens.html", context | more)
