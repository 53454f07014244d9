"""Puts memories straight into the tables, so that a test can have thousands in a moment."""

import json
import shutil
from datetime import UTC, datetime

import numpy as np
from safetensors.numpy import save_file

from memory import spaces
from memory.db import writing
from memory.embedding import embedder
from memory.index import vectors
from memory.index.key_table import quantize
from memory.index.keys import Passage
from memory.index.open_views import view_of
from memory.index.rows import Encoded, wording_of
from memory.models import Memory, Space

AT = datetime(2026, 1, 1, tzinfo=UTC)
NOW = datetime(2026, 6, 1, tzinfo=UTC)


def add(name, texts, *, keys=None, embed=False, **fields):
    """Vectors come from the model with `embed`, or are `keys` (one matrix per text), or are random."""
    model = embedder.current()
    if model is None:
        encoded = []
    elif embed:
        encoded = vectors.encode([Passage(text, "note") for text in texts])
    else:
        if keys is None:
            keys = np.random.default_rng(Memory.objects.count()).normal(size=(len(texts), 2, model.width))
        encoded = [
            Encoded(
                model.identity, bytes([0] + [2] * (len(own) - 1)), quantize(own).tobytes(), wording_of(text)
            )
            for text, own in zip(texts, keys, strict=True)
        ]
    with writing():
        space = spaces.lock_for_write(name)
        given = {"kind": "note", "at": AT, "first_at": AT, "changed": spaces.next_generation(space)} | fields
        ids = [m.id for m in Memory.objects.bulk_create(Memory(space=space, text=t, **given) for t in texts)]
        vectors.store(space.id, zip(ids, encoded, strict=False))
    return ids


def change(name, ids, **fields):
    with writing():
        generation = spaces.next_generation(spaces.lock_for_write(name))
        Memory.objects.filter(id__in=ids).update(changed=generation, **fields)


def erase(name, ids):
    change(name, ids, state="erased", text="", speaker="")


def crates(count):
    return [f"Crate c{number} is on the shelf" for number in range(count)]


def space(name):
    return Space.objects.get(name=name)


def view(name):
    return view_of(space(name))


def holding(name, term):
    seen = view(name)
    return sorted(seen.id[seen.bm25([term], seen.mask(now=NOW)) > 0].tolist())


def nearest(name, text):
    seen = view(name)
    rows, _ = seen.nearest(seen.embedder.embed_query(text), seen.mask(now=NOW), 10)
    return seen.id[rows].tolist()


def tiny_model(folder, tokenizer, *, width=32, seed=0):
    """A one-layer BERT with random weights: texts that share words get like vectors."""
    random = np.random.default_rng(seed)
    tensors = {"embeddings.word_embeddings.weight": random.standard_normal((30522, width), np.float32)}
    tensors["embeddings.position_embeddings.weight"] = np.zeros((512, width), np.float32)
    tensors["embeddings.token_type_embeddings.weight"] = np.zeros((2, width), np.float32)
    layer = "encoder.layer.0"
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        tensors[f"{name}.LayerNorm.weight"] = np.ones(width, np.float32)
        tensors[f"{name}.LayerNorm.bias"] = np.zeros(width, np.float32)
    attention = ("self.query", "self.key", "self.value", "output.dense")
    for name in (*(f"attention.{part}" for part in attention), "intermediate.dense", "output.dense"):
        tensors[f"{layer}.{name}.weight"] = random.standard_normal((width, width), np.float32) / width
        tensors[f"{layer}.{name}.bias"] = np.zeros(width, np.float32)
    folder.mkdir(parents=True, exist_ok=True)
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config))
    save_file(tensors, folder / "model.safetensors")
    shutil.copy(tokenizer, folder / "tokenizer.json")
    return folder


def flip_a_byte(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        byte = file.read(1)[0]
        file.seek(-1, 1)
        file.write(bytes([byte ^ 1]))
