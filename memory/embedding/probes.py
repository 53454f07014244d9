"""Small linear classifiers on an embedder's vectors, fitted on the model-labelled sentences in `examples/`.

One tells what kind of sentence a vector is of. The other gives a request and a statement their themes, which is how
"a dentist near me" finds "I live in Ghent". They work in any language that the embedder knows.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

EXAMPLES = Path(__file__).with_name("examples")
FITTED = Path(__file__).with_name("fitted")
# The inverse of the penalty on weights.
_STRENGTH = 15.0
_WORD_BUCKETS = 8192
_WORDING_WEIGHT = 1.3
_TOKEN = re.compile(r"[\u3040-\u9fff]|\w+|[?？:!]")
_LONGEST_READ = 600


class SentenceKind(IntEnum):
    # What a user states.
    LASTING = 0
    PASSING = 1
    HANDOVER = 2
    # What a user asks for.
    ORDER = 3
    ADVICE = 4
    GENERAL = 5
    RECALL = 6
    FOLLOW_UP = 7
    ABOUT_ME = 8
    RESUME = 9
    FORGET = 10
    SMALL_TALK = 11
    # What an assistant says.
    NO_RECORD = 12
    NARRATION = 13
    REPLY = 14


SAID_BY_USERS = [kind for kind in SentenceKind if kind < SentenceKind.NO_RECORD]
SAID_BY_ASSISTANTS = [SentenceKind.NO_RECORD, SentenceKind.NARRATION, SentenceKind.REPLY]


@dataclass(frozen=True)
class Probes:
    # Each is [input, class], and its last line is the bias.
    by_vector: Vectors
    # Its inputs are the buckets of `_wording`, and then the vector. A vector alone says little of a sentence's mood.
    by_wording: Vectors
    by_theme: Vectors

    def kinds(
        self, vectors: Vectors, texts: Sequence[str] = (), among: Sequence[SentenceKind] = SAID_BY_USERS
    ) -> Vectors:
        """[vector, kind]: chances that sum to 1 over `among`. They are surer if the texts are at hand."""
        logits = _linear(vectors, self.by_wording[_WORD_BUCKETS:] if texts else self.by_vector)
        for row, (buckets, value) in enumerate(map(_wording, texts)):
            logits[row] += value * self.by_wording[buckets].sum(axis=0)
        chances = np.zeros_like(logits)
        chances[:, among] = _softmax(logits[:, among])
        return chances

    def themes(self, vectors: Vectors) -> Vectors:
        """[vector, theme]: chances that sum to 1."""
        return _softmax(_linear(vectors, self.by_theme))

    def direction_of(self, themes: Vectors) -> Vectors:
        """A unit vector towards the statements on these themes."""
        direction = self.by_theme[:-1] @ themes
        return np.asarray(direction / np.linalg.norm(direction))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            return cls(**{name: array.astype(np.float32) for name, array in saved.items()})

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path, **{name: array.round(2).astype(np.float16) for name, array in vars(self).items()}
        )

    @classmethod
    def fit(cls, embed: Embed, keep: Callable[[int], bool] = lambda number: True) -> Self:
        """`keep` chooses examples by their number within a class."""
        kinds = [
            (line, SentenceKind[name.upper()])
            for name, lines in examples("kinds").items()
            for n, line in enumerate(lines)
            if keep(n)
        ]
        # A theme's lines are requests, after "? ", and the statements that apply to them, after "= ".
        themes = [
            (line[2:], theme)
            for theme, lines in enumerate(examples("applies").values())
            for n, line in enumerate(lines)
            if keep(n)
        ]
        texts, labels = zip(*kinds, strict=True)
        vectors, wording = embed(texts), np.zeros((len(texts), _WORD_BUCKETS), np.float32)
        for row, (buckets, value) in enumerate(map(_wording, texts)):
            wording[row, buckets] = value
        by_theme = _fitted(embed([text for text, _ in themes]), [theme for _, theme in themes])
        return cls(_fitted(vectors, labels), _fitted(vectors, labels, wording), by_theme)


def examples(name: str) -> dict[str, list[str]]:
    """The lines under each `[heading]` of a file."""
    parts = f"\n{(EXAMPLES / f'{name}.txt').read_text(encoding='utf-8')}".split("\n[")[1:]
    return {
        lines[0][:-1]: lines[1:] for lines in ([line for line in part.split("\n") if line] for part in parts)
    }


def _wording(text: str) -> tuple[list[int], float]:
    """The buckets of a text's words and pairs of words, and the value that each takes."""
    words = _TOKEN.findall(text[:_LONGEST_READ].lower())
    grams = {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
    buckets = {zlib.crc32(gram.encode(errors="replace")) % _WORD_BUCKETS for gram in grams}
    return list(buckets), _WORDING_WEIGHT / len(grams) ** 0.5


def _linear(vectors: Vectors, weights: Vectors) -> Vectors:
    return np.asarray(vectors @ weights[:-1] + weights[-1])


def _softmax(logits: Vectors) -> Vectors:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _fitted(vectors: Vectors, labels: Sequence[int], wording: Vectors | None = None) -> Vectors:
    # Slow to import, and only a fit needs them.
    from scipy.sparse import csr_array, hstack
    from sklearn.linear_model import LogisticRegression

    # Embedders differ in how far apart they put things.
    centre, spread = vectors.mean(axis=0), np.sqrt(vectors.var(axis=0).sum())
    scaled = (vectors - centre) / spread
    inputs = scaled if wording is None else hstack([csr_array(wording), csr_array(scaled)], format="csr")
    fitted = LogisticRegression(C=_STRENGTH, max_iter=500).fit(inputs, labels)
    weights = fitted.coef_.T.copy()
    weights[-len(centre) :] /= spread
    return np.vstack([weights, fitted.intercept_ - centre @ weights[-len(centre) :]]).astype(np.float32)
