"""`holdfast backup`."""

import os
import time
from pathlib import Path
from typing import Annotated

import typer
from django.conf import settings

from holdfast.agents.terminal import fail, say
from holdfast.cli._store import store
from memory.wording import counted

app = typer.Typer(add_completion=False)


@app.command()
def backup(
    target: Annotated[
        str, typer.Argument(metavar="PATH", help="The file to write, or a folder to write it in.")
    ] = ".",
) -> None:
    """Copy the whole store to one file. The server can go on running."""
    with store(status=1):
        from memory.access import OPERATOR
        from memory.audit import record
        from memory.exchange.backup import back_up
        from memory.models import Act

        # As in the image, whose working folder belongs to root.
        if target == "." and not os.access(target, os.W_OK):
            target = f"{settings.HOLDFAST.home}/backups/"
        path = Path(target)
        if path.is_dir() or target.endswith("/"):
            path /= time.strftime("holdfast-%Y%m%d-%H%M%S.zip")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            made = back_up(path)
        except OSError as error:
            fail(f"{path} cannot be written: {error.strerror}.")
        record(OPERATOR, Act.EXPORT, "", "a backup")
    say(f"Backed up {counted(made.spaces, 'space')} with {counted(made.memories, 'memory')} to {path}.")
