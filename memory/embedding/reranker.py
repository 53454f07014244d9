"""The optional cross-encoder, which reads a query and a memory together to judge a short list."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.embedding import presets
from memory.embedding.model_files import ModelError
from memory.embedding.resolver import ModelStatus, Resolver
from memory.embedding.transformer import Transformer, batches, most_threads


class Reranker:
    def __init__(self, folder: Path, name: str = "") -> None:
        preset = presets.find(name or folder.name, presets.RERANKERS)
        self.name = preset.name if preset else name or folder.name
        # An unknown model's scale is unknown, so it may reorder but never reject.
        self.floor = preset.floor if preset else 0.0
        self._model = Transformer(folder, presets.CROSS_ENCODER.max_tokens, most_threads())
        probe, _ = self._model.run([self._model.tokenize("query", "text")])
        if probe.shape != (1, 1):
            raise ModelError(
                "unsupported", f"{self.name} gives no single score for a pair: is it an embedder?"
            )

    def score(
        self, query: str, texts: Sequence[str], deadline: float | None = None
    ) -> NDArray[np.float32] | None:
        """Relevance from 0 to 1 for each text, or None if that cannot be done by `deadline` (monotonic)."""
        encodings = [self._model.tokenize(query, text) for text in texts]
        logits = np.zeros(len(texts), np.float32)
        last_batch_seconds = 0.0
        for batch in batches(encodings):
            started = time.monotonic()
            if deadline is not None and started + last_batch_seconds > deadline:
                return None
            output, _ = self._model.run([encodings[position] for position in batch])
            logits[batch] = output[:, 0]
            last_batch_seconds = time.monotonic() - started
        return np.asarray(1 / (1 + np.exp(-logits)), np.float32)


resolver = Resolver("reranker", presets.RERANKERS, Reranker, otherwise="results are not reranked")


def prepare(*, progress: bool = True) -> ModelStatus:
    return resolver.prepare(progress=progress)


def current() -> Reranker | None:
    return resolver.resolve().model


def status() -> ModelStatus:
    return resolver.resolve().status
