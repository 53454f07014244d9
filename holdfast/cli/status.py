"""Say whether the server is up, and what it holds."""

from typing import Any

import typer

from holdfast.agents.spool import Spool
from holdfast.agents.terminal import JsonOption, SpaceOption, chosen_space, print_json, say, server
from memory.projects.spaces import person_space
from memory.wording import counted

app = typer.Typer(add_completion=False)


@app.command()
def status(space: SpaceOption = None, as_json: JsonOption = False) -> None:
    """Say whether the server answers, what a space holds, and what waits."""
    target, spool = chosen_space(space), Spool()
    with server(as_json, timeout=10) as api:
        state = api.request("GET", "status", params={"space": target})
        state |= {"url": api.url, "space_name": target}
    state["spool"] = {"transcripts": len(spool.pending_sessions()), "receipts": len(spool.missed_turns())}
    if as_json:
        print_json(state)
        return
    for label, value in [*_server_rows(state), *_space_rows(target, state["space"]), *_other_rows(state)]:
        say(f"{label:<12}{value}")


def _server_rows(state: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        ("Server", f"{state['url']}, version {state['version']}, {counted(state['spaces'], 'space')}"),
        ("Search", f"keywords and {state['embedder']}" if state["embedder"] else "keywords only"),
        ("Extraction", state["model"] or "off: no model is named"),
    ]


def _space_rows(name: str, space: dict[str, Any] | None) -> list[tuple[str, str]]:
    if space is None:
        return [("Space", f"{name} (nothing written yet)")]
    memories = ", ".join(counted(number, kind) for kind, number in space["memories"].items())
    return [
        ("Space", name),
        ("Holds", f"{memories}, {counted(space['conversations'], 'conversation')}"),
        ("Inbox", f"{space['pending']:,} pending, {space['deferred']:,} deferred"),
        ("Today", f"{space['promoted_today']:,} of {space['settings']['daily_ceiling']:,} bytes promoted"),
    ]


def _other_rows(state: dict[str, Any]) -> list[tuple[str, str]]:
    rows = [("Your space", person_space() or "off")]
    if any((pending := state["spool"]).values()):
        counts = (
            f"{counted(pending['transcripts'], 'transcript')} and {counted(pending['receipts'], 'receipt')}"
        )
        rows.append(("Undelivered", f"{counts}. `holdfast flush` delivers them."))
    return rows + [("Notice", notice) for notice in state["notices"]]
