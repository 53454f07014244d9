"""`holdfast restore`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from django.db import DatabaseError

from holdfast.agents.terminal import fail, say
from holdfast.server.boot import open_store
from memory.errors import CallerError
from memory.wording import counted

app = typer.Typer(add_completion=False)


@app.command()
def restore(
    path: Annotated[Path, typer.Argument(help="A file that `holdfast backup` wrote.")],
    yes: Annotated[bool, typer.Option("--yes", help="Replace what the store holds without asking.")] = False,
) -> None:
    """Replace everything in the store with a backup. The server can go on running."""
    open_store()
    from memory.access import OPERATOR, spaces_for
    from memory.audit import record
    from memory.exchange import backup
    from memory.models import Act

    try:
        made = backup.describe(path)
        if (present := spaces_for(OPERATOR).count()) and not yes:
            warning = f"This replaces the {counted(present, 'space')} here with the backup of {made.made_at}."
            if not sys.stdin.isatty():
                fail(f"{warning} Add --yes to go ahead.")
            typer.confirm(f"{warning} Go ahead?", abort=True)
        backup.restore(path)
    except CallerError as error:
        fail(f"{error}. Nothing was changed.")
    except OSError as error:
        fail(f"{error.filename or path}: {error.strerror}. Nothing was changed.")
    except DatabaseError as error:
        fail(f"The database did not take the backup: {error}. Nothing was changed.")
    record(OPERATOR, Act.RESTORE, "", f"the backup of {made.made_at}")
    contents = f"{counted(made.spaces, 'space')} with {counted(made.memories, 'memory')}"
    say(f"Restored {contents}, as of {made.made_at}.")
