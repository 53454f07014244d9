"""`holdfast token`."""

from datetime import UTC, datetime, timedelta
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
NoErase = Annotated[bool, typer.Option("--no-erase", help="Let it retire memories, but erase nothing.")]
NoExport = Annotated[bool, typer.Option("--no-export", help="Do not let it export.")]
Admin = Annotated[bool, typer.Option("--admin", help="Let it manage narrower tokens and read the audit log.")]
Days = Annotated[int | None, typer.Option(min=1, max=36_500, help="Let it expire after this many days.")]
Owner = Annotated[str, typer.Option(help="The console user whose token it is. Default: the operator.")]


@app.callback(invoke_without_command=True)
def token(
    context: typer.Context,
    name: Name = "cli",
    prefix: Prefix = "",
    read_only: ReadOnly = False,
    no_erase: NoErase = False,
    no_export: NoExport = False,
    admin: Admin = False,
    days: Days = None,
    owner: Owner = "",
) -> None:
    """Make an API token and print it. Only its hash is kept."""
    if context.invoked_subcommand is None:
        with store(status=1):
            from memory.access import OPERATOR
            from memory.credentials import create_token
            from memory.users import owner_named

            _, secret = create_token(
                name,
                prefix,
                read_only,
                erases=not no_erase,
                exports=not no_export,
                admin=admin,
                expires_at=datetime.now(UTC) + timedelta(days=days) if days else None,
                owner=owner_named(OPERATOR, owner),
            )
            print(secret)


@app.command("list")
def list_tokens() -> None:
    """List the tokens, without their secrets."""
    with store(status=1):
        from django.utils.timezone import localdate

        from memory.access import OPERATOR, tokens_for
        from memory.credentials import with_last_use

        for row, used in with_last_use(tokens_for(OPERATOR).reverse()):
            rights = f"{'reads' if row.read_only else 'reads and writes'} {row.prefix or 'every space'}"
            ends = "expired" if row.expired else "expires"
            remarks = (
                "" if row.erases or row.read_only else "no erasing",
                "" if row.exports else "no exporting",
                "admin" if row.admin else "",
                f"owner {row.owner}",
                f"last used {localdate(used)}" if used else "no use recorded",
                f"{ends} {localdate(row.expires_at)}" if row.expires_at else "",
            )
            made = localdate(row.created_at)
            say(f"{row.id:>4}  {made}  {row.name}: {rights} ({', '.join(filter(None, remarks))})")


@app.command()
def revoke(token_id: Annotated[int, typer.Argument(metavar="ID", help="As listed.")]) -> None:
    """Make a token useless at once."""
    with store(status=1):
        from memory.credentials import revoke_token

        revoke_token(token_id)
    print(f"Revoked token {token_id}.")
