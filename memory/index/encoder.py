"""Text to unit vectors. Needs no Django: `embedder.current()` picks the one that the settings name."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.index import model_files, presets
from memory.index.model_files import ModelError
from memory.index.transformer import Transformer, batches

# Models differ in what they score for texts that share nothing: about 0 for MiniLM, 0.7 for E5.
_UNRELATED = (
    "The deploy script restarts the worker after each release.",
    "My sister adopted a grey kitten last spring.",
    "How long should rice be boiled?",
    "Invoices are due on the first Monday of the month.",
    "The glacier has retreated by two kilometres.",
    "Who composed that violin concerto?",
    "He twisted his ankle playing basketball.",
    "Use tabs for indentation in the Makefile.",
)
_NEAR_REPEAT = 0.9
_MULTILINGUAL_VOCABULARY = 100_000


class Embedder:
    def __init__(self, folder: Path, name: str = "") -> None:
        preset = presets.find(name or folder.name, presets.EMBEDDERS)
        self.name = preset.name if preset else name or folder.name
        self._model = Transformer(folder, (preset or presets.ENGLISH).max_tokens)
        pooling = model_files.read_json(folder / model_files.POOLING)
        self._first_token = bool(pooling.get("pooling_mode_cls_token"))
        prompts = model_files.read_json(folder / model_files.PROMPTS).get("prompts") or {}
        self._query_prefix: str = prompts.get("query", "")
        self._passage_prefix: str = prompts.get("passage") or prompts.get("document", "")

        # Taken from the files, not the name: other weights under the same name are another model.
        self.identity = self._model.fingerprint + ("-cls" if self._first_token else "")
        self.width = int(self._pooled([""]).shape[1])
        if self.width == 1:
            raise ModelError("unsupported", f"{self.name} gives scores, not vectors: is it a reranker?")
        self.baseline = 0.0 if preset else self._unrelated_cosine()
        self.floor = preset.floor if preset else self._on_own_scale(presets.ENGLISH.floor)
        self.near = self._on_own_scale(_NEAR_REPEAT)
        vocabulary = self._model.config.get("vocab_size", 0)
        self.multilingual = preset.multilingual if preset else vocabulary >= _MULTILINGUAL_VOCABULARY

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not texts:
            return np.empty((0, self.width), np.float32)
        return self._pooled([self._passage_prefix + text for text in texts])

    def embed_query(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._pooled([self._query_prefix + text])[0]
        return vector

    def _pooled(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encodings = [self._model.tokenize(text) for text in texts]
        order, parts = [], []
        for batch in batches(encodings):
            output, mask = self._model.run([encodings[position] for position in batch])
            if output.ndim == 3 and self._first_token:
                output = output[:, 0]
            elif output.ndim == 3:
                output = np.einsum("btw,bt->bw", output, mask.astype(np.float32))
            order += batch
            parts.append(output)
        vectors = np.concatenate(parts).astype(np.float32)[np.argsort(order)]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _unrelated_cosine(self) -> float:
        vectors = self.embed(_UNRELATED)
        pairs = np.triu_indices(len(vectors), k=1)
        return max(float((vectors @ vectors.T)[pairs].mean()), 0.0)

    def _on_own_scale(self, cosine: float) -> float:
        return self.baseline + (1 - self.baseline) * cosine
