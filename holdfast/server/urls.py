from django.conf import settings
from django.urls import include, path

from console import metrics, signin
from console.api.root import api

urlpatterns = [
    path("api/v1/", api.urls),
    path("metrics", metrics.metrics, name="metrics"),
    path("signin", signin.with_password, name="signin"),
    path("signin/link", signin.with_link, name="signin-link"),
    path("signin/invitation", signin.with_invitation, name="signin-invitation"),
    path("signout", signin.sign_out, name="signout"),
    path("", include("console.urls")),
]
if settings.HOLDFAST.oidc_issuer:
    urlpatterns.append(path("", include("console.oidc")))
