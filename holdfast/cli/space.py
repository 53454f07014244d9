"""`holdfast space`."""

from typing import Annotated, Any

import typer

from holdfast.agents.terminal import say
from holdfast.cli._store import store
from memory.predicates.limits import parse_size

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def space(
    name: Annotated[str, typer.Option("--space", help="A space, or a prefix of spaces.")],
    quotes: Annotated[bool | None, typer.Option(help="Whether messages become quotes.")] = None,
    ceiling: Annotated[str | None, typer.Option(help="The daily ceiling, such as 128MB.")] = None,
    message_days: Annotated[
        int | None, typer.Option(help="Erase messages after this long. 0 keeps them.")
    ] = None,
    inherit: Annotated[bool, typer.Option("--inherit", help="Drop its own settings first.")] = False,
    rename: Annotated[str | None, typer.Option(help="A new name. The old one goes on working.")] = None,
    merge_into: Annotated[str | None, typer.Option(help="Move all it holds into this space.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Rename or merge without asking.")] = False,
) -> None:
    """Show or change the settings of a space and those under it, or rename or merge it."""
    try:
        size = None if ceiling is None else parse_size(ceiling)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--ceiling") from None
    given: dict[str, Any] = {"quotes": quotes, "daily_ceiling": size, "message_days": message_days}
    changes = {field: value for field, value in given.items() if inherit or value is not None}
    if (to := merge_into if rename is None else rename) is not None:
        if changes or None not in (rename, merge_into):
            raise typer.BadParameter("goes with no other change", param_hint="--rename or --merge-into")
        _move(name, to, merge=rename is None, ask=not yes)
        return
    with store(status=1):
        from memory import spaces
        from memory.access import OPERATOR
        from memory.audit import audited_settings
        from memory.intake import inbox
        from memory.predicates.validation import checked_prefix

        name = spaces.current_name(checked_prefix(name, "space"))
        if changes:
            with audited_settings(OPERATOR, name, changes):
                spaces.configure(name, **changes)
            inbox.reconsider()
        settings = spaces.settings_of(name)
    say(f"quotes: {'on' if settings.quotes else 'off'}")
    say(f"daily ceiling: {settings.daily_ceiling:,} bytes")
    say(f"messages kept: {f'{settings.message_days} days' if settings.message_days else 'for ever'}")


def _move(name: str, to: str, *, merge: bool, ask: bool) -> None:
    with store(status=1):
        from memory.access import OPERATOR, find_space
        from memory.tidy import moving

        source = find_space(OPERATOR, name)
        planned = moving.plan(OPERATOR, source, to)
        moving.require_kind(planned, merge=merge)
        for line in moving.consequences(planned):
            say(line)
        if ask:
            typer.confirm("Merge them?" if merge else "Rename it?", abort=True)
        moving.carry_out(OPERATOR, source, to, merge=merge)
    say(f"{source.name} is {'merged into' if merge else 'renamed to'} {to}.")
