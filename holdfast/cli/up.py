"""`holdfast up`: the server, its jobs and the console, from one command."""

from typing import Annotated

import typer

from holdfast.server.boot import load_django

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def up(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="7411 by default. 0 takes a free one.")
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Load the sample data.")] = False,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Start the server, its jobs and the console. Everything is kept under HOLDFAST_HOME."""
    load_django()
    from holdfast.server.embedded import serve

    serve(port, demo=demo, open_browser=not no_open)
