"""What a recall must say about the index that served it."""

from typing import NamedTuple

from memory.index import embedder
from memory.index.encoder import Embedder


class Notice(NamedTuple):
    code: str
    message: str


def notices_for(model: Embedder | None, memories: int, unembedded: int, missing: int) -> list[Notice]:
    status = embedder.status()
    notices = []
    if model is None:
        notices.append(Notice("keyword_only", status.message or "Recall went by keywords only."))
    elif status.substituted:
        notices.append(Notice("substituted_model", status.message))
    if model is not None and unembedded:
        until = f"{status.wanted} is back" if status.substituted else "a worker has embedded them"
        message = (
            f"{unembedded:,} of {memories:,} memories have no vector from {model.name}, "
            f"and are found by keywords only until {until}."
        )
        notices.append(Notice("embedding_backlog", message))
    if missing:
        message = f"The index is being built: {missing:,} older memories were not searched."
        notices.append(Notice("index_warming", message))
    return notices
