"""Whether a space is written in a language that the embedder knows."""

from memory.index import embedder
from memory.index.terms import reads_as_english
from memory.models.memories import Memory, State
from memory.models.spaces import Space

SAMPLE = 200
FEWEST_TEXTS = 3
FOREIGN_SHARE = 0.3


def suitability(space: Space) -> str | None:
    """A sentence for the operator when the space's language does not suit the embedder."""
    model = embedder.current()
    if model is None or model.multilingual:
        return None
    latest = Memory.objects.filter(space=space).exclude(state=State.ERASED).order_by("-changed")
    texts = list(latest.values_list("text", flat=True)[:SAMPLE])
    foreign = sum(not reads_as_english(text) for text in texts)
    if foreign < FEWEST_TEXTS or foreign < FOREIGN_SHARE * len(texts):
        return None
    return (
        f"{foreign} of the latest {len(texts)} memories are not in English, and the embedder {model.name} "
        "knows only English: they are found by their words, but poorly by their meaning. "
        "Set HOLDFAST_EMBEDDER=multilingual and restart."
    )
