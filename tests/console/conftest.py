from types import SimpleNamespace

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from tests.support.anthropic_standin import MODEL, AnthropicStandIn
from tests.support.browser import browser, visit  # noqa: F401


@pytest.fixture
def operator(store):
    """The console in this process, signed in."""
    client = Client()
    client.force_login(User.objects.create(username="operator"))
    return client


@pytest.fixture
def site(operator, live_server):
    """The console over a socket, on this test's own store, for `visit`."""
    name = settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": operator.cookies[name].value, "url": live_server.url}
    return SimpleNamespace(url=live_server.url, cookies=[cookie])


@pytest.fixture
def model(store, options, monkeypatch):
    """The real SDK, talking to a stand-in on loopback."""
    with AnthropicStandIn() as standin:
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"):
            monkeypatch.setenv(name, standin.environment()[name])
        options(model=f"anthropic:{MODEL}")
        yield standin
