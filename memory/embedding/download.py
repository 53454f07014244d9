"""Fetches a model from the Hugging Face hub. Only start-up and `holdfast models pull` come here."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from huggingface_hub import HfApi, hf_hub_download
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

from memory.embedding import model_files, presets
from memory.embedding.model_files import ModelError
from memory.embedding.transformer import converter

_SETTINGS_FILES = (
    model_files.TOKENIZER,
    "config.json",
    model_files.POOLING,
    model_files.PROMPTS,
    model_files.LENGTH,
)
_PATIENCE_SECONDS = 10


def fetch(name: str, folder: Path, *, progress: bool, int8: bool | None = None) -> None:
    """Put the model in `folder`, whole or not at all. Many processes may ask at once: one downloads.

    Unless `int8` says which weights are wanted, those that are there stay.
    """
    preset = presets.find(name, presets.EMBEDDERS)
    has_int8 = bool(preset and preset.int8)
    wants_int8 = has_int8 and int8 is not False
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            has_the_other = (
                int8 is not None and has_int8 and (folder / model_files.INT8).exists() != wants_int8
            )
            if has_the_other or not _is_whole(folder):
                _replace(name, folder, progress, wants_int8)
    except OSError as error:
        raise ModelError("fetch_failed", f"it could not be saved in {folder.parent} ({error})") from error


def _is_whole(folder: Path) -> bool:
    try:
        model_files.verify(folder)
    except ModelError:
        return False
    return (folder / model_files.MANIFEST).is_file()


def _replace(name: str, folder: Path, progress: bool, int8: bool) -> None:
    if progress:  # The bar is drawn only on a terminal, and names no model.
        print(f"Fetching {name}, once.", file=sys.stderr, flush=True)
    partial = folder.with_name(f".{folder.name}.partial")
    weights = _download(name, partial, progress, int8)
    for other in {partial / file for file in model_files.WEIGHTS} - {weights}:
        other.unlink(missing_ok=True)  # Of an earlier download that broke off.
    if weights.name == model_files.SAFETENSORS:
        (partial / model_files.ONNX).write_bytes(converter()(weights))
        weights.unlink()
    shutil.rmtree(partial / ".cache", ignore_errors=True)
    model_files.write_manifest(partial)
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def _download(name: str, target: Path, progress: bool, int8: bool) -> Path:
    repository, revision = presets.repository_and_revision(name)
    # token=False: a credential that merely exists on the machine is never picked up.
    with _hub_errors():
        listing = HfApi(token=False).model_info(repository, revision=revision, timeout=_PATIENCE_SECONDS)
    offered = {file.rfilename for file in listing.siblings or ()}
    in_order = (model_files.INT8, *model_files.WEIGHTS) if int8 else model_files.WEIGHTS
    weights = next((file for file in in_order if file in offered), None)
    if weights is None or model_files.TOKENIZER not in offered:
        raise ModelError("unsupported", f"it has no {model_files.TOKENIZER} with ONNX or safetensors weights")
    if weights == model_files.SAFETENSORS:
        converter()  # Refuses now, not after a download of hundreds of megabytes.
    for file in (*(file for file in _SETTINGS_FILES if file in offered), weights):
        with _hub_errors(), _progress_bar(shown=progress and file == weights):
            hf_hub_download(repository, file, revision=listing.sha, local_dir=target, token=False)
    return target / weights


@contextmanager
def _hub_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client passes on whatever its HTTP library raises.
        reason = next(iter(str(error).strip().splitlines()), "")[:200]
        raise ModelError("fetch_failed", f"the download failed ({type(error).__name__}: {reason})") from error


@contextmanager
def _progress_bar(*, shown: bool) -> Iterator[None]:
    hide = not shown and not are_progress_bars_disabled()
    if hide:
        disable_progress_bars()
    try:
        yield
    finally:
        if hide:
            enable_progress_bars()
