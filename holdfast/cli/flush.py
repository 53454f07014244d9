"""Promote what waits in a space's inbox."""

from typing import Annotated

import typer

from holdfast.agents.delivery import deliver
from holdfast.agents.spool import Spool
from holdfast.agents.terminal import JsonOption, SpaceOption, chosen_space, print_json, say, server

app = typer.Typer(add_completion=False)


@app.command()
def flush(
    space: SpaceOption = None,
    timeout: Annotated[float, typer.Option(min=0, help="The most seconds to wait.")] = 60,
    wait: Annotated[bool, typer.Option(help="Wait until the work is done.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Deliver what this machine's hooks could not, then promote what waits. Exits with 1 if time runs out."""
    target, spool = chosen_space(space), Spool()
    with server(as_json) as api:
        deliver(api, spool, spool.pending_sessions(), spool.missed_turns())
        left = api.flush(target, wait=wait, timeout=timeout)
    if as_json:
        print_json(left.raw)
    elif left.pending or left.deferred:
        say(f"{target}: {left.pending:,} pending, {left.deferred:,} deferred. `holdfast status` says more.")
    else:
        say(f"{target}: nothing is waiting.")
    if wait and left.pending:
        raise typer.Exit(1)
