"""Serves plotly.js from the installed plotly package, and nothing else of that package."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.contrib.staticfiles.finders import BaseFinder
from django.core.files.storage import FileSystemStorage

NAME = "plotly.min.js"


class PlotlyFinder(BaseFinder):
    def __init__(self) -> None:
        spec = find_spec("plotly")  # Found, not imported: importing it is slow.
        assert spec and spec.origin
        self.storage = FileSystemStorage(Path(spec.origin).with_name("package_data"))
        self.storage.prefix = "plotly"  # type: ignore[attr-defined]

    def find(self, path: str, find_all: bool = False, **kwargs: Any) -> Any:
        if path != f"plotly/{NAME}":
            return []
        return [self.storage.path(NAME)] if find_all else self.storage.path(NAME)

    def list(self, ignore_patterns: Iterable[str] | None) -> Iterator[tuple[str, FileSystemStorage]]:
        yield NAME, self.storage
