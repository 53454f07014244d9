"""Shows how far an import has come, on standard error: a bar on a terminal, else a line now and then."""

import time
from collections.abc import Iterable, Iterator

from rich import progress
from rich.console import Console

from holdfast.agents.terminal import say
from memory.formats.parsed_file import ParsedFile
from memory.formats.records import Record
from memory.importer.report import ImportReport


class Progress(progress.Progress):
    def __init__(self, report: ImportReport) -> None:
        console = Console(stderr=True)
        label = progress.TextColumn("{task.description}", markup=False)
        columns = (label, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._report = report
        self._task = self.add_task("Reading", total=None)

    def of(self, records: Iterable[tuple[ParsedFile, Record]]) -> Iterator[tuple[ParsedFile, Record]]:
        shown_at, totals = time.monotonic(), self._report.totals
        for file, record in records:
            if file.source and time.monotonic() - shown_at >= (5.0 if self.disable else 0.1):
                shown_at, fraction = time.monotonic(), min(file.source.progress / max(file.source.size, 1), 1)
                name = "".join(filter(str.isprintable, file.name[-50:]))
                description = f"{name}: {totals['added']:,} new, {totals['repeated']:,} already there"
                self.update(self._task, description=description, total=1, completed=fraction)
                if self.disable:
                    say(f"{fraction:4.0%} {description}", err=True)
            yield file, record

    def waiting(self, space: str) -> None:
        self.update(self._task, description=f"Making {space} recallable", total=1, completed=1)
