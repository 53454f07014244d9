"""A model's folder on disk: what it must hold, and whether it is whole."""

import json
from pathlib import Path
from typing import Any

import xxhash

MANIFEST = "checksums.json"
TOKENIZER = "tokenizer.json"
ONNX = "model.onnx"
SAFETENSORS = "model.safetensors"
INT8 = "onnx/model_quantized.onnx"
WEIGHTS = (ONNX, f"onnx/{ONNX}", SAFETENSORS, INT8)
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
LENGTH = "sentence_bert_config.json"


class ModelError(Exception):
    """A model cannot be used. `cause` is a word for programs, the message a sentence for people."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


def weights_in(folder: Path) -> Path:
    if not folder.is_dir():
        raise ModelError("missing", f"there is no folder {folder}")
    if not (folder / TOKENIZER).is_file():
        raise ModelError("missing", f"{folder} has no {TOKENIZER}")
    for name in WEIGHTS:
        if (folder / name).is_file():
            return folder / name
    raise ModelError("missing", f"{folder} has none of {', '.join(WEIGHTS)}")


def read_json(path: Path) -> dict[str, Any]:
    """An optional settings file of a model."""
    if not path.is_file():
        return {}
    try:
        found = json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelError("damaged", f"{path} is not JSON") from error
    if not isinstance(found, dict):
        raise ModelError("damaged", f"{path} is not a JSON object")
    return found


def write_manifest(folder: Path) -> None:
    (folder / MANIFEST).write_text(json.dumps(_checksums(folder), indent=2), encoding="utf-8")


def verify(folder: Path) -> str:
    """Compare the files with the checksums taken at download, and return their joint fingerprint.

    A flipped weight still loads and quietly gives wrong vectors, so loading alone proves nothing.
    """
    found = _checksums(folder)
    for name, checksum in read_json(folder / MANIFEST).items():
        if found.get(name) != checksum:
            raise ModelError("damaged", f"{folder / name} has changed since it was downloaded")
    return xxhash.xxh3_64_hexdigest(" ".join(found.values()).encode())


def stamp(folder: Path) -> tuple[tuple[str, int, int], ...]:
    """Cheap to take, and different once a file of the model arrives, leaves or changes."""
    found = []
    for name in (*WEIGHTS, TOKENIZER, MANIFEST):
        try:
            stat = (folder / name).stat()
        except OSError:
            continue
        found.append((name, stat.st_size, stat.st_mtime_ns))
    return tuple(found)


def _checksums(folder: Path) -> dict[str, str]:
    found = {}
    for path in (weights_in(folder), folder / TOKENIZER):
        digest = xxhash.xxh3_64()
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        found[path.relative_to(folder).as_posix()] = digest.hexdigest()
    return found
