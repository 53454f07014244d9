"""Resolves a model setting against what is on disk, and keeps the loaded model for this process."""

import os
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from django.conf import settings

from memory.embedding import model_files, presets
from memory.embedding.model_files import ModelError
from memory.embedding.presets import Preset

Model = TypeVar("Model")

RECHECK_SECONDS = 1.0
_OFF = ("", "off", "none")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?")


@dataclass(frozen=True)
class ModelStatus:
    """Which model is in use, and if it is not the wanted one, why."""

    wanted: str
    name: str = ""
    cause: str = ""
    message: str = ""

    @property
    def ready(self) -> bool:
        return bool(self.name)

    @property
    def substituted(self) -> bool:
        return self.ready and self.name != self.wanted


@dataclass(frozen=True)
class ModelLocation:
    name: str
    folder: Path
    on_hub: bool


@dataclass(frozen=True)
class Resolved(Generic[Model]):
    model: Model | None
    status: ModelStatus


class Resolver(Generic[Model]):
    def __init__(
        self, setting: str, known: tuple[Preset, ...], load: Callable[[Path, str], Model], otherwise: str
    ) -> None:
        self._setting, self._known, self._load, self._otherwise = setting, known, load, otherwise
        self._fetch_failures: dict[Path, ModelError] = {}
        self.reset()
        # An ONNX session does not survive a fork, and neither does a held lock.
        os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._resolved: Resolved[Model] = Resolved(None, ModelStatus(""))
        self._asked: object = None
        self._stamps: object = None
        self._checked_at = 0.0

    def resolve(self, *, recheck: bool = False) -> Resolved[Model]:
        """Never downloads. Looks at the disk again after a second, so a model that arrives is noticed."""
        asked = (self._wanted(), settings.HOLDFAST.models_dir)
        if not recheck and asked == self._asked and time.monotonic() - self._checked_at < RECHECK_SECONDS:
            return self._resolved
        # While one thread loads a new model, the others go on with the old one.
        if not self._lock.acquire(blocking=recheck or asked != self._asked):
            return self._resolved
        try:
            sources = self._sources()
            stamps = [(source, model_files.stamp(source.folder)) for source in sources]
            if stamps != self._stamps:
                self._resolved = self._first_usable(sources)
            self._asked, self._stamps, self._checked_at = asked, stamps, time.monotonic()
            return self._resolved
        finally:
            self._lock.release()

    def prepare(self, *, progress: bool, int8: bool | None = None) -> ModelStatus:
        """Download the wanted model unless it is there and whole."""
        status = self.resolve(recheck=True).status
        is_settled = status.cause == "off" or (not status.cause and int8 is None)
        if is_settled or not (source := self.source(self._wanted())).on_hub:
            return status
        if not self._fetch(source, progress=progress, int8=int8) and not status.cause:
            failure = self._fetch_failures.pop(source.folder)
            return replace(
                status, cause=failure.cause, message=f"{source.name} keeps its weights: {failure}."
            )
        self._stamps = None
        return self.resolve(recheck=True).status

    def fetch_if_absent(self) -> bool:
        """False if the download failed."""
        if self._wanted().lower() in _OFF:
            return True
        source = self.source(self._wanted())
        return (
            not source.on_hub or bool(model_files.stamp(source.folder)) or self._fetch(source, progress=False)
        )

    def _fetch(self, source: ModelLocation, *, progress: bool, int8: bool | None = None) -> bool:
        from memory.embedding.download import fetch  # The hub's client takes a while to import.

        try:
            fetch(source.name, source.folder, progress=progress, int8=int8)
            self._fetch_failures.pop(source.folder, None)
        except ModelError as error:
            self._fetch_failures[source.folder] = error
        return source.folder not in self._fetch_failures

    def source(self, wanted: str) -> ModelLocation:
        preset = presets.find(wanted, self._known)
        name = preset.name if preset else wanted
        if preset or (_HUB_NAME.fullmatch(name) and not Path(name).is_dir()):
            return ModelLocation(
                name, Path(settings.HOLDFAST.models_dir) / presets.folder_name(name), on_hub=True
            )
        folder = Path(name).expanduser()
        return ModelLocation(folder.name, folder, on_hub=False)

    def _wanted(self) -> str:
        return str(getattr(settings.HOLDFAST, self._setting) or "")

    def _sources(self) -> list[ModelLocation]:
        """The wanted model, then those that may stand in for it. A named folder has no stand-in."""
        if self._wanted().lower() in _OFF:
            return []
        wanted = self.source(self._wanted())
        others = [self.source(preset.name) for preset in self._known if preset.name != wanted.name]
        return [wanted, *others] if wanted.on_hub else [wanted]

    def _first_usable(self, sources: list[ModelLocation]) -> Resolved[Model]:
        if not sources:
            message = f"The {self._setting} is switched off: {self._otherwise}."
            return Resolved(None, ModelStatus("off", cause="off", message=message))
        wanted, *stand_ins = sources
        try:
            return Resolved(self._load(wanted.folder, wanted.name), ModelStatus(wanted.name, wanted.name))
        except ModelError as error:
            failure = self._fetch_failures.get(wanted.folder, error)
        # This sentence reaches every caller of recall: the server's paths are not theirs to know.
        reason = str(failure).replace(f"{wanted.folder.parent}{os.sep}", "")
        if wanted.on_hub and failure.cause == "missing":
            reason = "it has not been downloaded"
        problem = f"The {self._setting} {wanted.name} cannot be used: {reason}."
        advice = " Run `holdfast models pull`." if wanted.on_hub else ""
        for source in stand_ins:
            try:
                model = self._load(source.folder, source.name)
            except ModelError:
                continue
            message = f"{problem} {source.name} stands in for it.{advice}"
            return Resolved(model, ModelStatus(wanted.name, source.name, failure.cause, message))
        message = f"{problem} Meanwhile {self._otherwise}.{advice}"
        return Resolved(None, ModelStatus(wanted.name, "", failure.cause, message))
