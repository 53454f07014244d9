"""`holdfast token`."""

from typing import Annotated

import typer

from holdfast.agents.terminal import say
from holdfast.cli._store import store

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Name = Annotated[str, typer.Option(help="What it is for.")]
Prefix = Annotated[
    str, typer.Option("--prefix", "--space", help="Limit it to this space and those under it.")
]
ReadOnly = Annotated[bool, typer.Option("--read-only", help="Let it recall and list, but not write.")]


@app.callback(invoke_without_command=True)
def token(
    context: typer.Context, name: Name = "cli", prefix: Prefix = "", read_only: ReadOnly = False
) -> None:
    """Make an API token and print it. Only its hash is kept."""
    if context.invoked_subcommand is None:
        with store(status=1):
            from memory.credentials import create_token

            print(create_token(name, prefix, read_only)[1])


@app.command("list")
def list_tokens() -> None:
    """List the tokens, without their secrets."""
    with store(status=1):
        from memory.models import Token

        for row in Token.objects.order_by("id"):
            rights = "reads" if row.read_only else "reads and writes"
            say(f"{row.id:>4}  {row.created_at:%Y-%m-%d}  {row.name}: {rights} {row.prefix or 'every space'}")


@app.command()
def revoke(token_id: Annotated[int, typer.Argument(metavar="ID", help="As listed.")]) -> None:
    """Make a token useless at once."""
    with store(status=1):
        from memory.credentials import revoke_token

        revoke_token(token_id)
    print(f"Revoked token {token_id}.")
