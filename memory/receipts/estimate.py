"""Which memories a reply drew on, estimated from words alone. `python -m benchmarks.uses` measures it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from memory.index.terms import RUN_MARK, terms

# A memory was drawn on if it supplies this share of what is new in the reply,
SHARE_OF_REPLY = 0.5
# or if the reply took this share of what is new in the memory, and several words,
SHARE_OF_MEMORY = 0.5
SEVERAL_WORDS = 2
# or if both have this many pairs of neighbouring words in common.
SHARED_PAIRS = 4


@dataclass(frozen=True)
class _NewWords:
    """What a text says that the prompt did not."""

    words: frozenset[str]
    pairs: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, text: str, known: set[str]) -> "_NewWords":
        new = [word for word in _words(text) if word not in known]
        return cls(frozenset(new), frozenset(pairwise(new)))


def drawn_on(reply: str, prompt: str, shown: Mapping[int, str]) -> set[int]:
    """`prompt` is all that the model read besides the block, and `shown` what the block held of each memory.

    Each word of the reply is credited once, to the memory that explains most, so look-alikes do not share a use.
    """
    known = set(_words(prompt))
    said = _NewWords.of(reply, known)
    waiting = {memory_id: _NewWords.of(text, known) for memory_id, text in shown.items()}
    unexplained, used = set(said.words), set()
    while waiting:
        best = max(waiting, key=lambda key: (len(waiting[key].words & unexplained), -len(waiting[key].words)))
        memory = waiting.pop(best)
        taken = memory.words & unexplained
        pairs = [pair for pair in memory.pairs & said.pairs if taken.issuperset(pair)]
        if taken and (
            len(taken) >= SHARE_OF_REPLY * len(said.words)
            or len(taken) >= max(SHARE_OF_MEMORY * len(memory.words), SEVERAL_WORDS)
            or len(pairs) >= SHARED_PAIRS
        ):
            used.add(best)
            unexplained -= taken
    return used


def _words(text: str) -> list[str]:
    return [term for term in terms(text) if not term.startswith(RUN_MARK)]
