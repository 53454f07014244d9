"""`holdfast mirror`."""

from pathlib import Path
from typing import Annotated

import typer

from holdfast.agents.terminal import chosen_space, fail, say
from holdfast.server.boot import open_store
from memory.errors import CallerError
from memory.wording import counted

app = typer.Typer(add_completion=False)


@app.command()
def mirror(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder. It is made if need be.")],
    space: Annotated[
        str | None, typer.Option(help="Default: the space that DIR mirrors already, else this project's.")
    ] = None,
    schedule: Annotated[
        bool | None, typer.Option(help="Let the server keep the folder up to date. Remembered.")
    ] = None,
    git: Annotated[
        bool | None, typer.Option(help="In a git repository, commit the mirror's own files. On; remembered.")
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Stop looking after DIR. Its files stay.")] = False,
) -> None:
    """Write a space's notes and facts as a folder of Markdown, and take in that folder's _inbox.md."""
    open_store()
    from memory.access import OPERATOR
    from memory.audit import record
    from memory.exchange import dropbox
    from memory.exchange import mirror as mirrors
    from memory.models import Act

    if stop:
        if not mirrors.forget(folder):
            fail(f"{folder} is not a mirror of this store.")
        say(f"{folder} is no longer updated, and erasures no longer reach it.")
        return
    try:
        name = (space is None and mirrors.space_mirrored_in(folder)) or chosen_space(space)
        registered = mirrors.register(folder, name, scheduled=schedule, git=git)
        record(OPERATOR, Act.EXPORT, name, "a Markdown mirror")
        taken = dropbox.take_in_and_promote(registered)
        written = mirrors.write(registered)
    except CallerError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename or folder} cannot be written: {error.strerror}.")
    if taken:
        say(f"Took in {counted(taken, 'line')} from _inbox.md.")
    changes = f"{counted(len(written.changed), 'file')} written, {len(written.removed):,} removed"
    committed = ", committed" if written.committed else ""
    say(f"Mirrored {counted(written.memories, 'memory')} of {name} in {folder}: {changes}{committed}.")
    if registered.scheduled:
        say("The server keeps it up to date.")
    for problem in written.problems:
        say(f"Warning: {problem}", err=True)
