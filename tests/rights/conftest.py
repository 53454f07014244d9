import pytest
from django.test import Client

from memory import users
from memory.access import OPERATOR
from tests.console.conftest import operator  # noqa: F401
from tests.support.browser import browser, site, visit  # noqa: F401


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def signed_in(store):
    """`signed_in("ana", "editor", "team")` gives a client, with that `user` and their `grant`."""

    def sign_in(name, role, prefix=""):
        client = Client()
        client.user = users.invite(OPERATOR, name, role, prefix)[0]
        client.force_login(client.user)
        client.grant = users.grant_for(client.user)
        return client

    return sign_in
