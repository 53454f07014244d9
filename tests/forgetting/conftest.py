import pytest

from memory.llm import gateway
from tests.console.conftest import model, operator  # noqa: F401
from tests.support.traces import places_with


@pytest.fixture
def traces(api, settings):
    """Where a word still is, once the flush and the purge are done."""

    def look_for(word, space="s"):
        assert api.flush(space)["pending"] == 0
        return places_with(word, settings.HOLDFAST.home)

    return look_for


@pytest.fixture
def while_the_model_answers(monkeypatch):
    """Does something once, between the model's next answer and its caller."""

    def arrange(action):
        ask = gateway.ask

        def slowly(*arguments, **options):
            monkeypatch.setattr(gateway, "ask", ask)
            answer = ask(*arguments, **options)
            action()
            return answer

        monkeypatch.setattr(gateway, "ask", slowly)

    return arrange
