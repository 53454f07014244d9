"""OpenID Connect. django-allauth speaks the protocol, and `memory.users` says who may come in.

Imported only where HOLDFAST_OIDC_ISSUER is set, since allauth is an extra.
"""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from requests import RequestException

from console import signin
from memory import credentials, users
from memory.errors import CallerError

log = logging.getLogger(__name__)

PROVIDER = "oidc"
# What a provider that is down, or an address that is no provider's, leads to.
_PROVIDER_FAULTS = (RequestException, KeyError)


@login_not_required
@never_cache
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """A link and no form: the Content-Security-Policy lets no form lead to another host."""
    code = request.GET.get("invitation", "")
    provider = get_adapter().get_provider(request, PROVIDER)
    onward = {"invitation": code and credentials.hashed(code), "next": request.GET.get("next", "")}
    try:
        sent_away: HttpResponse = provider.redirect(request, process="login", data=onward)
    except _PROVIDER_FAULTS as error:
        return _unreachable(request, error)
    return sent_away


@login_not_required
@never_cache
@require_GET
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        reply: HttpResponse = views.callback(request, provider_id)
    except _PROVIDER_FAULTS as error:
        return _unreachable(request, error)
    return reply


class InvitedOnly(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """It ends allauth's flow before that would sign anyone up: a user whom it made would have no role."""

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        onward = sociallogin.state["data"]
        email = next((each.email for each in sociallogin.email_addresses if each.verified), "")
        issuer = settings.HOLDFAST.oidc_issuer.rstrip("/")
        try:
            user = users.identified(issuer, sociallogin.account.uid, onward["invitation"], email)
        except CallerError as error:
            raise ImmediateHttpResponse(signin.form(request, str(error), error.status)) from None
        raise ImmediateHttpResponse(signin.enter(request, user, onward["next"]))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **more: Any
    ) -> NoReturn:
        log.warning("single sign-on failed", exc_info=exception)
        said = "The provider did not confirm the sign-in, or it took too long. Try again."
        raise ImmediateHttpResponse(signin.form(request, said, 403))


def _unreachable(request: HttpRequest, error: Exception) -> HttpResponse:
    log.warning("the OpenID provider did not answer", exc_info=error)
    return signin.form(request, "No OpenID provider answers at HOLDFAST_OIDC_ISSUER. Try again later.", 503)


urlpatterns = [
    path("signin/oidc", start, name="signin-oidc"),
    # By the name under which allauth looks it up.
    path("signin/oidc/callback", finish, {"provider_id": PROVIDER}, name="openid_connect_callback"),
]
