"""Text to unit vectors. Needs no Django: `embedder.current()` picks the one that the settings name."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.embedding import model_files, presets
from memory.embedding.model_files import ModelError
from memory.embedding.pooling import Pooling, pooling_in
from memory.embedding.probes import FITTED, Probes
from memory.embedding.transformer import Transformer, batches, most_threads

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
_MULTILINGUAL_VOCABULARY = 100_000


@dataclass(frozen=True)
class EmbeddedQuery:
    """A query's vector, and those of its tokens, which the same pass through the model yields."""

    vector: NDArray[np.float32]
    token_ids: list[int]
    token_vectors: NDArray[np.float32]
    tokenize: Callable[[str], Sequence[int]]

    def of_words(self, words: Sequence[str]) -> NDArray[np.float32]:
        """What each word means in this query. For one whose tokens are not there, the whole query stands."""
        found = np.tile(self.vector, (len(words), 1))
        for row, ids in enumerate(map(list, map(self.tokenize, words))):
            for start, first in enumerate(self.token_ids if ids else ()):
                if first == ids[0] and self.token_ids[start : start + len(ids)] == ids:
                    found[row] = self.token_vectors[start : start + len(ids)].sum(axis=0)
                    break
        found /= np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-12)
        return found


class Embedder:
    def __init__(self, folder: Path, name: str = "") -> None:
        preset = presets.find(name or folder.name, presets.EMBEDDERS)
        self._preset = preset
        self.name = preset.name if preset else name or folder.name
        self._model = Transformer(folder, preset.max_tokens if preset else _max_tokens_in(folder))
        self._pooling = pooling_in(folder)
        prompts = model_files.read_json(folder / model_files.PROMPTS).get("prompts") or {}
        self._query_prefix: str = prompts.get("query", "")
        self._passage_prefix: str = prompts.get("passage") or prompts.get("document", "")

        # Taken from the files, not the name: other weights under the same name are another model.
        self.identity = presets.ROUNDED_FROM.get(self._model.fingerprint, self._model.fingerprint) + (
            "" if self._pooling is Pooling.MEAN else f"-{self._pooling}"
        )
        self.width = int(self._pooled([""]).shape[1])
        if self.width == 1:
            raise ModelError("unsupported", f"{self.name} gives scores, not vectors: is it a reranker?")
        self.baseline = 0.0 if preset else self._unrelated_cosine()
        self.floor = preset.floor if preset else self._on_own_scale(presets.ENGLISH.floor)
        vocabulary = self._model.config.get("vocab_size", 0)
        self.multilingual = preset.multilingual if preset else vocabulary >= _MULTILINGUAL_VOCABULARY

    @cached_property
    def probes(self) -> Probes:
        """Those of the presets are shipped. For another model they are fitted now, on half of the examples."""
        shipped = FITTED / f"{self._preset.alias}.npz" if self._preset else None
        return (
            Probes.load(shipped) if shipped else Probes.fit(self.embed, keep=lambda number: number % 2 == 0)
        )

    def closeness(self, cosines: NDArray[Any]) -> NDArray[np.float32]:
        """Cosines on one scale for all models: 0 for unrelated texts, 0.35 for related ones, 1 for equal ones."""
        own, common = (self.baseline - 1, self.baseline, self.floor, 1), (-1, 0, presets.ENGLISH.floor, 1)
        return np.asarray(np.interp(cosines, own, common), np.float32)

    def cosine_at(self, closeness: float) -> float:
        return float(np.interp(closeness, (0, presets.ENGLISH.floor, 1), (self.baseline, self.floor, 1)))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not texts:
            return np.empty((0, self.width), np.float32)
        return self._pooled([self._passage_prefix + text for text in texts])

    def embed_query(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._pooled([self._query_prefix + text])[0]
        return vector

    def embed_query_and_tokens(self, text: str) -> EmbeddedQuery:
        """Tokens are on the scale of whole texts only where a text's vector is their mean: else there are none."""
        encoding = self._model.tokenize(self._query_prefix + text)
        outputs, mask = self._model.run([encoding])
        output = outputs[0]
        ids = list(encoding.ids) if output.ndim == 2 and self._pooling is Pooling.MEAN else []
        vector = (
            output.sum(axis=0) if ids else self._pooling.of(outputs, mask)[0] if output.ndim == 2 else output
        )
        vector = (vector / max(np.linalg.norm(vector), 1e-12)).astype(np.float32)
        return EmbeddedQuery(vector, ids, output, lambda word: self._model.tokenize(word).ids[1:-1])

    def _pooled(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encodings = [self._model.tokenize(text) for text in texts]
        groups = list(batches(encodings))

        def pooled(batch: list[int]) -> NDArray[np.float32]:
            output, mask = self._model.run([encodings[position] for position in batch])
            return self._pooling.of(output, mask) if output.ndim == 3 else output

        if len(groups) == 1:
            parts = [pooled(groups[0])]
        else:
            # A batch to each core. In so small a model, threads that share a batch mostly wait for each other.
            with ThreadPoolExecutor(most_threads(), "embed") as cores:
                parts = list(cores.map(pooled, groups))
        vectors = np.concatenate(parts).astype(np.float32)[np.argsort(np.concatenate(groups))]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _unrelated_cosine(self) -> float:
        vectors = self.embed(_UNRELATED)
        pairs = np.triu_indices(len(vectors), k=1)
        return max(float((vectors @ vectors.T)[pairs].mean()), 0.0)

    def _on_own_scale(self, cosine: float) -> float:
        return self.baseline + (1 - self.baseline) * cosine


def _max_tokens_in(folder: Path) -> int:
    """No more than the model was trained on."""
    stated, most = (
        model_files.read_json(folder / model_files.LENGTH).get("max_seq_length"),
        presets.ENGLISH.max_tokens,
    )
    return min(stated, most) if isinstance(stated, int) and stated > 0 else most
