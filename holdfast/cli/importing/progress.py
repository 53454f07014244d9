"""Shows how far an import has come, on standard error: a bar on a terminal, else a line now and then."""

import time
from collections.abc import Iterable, Iterator
from typing import Self

from rich import progress
from rich.console import Console

from holdfast.agents.terminal import say
from memory.formats.records import Record
from memory.importer.files import File
from memory.importer.report import ImportReport


class Progress:
    def __init__(self, report: ImportReport) -> None:
        console = Console(stderr=True)
        self._report = report
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console,
            transient=True,
        )
        self._on_terminal = console.is_terminal
        self._task = self._bar.add_task("Reading", total=None)
        self._every = 0.1 if self._on_terminal else 5.0
        self._shown_at = time.monotonic()

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._on_terminal:
            self._bar.stop()

    def of(self, records: Iterable[tuple[File, Record]]) -> Iterator[tuple[File, Record]]:
        for file, record in records:
            if file.source and time.monotonic() - self._shown_at >= self._every:
                totals = self._report.totals
                name = "".join(filter(str.isprintable, file.name[-50:]))
                counts = f"{totals['added']:,} new, {totals['repeated']:,} already there"
                self._show(f"{name}: {counts}", min(file.source.progress / max(file.source.size, 1), 1))
            yield file, record

    def waiting(self, space: str) -> None:
        self._bar.update(self._task, description=f"Making {space} recallable", total=1, completed=1)

    def _show(self, description: str, fraction: float) -> None:
        self._shown_at = time.monotonic()
        if self._on_terminal:
            self._bar.update(self._task, description=description, total=1, completed=fraction)
        else:
            say(f"{fraction:4.0%} {description}", err=True)
