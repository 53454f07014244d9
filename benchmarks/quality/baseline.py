"""Plain hybrid search over the same memories: BM25 and the main vectors, joined by rank fusion."""

import math
import re
from collections import Counter, defaultdict

import numpy as np

from memory.embedding import embedder
from memory.index import vectors
from memory.models import Memory, Space

FUSION_CONSTANT = 60
K1, B = 1.2, 0.75


class PlainHybrid:
    def __init__(self, space_name: str) -> None:
        space = Space.objects.get(name=space_name)
        ids, self.matrix = vectors.load(space)
        by_id = Memory.objects.filter(space=space).in_bulk()
        self.memories = [by_id[memory_id] for memory_id in ids.tolist()]
        documents = [Counter(_words(f"{memory.speaker} {memory.text}")) for memory in self.memories]
        lengths = np.array([document.total() for document in documents])
        self.damping = K1 * (1 - B + B * lengths / lengths.mean())
        self.postings: dict[str, dict[int, int]] = defaultdict(dict)
        for row, document in enumerate(documents):
            for word, count in document.items():
                self.postings[word][row] = count

    def ranked(self, query: str) -> list[Memory]:
        model = embedder.current()
        assert model is not None
        bm25 = np.zeros(len(self.memories))
        for word in sorted(set(_words(query)) & self.postings.keys()):
            rows, counts = np.array(list(self.postings[word].items())).T
            rarity = math.log(1 + (len(bm25) - len(rows) + 0.5) / (len(rows) + 0.5))
            bm25[rows] += rarity * counts * (K1 + 1) / (counts + self.damping[rows])
        by_words, by_meaning = (
            1 / (FUSION_CONSTANT + 1 + np.argsort(np.argsort(-scores, kind="stable")))
            for scores in (bm25, self.matrix @ model.embed_query(query))
        )
        return [
            self.memories[row]
            for row in np.argsort(-(by_words * (bm25 > 0) + by_meaning), kind="stable")[:200]
        ]


def dated_lines(ranked: list[Memory], budget: int) -> str:
    """Best first, skipping what does not fit. It pays for no wrapper."""
    block = ""
    for memory in ranked:
        line = f"- [{memory.at:%Y-%m-%d}] {memory.speaker}: {memory.text}\n"
        if len(block) + len(line) <= budget:
            block += line
    return block


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
