import pytest
from django.conf import settings

from memory.embedding import embedder, presets, resolver
from memory.index import open_views


@pytest.fixture(scope="session")
def default_model():
    """The folder of the real embedding model."""
    status = embedder.prepare(progress=False)
    assert status.name == presets.ENGLISH.name, status.message
    return settings.HOLDFAST.models_dir / presets.folder_name(status.name)


@pytest.fixture(scope="session")
def tokenizer(default_model):
    return default_model / "tokenizer.json"


@pytest.fixture
def impatient(monkeypatch):
    """Look for new models and snapshots at every call, not once a second."""
    monkeypatch.setattr(resolver, "RECHECK_SECONDS", 0)
    monkeypatch.setattr(open_views, "ASK_EVERY_SECONDS", 0)
