"""Connect Claude Code or another MCP client."""

import os
import sys
from typing import Annotated

import typer

from holdfast.agents import claude_settings
from holdfast.agents.terminal import explain, fail, print_json, say
from holdfast_client import Holdfast, HoldfastError
from holdfast_client.location import home
from memory.formats.claude_code import LANE
from memory.projects.spaces import current_space

app = typer.Typer(add_completion=False)


@app.command()
def connect(
    agent: Annotated[
        str, typer.Argument(help="claude-code, or the name of any other MCP client, such as cursor.")
    ],
    undo: Annotated[
        bool, typer.Option("--undo", help="Take Holdfast out of Claude Code's settings.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and write nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before writing.")] = False,
    space: Annotated[str | None, typer.Option("--space", help="The space in the snippet.")] = None,
) -> None:
    """Add Holdfast's hooks and MCP server to Claude Code, or print the snippet for another MCP client."""
    if agent != LANE:
        if undo:
            fail(f"Only {LANE} is set up for you. Take the entry out of that client's settings yourself.")
        _print_snippet(agent, space)
        return
    if space is not None:
        fail(
            "Claude Code's space follows the repository. To choose it, run `git config holdfast.space NAME`."
        )
    try:
        written = _show_and_apply(claude_settings.changes(undo), dry_run, ask=not yes and sys.stdin.isatty())
    except claude_settings.SettingsError as error:
        fail(str(error))
    if dry_run:
        say("Nothing was written.")
    elif undo:
        say(
            "Claude Code is disconnected. Your memories are kept."
            if written
            else "Claude Code is not connected."
        )
    else:
        say("Claude Code is connected: restart it." if written else "Claude Code is already connected.")
        say("To undo: holdfast connect claude-code --undo")
        _check_server()


def _print_snippet(agent: str, space: str | None) -> None:
    options = [*(["--space", space] if space else []), *([] if agent == "mcp" else ["--lane", agent])]
    print_json({"mcpServers": {claude_settings.SERVER_NAME: claude_settings.mcp_entry(options)}})
    say(f"Add this to the client's MCP settings. For Claude Code, run `holdfast connect {LANE}`.", err=True)


def _show_and_apply(changes: list[claude_settings.SettingsChange], dry_run: bool, ask: bool) -> bool:
    # Both files are read first, so that a broken one stops the command before either is written.
    diffs = [(change, lines) for change in changes if (lines := change.diff())]
    for change, lines in diffs:
        say("\n".join([f"{change.path}:", *lines, ""]))
    if dry_run or not diffs:
        return False
    if ask:
        typer.confirm("Make these changes?", default=True, abort=True)
    for change, _ in diffs:
        change.apply()
    return True


def _check_server() -> None:
    if os.environ.get("HOLDFAST_TOKEN") and not (home() / "token").exists():
        say(f"The token is not copied: keep HOLDFAST_TOKEN set, or put it in {home() / 'token'}.")
    api = Holdfast(timeout=5, retries=0)
    try:
        api.request("GET", "status", params={"space": current_space()})
    except HoldfastError as error:
        say(f"Warning: {explain(error)}", err=True)
    else:
        say(f"The server at {api.url} answers. This folder's space is {current_space()}.")
