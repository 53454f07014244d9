"""Serve memory to an MCP client over stdio."""

from typing import Annotated

import typer

from holdfast.agents import mcp_server
from holdfast.agents.terminal import LaneOption, SpaceOption, say
from holdfast.agents.workspace import space_and_warning
from holdfast_client import Holdfast

app = typer.Typer(add_completion=False)


@app.command()
def mcp(
    space: SpaceOption = None,
    folder: Annotated[
        str | None,
        typer.Option("--folder", help="The project's folder, if the client starts this elsewhere."),
    ] = None,
    lane: LaneOption = "mcp",
    no_opening: Annotated[
        bool, typer.Option("--no-opening", help="Leave the opening block out of the server's instructions.")
    ] = False,
) -> None:
    """Serve memory to an MCP client over stdio. `holdfast connect NAME` sets the client up."""
    space, warning = space_and_warning(space, folder)
    if warning:
        say(f"Warning: {warning}", err=True)
    mcp_server.build(Holdfast(lane=lane), space, opening=not no_opening, warning=warning).run()
