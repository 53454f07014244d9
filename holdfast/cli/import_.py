"""`holdfast import`."""

import os
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from holdfast.agents.terminal import JsonOption, explain, fail, print_json, say, server
from holdfast.cli.importing import past, sync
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
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Files, folders or zip archives.")
    ] = None,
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
    wait: Annotated[
        bool, typer.Option("--wait", help="Wait for the whole flush, however long it takes.")
    ] = False,
    listing: Annotated[bool, typer.Option("--list", help="Show the latest imports, with their ids.")] = False,
    undo: Annotated[str | None, typer.Option(metavar="ID", help="Take back what that import stored.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Bring in transcripts, chat exports, memory dumps and notes. Formats are told by their content."""
    if [bool(paths), listing, undo is not None].count(True) != 1:
        fail("Name files or folders to import, or give either --list or --undo.", as_json=as_json, status=2)
    if not paths:
        if space is not None or follow:
            fail("--space and --sync go with files to import.", as_json=as_json, status=2)
        with server(as_json, lane="import", timeout=300) as api:
            if undo is None:
                past.show_latest(api, as_json)
            else:
                past.undo(api, undo, dry_run, as_json)
        return
    if missing := [str(path) for path in paths if not os.path.exists(path)]:
        fail(f"There is no such file or folder: {', '.join(missing)}", as_json=as_json)
    report = ImportReport(dry_run=dry_run)
    routing = Routing(space, os.environ.get("HOLDFAST_SPACE") or person_space() or current_space())
    with server(as_json, lane="import", timeout=300) as api:
        remote = RemoteStore(api, dry_run=dry_run, files=", ".join(map(_shown, paths)))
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
                remote.wait_for_flush(report, progress.waiting, to_the_end=wait)
        except KeyboardInterrupt:
            problem, code = f"Interrupted. {_AGAIN}", 130
        except HoldfastError as error:
            _finish(report, None, as_json, f"Error: {explain(error)} {_AGAIN}", code=1)
        else:
            problem, code = "", 0 if report.is_complete() else 1
        _finish(report, remote.settle(report), as_json, problem, code)


def _warn_of_stray_spaces(report: ImportReport) -> None:
    for space, sources in report.sources.items():
        for folder in (source for source in sources if is_stray(source, space)):
            report.notice(
                f"The folder {folder} is gone and no repository claims it, so it has a space of its own, "
                f"{space}. If it was part of a project, import its transcripts with that project's --space."
            )


def _shown(path: Path) -> str:
    return str(path.absolute()).encode(errors="replace").decode()


def _finish(report: ImportReport, run: str | None, as_json: bool, problem: str, code: int) -> NoReturn:
    if as_json:
        print_json(report.summary() | {"id": run} | ({"stopped": problem} if problem else {}))
    else:
        way_back = [f"To take it back: holdfast import --undo {run}"] if run else []
        say("\n".join([*report.details(), *way_back, report.headline()]))
    if problem:
        say(problem, err=True)
    raise typer.Exit(code)
