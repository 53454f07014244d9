"""Connect a coding agent or another MCP client."""

import os
import sys
from dataclasses import replace
from typing import Annotated

import typer

from holdfast.agents.connections import CONNECTIONS, SERVER_NAME, Connection, mcp_entry
from holdfast.agents.programs import CLAUDE_CODE
from holdfast.agents.settings_files import SettingsChange, SettingsError
from holdfast.agents.terminal import explain, fail, print_json, say
from holdfast_client import Holdfast, HoldfastError
from holdfast_client.location import home
from memory.projects.spaces import current_space
from memory.wording import counted

app = typer.Typer(add_completion=False)

SET_UP = ", ".join(CONNECTIONS)
TRANSCRIPT_ENDINGS = (".jsonl", ".jsonl.zst", ".json")


@app.command()
def connect(
    agent: Annotated[str, typer.Argument(help=f"{SET_UP}, or the name of any other MCP client.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take Holdfast out of the agent's settings.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and write nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Write without asking, and ask nothing.")] = False,
    history: Annotated[
        bool | None,
        typer.Option("--import/--no-import", help="Import the agent's earlier conversations. Default: ask."),
    ] = None,
    snippet: Annotated[bool, typer.Option("--print", help="Only print an MCP entry to paste.")] = False,
    space: Annotated[str | None, typer.Option("--space", help="One space for the MCP entry.")] = None,
) -> None:
    """Add Holdfast's hooks and MCP server to a coding agent, or print the entry for another MCP client."""
    connection = CONNECTIONS[agent]() if agent in CONNECTIONS and not snippet else None
    if history and (undo or connection is None or connection.hooks is None):
        fail("--import goes with connecting claude-code, codex or gemini. For files, use `holdfast import`.")
    if connection and connection.hooks and space is not None:
        advice = (
            "The hooks' space follows the repository. To choose it, run `git config holdfast.space NAME`."
        )
        if agent == CLAUDE_CODE.name or undo:
            fail(advice)
        say(f"{advice} With --space, no hooks are installed.", err=True)
        connection = None
    if connection is None:
        if undo:
            fail(f"Only {SET_UP} are set up for you. Take the entry out of that client's settings yourself.")
        _print_snippet(agent, space)
        return
    connection = replace(connection, server=replace(connection.server, space=space))
    may_ask = not yes and sys.stdin.isatty()
    try:
        written = _show_and_apply(connection.changes(undo), dry_run, may_ask)
    except SettingsError as error:
        fail(str(error))
    title = connection.title
    if dry_run:
        say("Nothing was written.")
    elif undo:
        say(f"{title} is disconnected. Your memories are kept." if written else f"{title} is not connected.")
    else:
        say(f"{title} is connected: {connection.next_step}." if written else f"{title} is already connected.")
        say(f"To undo: holdfast connect {agent} --undo")
        answers = _check_server(current_space() if space is None else space)
        if history is not False:
            _offer_history(agent, connection, wanted=bool(history), ask=may_ask and answers)


def _print_snippet(agent: str, space: str | None) -> None:
    options = [*(["--space", space] if space else []), *([] if agent == "mcp" else ["--lane", agent])]
    print_json({"mcpServers": {SERVER_NAME: {"type": "stdio", **mcp_entry(options)}}})
    say(f"Add this to the client's MCP settings. `holdfast connect` does that for {SET_UP}.", err=True)


def _show_and_apply(changes: list[SettingsChange], dry_run: bool, ask: bool) -> bool:
    # All files are read first, so that a broken one stops the command before any is written.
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


def _check_server(space: str) -> bool:
    if os.environ.get("HOLDFAST_TOKEN") and not (home() / "token").exists():
        say(f"The token is not copied: keep HOLDFAST_TOKEN set, or put it in {home() / 'token'}.")
    api = Holdfast(timeout=5, retries=0)
    try:
        api.request("GET", "status", params={"space": space})
    except HoldfastError as error:
        say(f"Warning: {explain(error)}", err=True)
        return False
    say(f"The server at {api.url} answers. This folder's space is {space}.")
    return True


def _offer_history(agent: str, connection: Connection, *, wanted: bool, ask: bool) -> None:
    folders = [folder for folder in connection.history if folder.is_dir()]
    count = sum(path.name.endswith(TRANSCRIPT_ENDINGS) for folder in folders for path in folder.rglob("*"))
    if not count:
        if wanted:
            say(f"{connection.title} has no earlier conversations here.")
        return
    say(f"{connection.title} has {counted(count, 'transcript')} of earlier conversations here.")
    if wanted or (ask and typer.confirm("Import them, each into its project's space?", default=True)):
        from holdfast.cli import import_  # It loads every file reader.

        import_.app(args=["--", *map(str, folders)], prog_name="holdfast import")
    else:
        say(f"To import them: holdfast connect {agent} --import")
