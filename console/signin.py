"""Signing in to the console: by a one-time link, or by the password of a user made with `createsuperuser`."""

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from memory import credentials
from memory.access import OPERATOR, Grant
from memory.errors import Throttled
from memory.predicates.redaction import clean

LINK_USER = "operator"


def grant_for(user: User) -> Grant:
    """What a signed-in user may see and do. Every user is an operator."""
    return OPERATOR


@login_not_required
@never_cache
@require_GET
def with_link(request: HttpRequest) -> HttpResponse:
    # A good link is never throttled: it cannot be guessed, and it is the way back in while someone guesses.
    if credentials.redeem_login_code(request.GET.get("code", "")):
        user, _ = User.objects.get_or_create(username=LINK_USER, defaults={"password": make_password(None)})
        auth.login(request, user)
        return _onward(request)
    if request.user.is_authenticated:
        return _onward(request)
    try:
        credentials.count_sign_in(_address(request))
    except Throttled as error:
        return _form(request, str(error), 429)
    return _form(request, "That link has been used or has expired.", 403)


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def with_password(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _form(request)
    try:
        credentials.count_sign_in(_address(request))
    except Throttled as error:
        return _form(request, str(error), 429)
    username, password = clean(request.POST.get("username", "")), request.POST.get("password", "")
    user = auth.authenticate(request, username=username, password=password)
    if user is None:
        return _form(request, "That name and password do not match.", 403)
    credentials.forgive_sign_ins(_address(request))
    auth.login(request, user)
    return _onward(request)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("signin")


def _form(request: HttpRequest, error: str = "", status: int = 200) -> HttpResponse:
    return render(request, "signin.html", {"error": error}, status=status)


def _onward(request: HttpRequest) -> HttpResponse:
    target = request.GET.get("next", "")
    local = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target if local else "/")


def _address(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))
