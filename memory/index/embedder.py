"""The embedding model that the settings name."""

from memory.index import presets
from memory.index.encoder import Embedder
from memory.index.resolver import Resolver, Status

__all__ = ["Embedder", "Status", "current", "prepare", "resolver", "status"]

resolver = Resolver("embedder", presets.EMBEDDERS, Embedder, otherwise="recall goes by keywords only")


def prepare(*, progress: bool = True) -> Status:
    """Fetch the model unless it is on disk and whole. A failure is reported in the status."""
    return resolver.prepare(progress=progress)


def current() -> Embedder | None:
    """The model on disk, or None. Never downloads."""
    return resolver.resolve().model


def status() -> Status:
    return resolver.resolve().status
