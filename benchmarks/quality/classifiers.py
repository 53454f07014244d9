"""Fits the sentence classifiers that ship with a preset."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from sklearn.metrics import classification_report

from memory.embedding import embedder, presets
from memory.embedding.probes import FITTED, Probes, SentenceKind, Vectors, examples

LEFT_OUT_EVERY = 5


def refit() -> str:
    """Writes the fit on all examples. The report is of another fit, on the examples that it left out."""
    model, preset = embedder.current(), presets.find(settings.HOLDFAST.embedder, presets.EMBEDDERS)
    if model is None or preset is None:
        raise SystemExit("HOLDFAST_EMBEDDER must name a preset.")
    known: dict[str, Vectors] = {}

    def embed(texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in known]
        known.update(zip(new, model.embed(new), strict=True))
        return np.stack([known[text] for text in texts])

    Probes.fit(embed).save(FITTED / f"{preset.alias}.npz")
    left_out = [(line, kind) for kind, lines in examples("kinds").items() for line in lines[::LEFT_OUT_EVERY]]
    texts, kinds = zip(*left_out, strict=True)
    trial = Probes.fit(embed, keep=lambda number: number % LEFT_OUT_EVERY > 0)
    best = trial.kinds(embed(texts), texts, list(SentenceKind)).argmax(axis=1)
    return str(classification_report(kinds, [SentenceKind(each).name.lower() for each in best]))
