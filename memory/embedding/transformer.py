"""Runs a transformer from its folder with ONNX Runtime, in batches of like length."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

from memory.embedding import model_files
from memory.embedding.model_files import ModelError

# Small batches stay in the processor's cache, and run faster than large ones.
BATCH_TOKENS = 512
MOST_THREADS = 4
# Tokenizing costs time by the character, and text past the token limit is cut anyway.
CHARS_PER_TOKEN = 16

# A forked child must never destroy a session that it inherited: that waits for threads it does not have.
_loaded: "WeakSet[Transformer]" = WeakSet()
_inherited: "list[Transformer]" = []
os.register_at_fork(after_in_child=lambda: _inherited.extend(_loaded))


class Transformer:
    def __init__(self, folder: Path, max_tokens: int, threads: int = 1) -> None:
        """`threads` share the work of each batch."""
        try:
            self.fingerprint = model_files.verify(folder)
        except OSError as error:
            raise ModelError("damaged", f"{folder} cannot be read ({error.strerror})") from error
        self.config = model_files.read_json(folder / "config.json")
        max_tokens = min(max_tokens, self.config.get("max_position_embeddings", max_tokens))
        self._max_chars = max_tokens * CHARS_PER_TOKEN
        try:
            tokenizer = Tokenizer.from_file(folder / model_files.TOKENIZER)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_length=max_tokens)
            self._tokenizer = tokenizer.compile()
            self._session = _open_session(model_files.weights_in(folder), threads)
        except ModelError:
            raise
        except Exception as error:  # Both libraries raise classes whose only common base is Exception.
            raise ModelError("damaged", f"{folder} does not load ({str(error)[:200]})") from error
        _loaded.add(self)
        self._inputs = {given.name for given in self._session.get_inputs()}
        self._output = self._session.get_outputs()[0].name
        if unknown := self._inputs - {"input_ids", "attention_mask", "token_type_ids"}:
            raise ModelError(
                "unsupported", f"{folder} is no text encoder: it takes {', '.join(sorted(unknown))}"
            )

    def tokenize(self, *texts: str) -> Encoding:
        """One text, or a pair."""
        # A lone surrogate cannot cross into the tokenizer.
        safe = [text[: self._max_chars].encode("utf-8", "replace").decode() for text in texts]
        return self._tokenizer.encode(safe[0] if len(safe) == 1 else safe)

    def run(self, encodings: Sequence[Encoding]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """The model's first output for one batch, and the mask of real tokens."""
        shape = (len(encodings), max(len(encoding) for encoding in encodings))
        ids, types, mask = (np.zeros(shape, np.int64) for _ in range(3))
        for row, encoding in enumerate(encodings):
            ids[row, : len(encoding)] = encoding.ids
            types[row, : len(encoding)] = encoding.type_ids
            mask[row, : len(encoding)] = 1
        offered = {"input_ids": ids, "token_type_ids": types, "attention_mask": mask}
        (output,) = self._session.run([self._output], {name: offered[name] for name in self._inputs})
        return output, mask


def batches(encodings: Sequence[Encoding]) -> Iterator[list[int]]:
    """Positions of the encodings, grouped by length so that little time goes to padding."""
    batch: list[int] = []
    for position in sorted(range(len(encodings)), key=lambda position: len(encodings[position])):
        if batch and (len(batch) + 1) * len(encodings[position]) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def _open_session(weights: Path, threads: int) -> Any:
    # Imported here so that a parent that forks workers never starts the runtime's threads.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Its own pool would keep the memory of the largest batch for good.
    options.enable_cpu_mem_arena = False
    options.intra_op_num_threads = threads
    # Spinning threads would take the cores from requests and from other processes.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = converter()(weights) if weights.suffix == ".safetensors" else str(weights)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def converter() -> Callable[[Path], bytes]:
    """What makes an ONNX model of safetensors weights. It takes an optional extra."""
    try:
        from memory.embedding.bert_graph import to_onnx
    except ImportError as error:
        raise ModelError(
            "needs_extra", "its weights are safetensors, which take Holdfast's optional `models` extra"
        ) from error
    return to_onnx


def most_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_THREADS)
