import pytest
from django.contrib.auth.models import User
from django.test import Client

from tests.support.anthropic_standin import MODEL, AnthropicStandIn
from tests.support.browser import browser, site, visit  # noqa: F401


@pytest.fixture
def operator(store):
    """The console in this process, signed in."""
    client = Client()
    client.force_login(User.objects.get_or_create(username="operator")[0])
    return client


@pytest.fixture
def model(store, options, monkeypatch):
    """The real SDK, talking to a stand-in on loopback."""
    with AnthropicStandIn() as standin:
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"):
            monkeypatch.setenv(name, standin.environment()[name])
        options(model=f"anthropic:{MODEL}")
        yield standin
