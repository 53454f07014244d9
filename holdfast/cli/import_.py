"""`holdfast import`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from holdfast.agents.terminal import JsonOption, explain, fail, print_json, say, server
from holdfast.cli.importing import sync
from holdfast.cli.importing.progress import Progress
from holdfast.cli.importing.remote import RemoteStore
from holdfast_client import HoldfastError
from memory.formats.dates import DateOrder
from memory.formats.recognise import records_under
from memory.importer.batching import Importer, Routing
from memory.importer.report import ImportReport
from memory.projects.spaces import current_space, is_stray, person_space

app = typer.Typer(add_completion=False)

_AGAIN = "Run the same command again to go on: nothing is added twice."


@app.command()
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or zip archives.")],
    space: Annotated[
        str | None,
        typer.Option(help="Put everything here. Default: each project's or user's space, else your own."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would go where, and store nothing.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--sync", help="For Markdown: a changed line revises, a deleted one retires.")
    ] = False,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Bring in transcripts, chat exports, memory dumps and notes. Formats are told by their content."""
    if missing := [str(path) for path in paths if not os.path.exists(path)]:
        fail(f"There is no such file or folder: {', '.join(missing)}", as_json=as_json)
    report = ImportReport(dry_run=dry_run)
    routing = Routing(space, os.environ.get("HOLDFAST_SPACE") or person_space() or current_space())
    with server(as_json, lane="import", timeout=300) as api:
        remote = RemoteStore(api, dry_run=dry_run)
        remote.check(space)
        importer = Importer(remote.send, routing, report)
        try:
            with Progress(report) as progress:
                for path in paths:
                    records = progress.of(records_under(path, dates))
                    if follow:
                        sync.sync(path, records, importer, remote.known_lines)
                    else:
                        for file, record in records:
                            importer.take(file, record)
                    importer.drain()
                _warn_of_stray_spaces(report)
                remote.wait_for_flush(report, progress.waiting)
        except KeyboardInterrupt:
            _finish(report, as_json, f"Interrupted. {_AGAIN}", code=130)
        except HoldfastError as error:
            _finish(report, as_json, f"Error: {explain(error)} {_AGAIN}", code=1)
    _finish(report, as_json, "", code=0 if report.is_complete() else 1)


def _warn_of_stray_spaces(report: ImportReport) -> None:
    for space, sources in report.sources.items():
        for folder in (source for source in sources if is_stray(source, space)):
            report.notice(
                f"The folder {folder} is gone and no repository claims it, so it has a space of its own, "
                f"{space}. If it was part of a project, import its transcripts with that project's --space."
            )


def _finish(report: ImportReport, as_json: bool, problem: str, code: int) -> None:
    if as_json:
        print_json(report.summary() | ({"stopped": problem} if problem else {}))
    else:
        say("\n".join(report.lines()))
    if problem:
        say(problem, err=True)
    raise typer.Exit(code)
