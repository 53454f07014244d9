"""The HOLDFAST_OIDC_* options, as django-allauth takes them."""

from importlib.util import find_spec
from typing import Any

from holdfast.server.options import Options


def allauth_providers(options: Options) -> dict[str, Any]:
    """Empty without single sign-on. Half a set-up stops the start."""
    if not (options.oidc_issuer or options.oidc_client_id or options.oidc_client_secret):
        return {}
    if not (options.oidc_issuer and options.oidc_client_id):
        raise SystemExit("Single sign-on needs both HOLDFAST_OIDC_ISSUER and HOLDFAST_OIDC_CLIENT_ID.")
    if not find_spec("allauth"):
        raise SystemExit('HOLDFAST_OIDC_ISSUER needs the extra `oidc`: scripts/install "[oidc]".')
    application = {
        "provider_id": "oidc",
        "name": "OpenID Connect",
        "client_id": options.oidc_client_id,
        "secret": options.oidc_client_secret,
        "settings": {"server_url": options.oidc_issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    return {"openid_connect": {"APPS": [application]}}
