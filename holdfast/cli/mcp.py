"""Serve memory to an MCP client over stdio."""

from typing import Annotated

import typer

from holdfast.agents import mcp_server
from holdfast.agents.terminal import LaneOption, SpaceOption, chosen_space
from holdfast_client import Holdfast

app = typer.Typer(add_completion=False)


@app.command()
def mcp(
    space: SpaceOption = None,
    lane: LaneOption = "mcp",
    no_opening: Annotated[
        bool, typer.Option("--no-opening", help="Leave the opening block out of the server's instructions.")
    ] = False,
) -> None:
    """Serve memory to an MCP client over stdio. `holdfast connect NAME` prints the client's settings."""
    mcp_server.build(Holdfast(lane=lane), chosen_space(space), opening=not no_opening).run()
