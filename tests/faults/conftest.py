from datetime import timedelta

import pytest
from django.utils import timezone


@pytest.fixture
def jump(monkeypatch):
    """Move the wall clock: `jump(days=-365)`. It keeps ticking."""

    def move(**by):
        before = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(**by))

    return move
