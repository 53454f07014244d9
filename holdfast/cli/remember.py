"""Store a note."""

import sys
from typing import Annotated

import typer

from holdfast.agents.terminal import (
    JsonOption,
    LaneOption,
    SpaceOption,
    chosen_space,
    fail,
    metadata_from,
    print_json,
    remembered_in_words,
    say,
    server,
)
from memory.formats.records import FormatError
from memory.formats.text import decode
from memory.projects.spaces import person_space

app = typer.Typer(add_completion=False)


@app.command()
def remember(
    text: Annotated[list[str], typer.Argument(help="The note, or - to read it from standard input.")],
    space: SpaceOption = None,
    person: Annotated[
        bool, typer.Option("--person", help="Store it in your own space, for every project.")
    ] = False,
    category: Annotated[str | None, typer.Option(help="A kind of note, such as decision.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Give it to every conversation, once.")] = False,
    slot: Annotated[
        str | None, typer.Option(help="A name with one current value: revises the last one.")
    ] = None,
    replaces: Annotated[int | None, typer.Option(help="The id of the memory that this one revises.")] = None,
    at: Annotated[str | None, typer.Option(help="When it was said or true (ISO 8601). Default: now.")] = None,
    expires_at: Annotated[str | None, typer.Option(help="When it leaves recall (ISO 8601).")] = None,
    meta: Annotated[list[str] | None, typer.Option(help="Metadata as KEY=VALUE. Repeat for more.")] = None,
    lane: LaneOption = "cli",
    as_json: JsonOption = False,
) -> None:
    """Store a note. Exits with 1 if it is refused."""
    target = _own_space(space, as_json) if person else chosen_space(space)
    try:
        note = decode(sys.stdin.buffer.read()) if text == ["-"] else " ".join(text)
    except FormatError as error:
        fail(f"Standard input: {error}.", as_json=as_json)
    with server(as_json, lane=lane) as api:
        remembered = api.remember(
            target,
            note,
            category=category,
            metadata=metadata_from(meta) or None,
            at=at,
            expires_at=expires_at,
            pinned=pin or None,
            slot=slot,
            replaces=replaces,
        )
    refused = remembered.outcome == "refused"
    if as_json:
        print_json({**remembered.raw, "space": target})
    else:
        say(remembered_in_words(remembered, target), err=refused)
    if refused:
        raise typer.Exit(1)


def _own_space(space: str | None, as_json: bool) -> str:
    if space is not None:
        fail("Give --person or --space, not both.", as_json=as_json)
    return person_space() or fail(
        "Your own space is switched off: HOLDFAST_PERSON_SPACE is empty.", as_json=as_json
    )
