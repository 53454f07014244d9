"""`holdfast serve`: the web server of a deployment."""

from typing import Annotated

import typer

from holdfast.server.boot import load_django

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def serve(
    bind: Annotated[str, typer.Option(help="The address to listen on, as HOST:PORT.")] = "127.0.0.1:7411",
    processes: Annotated[int, typer.Option(min=1, envvar="WEB_CONCURRENCY", help="Web processes.")] = 2,
) -> None:
    """Serve the API, MCP and the console. It runs no jobs and no migrations: see docs/deploy.md."""
    host, _, port = bind.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise typer.BadParameter("expected HOST:PORT, such as 0.0.0.0:7411", param_hint="--bind")
    load_django()
    from holdfast.server import deployed

    deployed.serve(host.strip("[]"), int(port), processes)
