"""The index's background work. Each call does one bounded round, and says whether more is ready."""

from memory.index.backlog import embed_backlog
from memory.index.warming import warm

__all__ = ["embed_backlog", "warm"]
