"""Retire or erase memories, all about a subject, a conversation or a space."""

import sys
from typing import Annotated, Any
from urllib.parse import quote

import typer

from holdfast.agents.terminal import JsonOption, chosen_space, fail, print_json, say, server
from holdfast_client import Holdfast
from memory.wording import counted, one_line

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
    about: Annotated[
        str | None, typer.Option(help="List what the space holds on this subject, and ask before it goes.")
    ] = None,
    erase: Annotated[bool, typer.Option("--erase", help="Remove the text for good.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Restore retired memories.")] = False,
    conversation: Annotated[str | None, typer.Option(help="With --erase: this whole conversation.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="With --erase and --space: the whole space.")
    ] = False,
    subtree: Annotated[
        bool, typer.Option("--subtree", help="With --all: the spaces under it too, and their receipts.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do it without asking.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Take memories out of recall. They stay in history unless --erase is given."""
    if sum((bool(ids), about is not None, conversation is not None, everything)) != 1:
        fail(
            "Name what to forget: memory ids, --about SUBJECT, --conversation NAME or --all.", as_json=as_json
        )
    if subtree and not everything:
        fail("--subtree goes with --all.", as_json=as_json)
    if undo and (erase or not ids):
        fail("--undo restores retired memories by id. What is erased cannot be restored.", as_json=as_json)
    if not ids and about is None and not erase:
        fail("A conversation or a space can only be erased, which is for good: add --erase.", as_json=as_json)
    if everything and not space:
        fail("--all needs the space's name in --space.", as_json=as_json)
    with server(as_json) as api:
        if ids:
            action = "restored" if undo else "erased" if erase else "retired"
            result = _change_memories(api, list(dict.fromkeys(ids)), space, action, as_json)
        elif about is not None:
            result = _forget_subject(api, chosen_space(space), about, erase, yes, as_json)
        else:
            result = _erase_whole(api, chosen_space(space), conversation, subtree, yes, as_json)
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
        also = _also_erased(api, memory.space, [memory.id]) if action == "erased" and not as_json else ""
        if action == "restored":
            api.restore(memory.id)
        else:
            api.forget(memory.id, erase=action == "erased")
        if not as_json:
            excerpt = "." if action == "erased" else f": {one_line(memory.text, EXCERPT_LENGTH)}"
            say(f"{action.capitalize()} memory {memory.id} of {memory.space}{excerpt}")
            if also:
                say(f"With it went:{also}")
    return {"outcome": action, "ids": ids}


def _forget_subject(
    api: Holdfast, space: str, about: str, erase: bool, yes: bool, as_json: bool
) -> dict[str, Any]:
    """What is only related is shown, and left for the user to name by its id."""
    listing: dict[str, Any] = api.request("POST", "forget", {"space": space, "about": about})
    items = [item for item in listing["items"] if erase or item["state"] == "current"]
    ids = [item["id"] for item in items if item["sure"]]
    if not as_json:
        _say_listing(listing, items, f"“{one_line(about)}” in {space}")
        if ids and erase and (also := _also_erased(api, space, ids)):
            say(f"Erasing also takes:{also}")
    verb, what = "Erase" if erase else "Retire", counted(len(ids), "memory")
    if not ids or not (yes or (sys.stdin.isatty() and not as_json)):
        if ids and not as_json:
            say(f"Nothing changed. Add --yes to {verb.lower()} {what}.")
        return listing | {"ids": []}
    if not yes:
        typer.confirm(f"{verb} {what}{' for good' * erase}?", abort=True, err=True)
    done: dict[str, Any] = api.request("POST", "forget", {"space": space, "ids": ids, "erase": erase})
    if not as_json:
        way_back = "" if erase else f" To restore: holdfast forget --undo {' '.join(map(str, ids))}"
        say(f"{verb}d {what}.{way_back}")
    return done | {"ids": ids, "more": listing["more"]}


def _say_listing(listing: dict[str, Any], items: list[dict[str, Any]], subject: str) -> None:
    for notice in listing["notices"]:
        say(notice, err=True)
    if not any(item["sure"] for item in items):
        say(f"Nothing is plainly about {subject}.")
    for sure, heading in (
        (True, f"About {subject}:"),
        (False, "Related, and left unless you name their ids:"),
    ):
        if some := [item for item in items if item["sure"] is sure]:
            say(heading)
        for item in some:
            state = "" if item["state"] == "current" else f" ({item['state']})"
            say(
                f"{item['id']:>8}  {item['role'] or item['kind']:<9}  {one_line(item['text'], EXCERPT_LENGTH)}{state}"
            )
    if listing["more"]:
        say("There are more. They are listed once these are erased.")


def _also_erased(api: Holdfast, space: str, ids: list[int]) -> str:
    asked = {"space": space, "ids": ids, "erase": True, "dry_run": True}
    return "".join(f"\n  - {line}" for line in api.request("POST", "forget", asked)["also"])


def _erase_whole(
    api: Holdfast, space: str, conversation: str | None, subtree: bool, yes: bool, as_json: bool
) -> dict[str, Any]:
    what = f"the space {space}" if conversation is None else f"the conversation {conversation} of {space}"
    what += " and all under it" * subtree
    if not yes:
        if not sys.stdin.isatty():
            fail(f"This erases {what} for good. Add --yes to do it.", as_json=as_json)
        typer.confirm(f"Erase {what} for good?", abort=True, err=True)
    name = quote(space if conversation is None else conversation, safe="", errors="replace")
    if subtree:
        names = api.request("DELETE", f"spaces/{name}", params={"subtree": True})["spaces"]
        if not as_json:
            say(
                f"Erased {counted(len(names), 'space')} under {space}. Of any receipts there, only counts stay."
            )
        return {"outcome": "erased", "space": space, "conversation": None, "spaces": names}
    if conversation is None:
        api.request("DELETE", f"spaces/{name}")
    else:
        api.request("DELETE", f"conversations/{name}", params={"space": space})
    if not as_json:
        say(f"Erased {what}.")
    return {"outcome": "erased", "space": space, "conversation": conversation}
