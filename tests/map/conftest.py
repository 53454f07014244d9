import pytest
from django.contrib.auth.models import User

from memory.flush import flush
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.map import jobs
from memory.models import Space
from tests.map.material import NOTES
from tests.support.browser import browser, site, visit  # noqa: F401


@pytest.fixture
def fill(store):
    """Stores notes in a space, and gives the space as it then is."""

    def fill(texts, space="s", lane="chat", **fields):
        submit(space, [Draft(text, **fields) for text in texts], lane=lane, writer="test")
        flush(space, wait=True, timeout=120)
        return Space.objects.get(name=space)

    return fill


@pytest.fixture
def mapped(fill):
    """Thirty notes on three subjects, laid out by the job."""
    space = fill(NOTES)
    jobs.lay_out()
    return space


@pytest.fixture
def console(client, store):
    """Django's test client, signed in."""
    client.force_login(User.objects.create(username="operator"))
    return client
