from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.anthropic_standin import MODEL, AnthropicStandIn


@pytest.fixture
def jump(monkeypatch):
    """Move the wall clock: `jump(days=-365)`. It keeps ticking."""

    def move(**by):
        before = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(**by))

    return move


@pytest.fixture
def model(options, monkeypatch):
    with AnthropicStandIn() as standin:
        for name, value in standin.environment().items():
            monkeypatch.setenv(name, value)
        options(model=f"anthropic:{MODEL}")
        yield standin
