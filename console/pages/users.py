"""The console's users: inviting them, changing their rights, and removing them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from console.api.base import grant_of
from console.pages.handling import ListForm, action, link, page, page_of, parsed, server_address
from memory import users
from memory.browse.memories import holding
from memory.models import Role, Token
from memory.wording import counted

ROLES = {
    Role.VIEWER: "Reads every page about its spaces.",
    Role.EDITOR: "Also edits, imports, erases and exports.",
    Role.ADMIN: "Also manages users, tokens and, over all spaces, settings.",
}


class RightsForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role, coerce=Role)
    prefix = forms.CharField(required=False)  # type: ignore[assignment]  # A field, not the form's prefix.


class InvitationForm(RightsForm):
    name = forms.CharField()


@page
def user_list(request: HttpRequest) -> HttpResponse:
    return _list(request)


@page
def user(request: HttpRequest, user_id: int) -> HttpResponse:
    found = users.find_user(grant_of(request), user_id)
    context = {
        **_row(found),
        "roles": ROLES,
        "tokens": users.tokens_of(found).count(),
        "fixed": users.why_fixed(grant_of(request), found),
    }
    return render(request, "manage/user.html", context)


@never_cache
@action
def invite(request: HttpRequest) -> HttpResponse:
    grant, given = grant_of(request), parsed(InvitationForm, request.POST)
    return _with_link(
        request, *users.invite(grant, given["name"], given["role"], given["prefix"] or grant.prefix)
    )


@never_cache
@action
def invite_again(request: HttpRequest, user_id: int) -> HttpResponse:
    return _with_link(request, *users.invite_again(grant_of(request), user_id))


@action
def change(request: HttpRequest, user_id: int) -> HttpResponse:
    grant, given = grant_of(request), parsed(RightsForm, request.POST)
    revoked = users.change(grant, user_id, given["role"], given["prefix"] or grant.prefix)
    messages.success(request, f"The new rights hold at once.{_about(revoked)}")
    return redirect("user", user_id)


@action
def remove(request: HttpRequest, user_id: int) -> HttpResponse:
    messages.success(request, f"The user is removed.{_about(users.remove(grant_of(request), user_id))}")
    return redirect("users")


def _with_link(request: HttpRequest, invited: User, code: str) -> HttpResponse:
    invitation = server_address(request) + link("signin-invitation", code=code)
    days = users.INVITATION_LIFETIME.days
    return _list(request, invited=invited, invitation=invitation, days=days, own_address=link("users"))


def _list(request: HttpRequest, **more: object) -> HttpResponse:
    given = parsed(ListForm, request.GET)
    listed = page_of(
        users.users_for(grant_of(request)).filter(holding("username", given["q"])), given["page"]
    )
    context = {"given": given, "page": listed, "rows": list(map(_row, listed.rows)), "roles": ROLES}
    return render(request, "manage/users.html", context | more)


def _row(person: User) -> dict[str, Any]:
    member = users.membership(person)
    is_open = member.invited_until is not None and member.invited_until > timezone.now()
    return {"person": person, "member": member, "link_is_open": is_open}


def _about(revoked: list[Token]) -> str:
    return f" {counted(len(revoked), 'token')} of theirs had to be revoked." if revoked else ""
