"""How a model's token vectors become one vector, as its sentence-transformers settings say."""

from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.embedding import model_files
from memory.embedding.model_files import ModelError

# Older settings have a flag for each mode. Scaling by the length changes nothing in a unit vector.
_OTHER_NAMES = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",
}


class Pooling(StrEnum):
    MEAN = "mean"
    FIRST = "cls"
    LAST = "lasttoken"
    MAX = "max"

    def of(self, tokens: NDArray[Any], mask: NDArray[Any]) -> NDArray[Any]:
        """`tokens` is texts by tokens by width, padded at the end. The result is not normalised."""
        if self is Pooling.MEAN:
            pooled = np.einsum("btw,bt->bw", tokens, mask.astype(np.float32))
        elif self is Pooling.MAX:
            pooled = np.where(mask[:, :, None], tokens, -np.inf).max(axis=1)
        else:
            pooled = tokens[np.arange(len(tokens)), mask.sum(axis=1) - 1 if self is Pooling.LAST else 0]
        return np.asarray(pooled)


def pooling_in(folder: Path) -> Pooling:
    stated = model_files.read_json(folder / model_files.POOLING)
    flagged = [
        name.removeprefix("pooling_mode_")
        for name, on in stated.items()
        if name.startswith("pooling_mode_") and on
    ]
    named = stated.get("pooling_mode") or flagged or Pooling.MEAN
    modes = " and ".join(
        _OTHER_NAMES.get(str(mode), str(mode)) for mode in (named if isinstance(named, list) else [named])
    )
    try:
        return Pooling(modes)
    except ValueError:
        raise ModelError("unsupported", f"its pooling is {modes}, not one of {', '.join(Pooling)}") from None
