"""The embedding model that the settings name."""

from memory.embedding import presets
from memory.embedding.encoder import Embedder
from memory.embedding.resolver import ModelStatus, Resolver

__all__ = ["Embedder", "ModelStatus", "current", "prepare", "resolver", "status"]

resolver = Resolver("embedder", presets.EMBEDDERS, Embedder, otherwise="recall goes by keywords only")


def prepare(*, progress: bool = True, int8: bool | None = None) -> ModelStatus:
    """Fetch the model unless it is on disk and whole. A failure is reported in the status."""
    return resolver.prepare(progress=progress, int8=int8)


def current() -> Embedder | None:
    """The model on disk, or None. Never downloads."""
    return resolver.resolve().model


def status() -> ModelStatus:
    return resolver.resolve().status
