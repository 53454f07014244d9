"""Retire or erase a memory, a conversation or a space."""

import sys
from typing import Annotated, Any
from urllib.parse import quote

import typer

from holdfast.agents.terminal import JsonOption, chosen_space, fail, print_json, say, server
from holdfast_client import Holdfast
from memory.wording import one_line

EXCERPT_LENGTH = 70

app = typer.Typer(add_completion=False)


@app.command()
def forget(
    ids: Annotated[
        list[int] | None, typer.Argument(help="The ids of memories, as recall prints them.")
    ] = None,
    space: Annotated[
        str | None, typer.Option("--space", help="The space that the memories or the conversation are in.")
    ] = None,
    erase: Annotated[bool, typer.Option("--erase", help="Remove the text for good.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Restore retired memories.")] = False,
    conversation: Annotated[str | None, typer.Option(help="With --erase: this whole conversation.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="With --erase and --space: the whole space.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Erase a conversation or a space without asking.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Take memories out of recall. They stay in history unless --erase is given."""
    if sum((bool(ids), conversation is not None, everything)) != 1:
        fail("Name what to forget: memory ids, --conversation NAME or --all.", as_json=as_json)
    if undo and (erase or not ids):
        fail("--undo restores retired memories by id. What is erased cannot be restored.", as_json=as_json)
    if not ids and not erase:
        fail("A conversation or a space can only be erased, which is for good: add --erase.", as_json=as_json)
    if everything and not space:
        fail("--all needs the space's name in --space.", as_json=as_json)
    with server(as_json) as api:
        if ids:
            action = "restored" if undo else "erased" if erase else "retired"
            result = _change_memories(api, list(dict.fromkeys(ids)), space, action, as_json)
        else:
            result = _erase_whole(api, chosen_space(space), conversation, yes, as_json)
    if as_json:
        print_json(result)


def _change_memories(
    api: Holdfast, ids: list[int], space: str | None, action: str, as_json: bool
) -> dict[str, Any]:
    # All are looked up first, so that one mistyped id changes nothing.
    memories = [api.memory(memory_id) for memory_id in ids]
    for memory in memories:
        if space is not None and memory.space != space:
            fail(
                f"Memory {memory.id} is in {memory.space}, not in {space!r}. Nothing changed.",
                as_json=as_json,
            )
    for memory in memories:
        if action == "restored":
            api.restore(memory.id)
        else:
            api.forget(memory.id, erase=action == "erased")
        if not as_json:
            excerpt = "." if action == "erased" else f": {one_line(memory.text, EXCERPT_LENGTH)}"
            say(f"{action.capitalize()} memory {memory.id} of {memory.space}{excerpt}")
    return {"outcome": action, "ids": ids}


def _erase_whole(
    api: Holdfast, space: str, conversation: str | None, yes: bool, as_json: bool
) -> dict[str, Any]:
    what = f"the space {space}" if conversation is None else f"the conversation {conversation} of {space}"
    if not yes:
        if not sys.stdin.isatty():
            fail(f"This erases {what} for good. Add --yes to do it.", as_json=as_json)
        typer.confirm(f"Erase {what} for good?", abort=True, err=True)
    name = quote(space if conversation is None else conversation, safe="", errors="replace")
    if conversation is None:
        api.request("DELETE", f"spaces/{name}")
    else:
        api.request("DELETE", f"conversations/{name}", params={"space": space})
    if not as_json:
        say(f"Erased {what}.")
    return {"outcome": "erased", "space": space, "conversation": conversation}
