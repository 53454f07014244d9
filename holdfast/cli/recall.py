"""Print the block that a query gets."""

from typing import Annotated, cast

import typer

from holdfast.agents.terminal import (
    JsonOption,
    LaneOption,
    SpaceOption,
    chosen_space,
    metadata_from,
    print_json,
    say,
    server,
)
from holdfast_client import Filter, Recalled
from memory.projects.spaces import spaces_beside
from memory.wording import counted

app = typer.Typer(add_completion=False)

EMPTY_RECALLS = {
    "unknown_space": "nothing was ever written to this space",
    "only_quotes": "the space holds only quotes, which an opening does not give",
    "space_empty": "the space holds nothing for this recall",
    "filtered_out": "no memory passes the filter",
    "below_floor": "no memory is relevant enough",
    "already_given": "this conversation already has what is relevant",
    "cut_by_budget": "what is relevant does not fit the budget",
    "timeout": "the search ran out of time",
    "error": "the search failed",
}


@app.command()
def recall(
    query: Annotated[
        list[str] | None, typer.Argument(help="What to look for. Without it: the opening block.")
    ] = None,
    space: SpaceOption = None,
    also: Annotated[list[str] | None, typer.Option(help="Another space to search. Repeat for more.")] = None,
    profile: Annotated[
        str | None, typer.Option(help="live, answer, topic, opening, or one defined for the space.")
    ] = None,
    budget: Annotated[int | None, typer.Option(help="The most characters in the block.")] = None,
    conversation: Annotated[
        str | None, typer.Option(help="Leave out what this conversation already has.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="Only note, fact, quote or episode.")] = None,
    category: Annotated[str | None, typer.Option(help="Only this category.")] = None,
    since: Annotated[str | None, typer.Option(help="Only from this time on (ISO 8601).")] = None,
    until: Annotated[
        str | None, typer.Option(help="Only up to this time, or the end of this day (ISO 8601).")
    ] = None,
    meta: Annotated[list[str] | None, typer.Option(help="Only with this metadata, as KEY=VALUE.")] = None,
    as_of: Annotated[str | None, typer.Option(help="Recall what was true at this time (ISO 8601).")] = None,
    lane: LaneOption = "cli",
    as_json: JsonOption = False,
) -> None:
    """Print the block that a query gets. Exits with 0 if nothing is found, and 1 if it could not look."""
    target = chosen_space(space)
    limits = {
        "kind": kind,
        "category": category,
        "since": since,
        "until": until,
        "metadata": metadata_from(meta),
    }
    with server(as_json, lane=lane) as api:
        recalled = api.recall(
            target,
            " ".join(query or []),
            profile=profile or (None if query else "opening"),
            budget=budget,
            also=[*(also or []), *(spaces_beside(target) if space is None else [])],
            conversation=conversation,
            filter=cast(Filter, {name: value for name, value in limits.items() if value}),
            as_of=as_of,
        )
    if as_json:
        print_json(recalled.raw)
    else:
        _show(recalled, target)
    if recalled.failed:
        raise typer.Exit(1)


def _show(recalled: Recalled, space: str) -> None:
    """Only the block goes to standard output, so that it can be piped into a prompt."""
    if recalled.block:
        say(recalled.block)
        ids = ", ".join(str(item.id) for item in recalled.items if item.packed)
        say(f"Memories: {ids}. Receipt: {recalled.receipt}.", err=True)
        if recalled.pins_only:
            say(f"These are pinned. Nothing else in {space} was found for the query.", err=True)
    else:
        verdict = "Could not look" if recalled.failed else "Nothing found"
        cause = EMPTY_RECALLS.get(recalled.outcome, recalled.outcome.replace("_", " "))
        say(f"{verdict} in {space}: {cause}.", err=True)
    if recalled.pending:
        say(f"Not yet searchable: {counted(recalled.pending, 'entry')}.", err=True)
    for notice in recalled.raw.get("notices", []):
        say(notice, err=True)
