"""Signing in to the console: by a one-time link or a password, and joining by invitation."""

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from memory import credentials, users
from memory.errors import Forbidden, Invalid, Throttled
from memory.predicates.redaction import clean


@login_not_required
@never_cache
@require_GET
def with_link(request: HttpRequest) -> HttpResponse:
    # A good link is never throttled: it cannot be guessed, and it is the way back in while someone guesses.
    if credentials.redeem_login_code(request.GET.get("code", "")):
        return enter(request, users.operator(), request.GET.get("next", ""))
    if request.user.is_authenticated:
        return _onward(request.GET.get("next", ""))
    try:
        credentials.count_sign_in(_address(request))
    except Throttled as error:
        return form(request, str(error), 429)
    return form(request, "That link has been used or has expired.", 403)


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def with_password(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return form(request)
    try:
        credentials.count_sign_in(_address(request))
    except Throttled as error:
        return form(request, str(error), 429)
    username, password = clean(request.POST.get("username", "")), request.POST.get("password", "")
    user = auth.authenticate(request, username=username, password=password)
    if user is None:
        return form(request, "That name and password do not match.", 403)
    credentials.forgive_sign_ins(_address(request))
    return enter(request, user, request.GET.get("next", ""))


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def with_invitation(request: HttpRequest) -> HttpResponse:
    """Only a POST uses the link up: a chat program opens it to show a preview."""
    code, password = request.GET.get("code", ""), request.POST.get("password", "")
    invitation, error = credentials.hashed(code), ""
    try:
        member = users.invited(invitation)
        if request.method == "POST":
            if password != request.POST.get("again"):
                raise Invalid("password", "the two do not match.")
            return enter(request, users.join_with_password(invitation, password))
    except Forbidden as refused:
        return form(request, str(refused), refused.status)
    except Invalid as refused:
        error = str(refused)
    context = {"member": member, "code": code, "error": error, "has_provider": _has_provider()}
    return render(request, "invitation.html", context, status=Invalid.status if error else 200)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("signin")


def enter(request: HttpRequest, user: User, target: str = "") -> HttpResponse:
    auth.login(request, user)
    return _onward(target)


def form(request: HttpRequest, error: str = "", status: int = 200) -> HttpResponse:
    context = {
        "error": error,
        "username": request.POST.get("username", ""),
        "next": request.GET.get("next", ""),
        "has_provider": _has_provider(),
    }
    return render(request, "signin.html", context, status=status)


def _has_provider() -> bool:
    return bool(settings.HOLDFAST.oidc_issuer)


def _onward(target: str) -> HttpResponse:
    local = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target if local else "/")


def _address(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))
