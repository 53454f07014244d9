"""What the commands that talk to a server share: options, output and the display of errors."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer

from holdfast_client import ApiError, Holdfast, HoldfastError, Remembered, Unreachable
from memory.projects.spaces import current_space

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

SpaceOption = Annotated[
    str | None,
    typer.Option("--space", help="The space. Default: HOLDFAST_SPACE, else the project in this folder."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")]
LaneOption = Annotated[str, typer.Option("--lane", help="The lane that this call is counted under.")]


def chosen_space(option: str | None) -> str:
    # An empty --space, as from an unset shell variable, goes to the server to be refused.
    return current_space() if option is None else option


@contextmanager
def server(as_json: bool = False, *, lane: str = "cli", timeout: float = 30.0) -> Iterator[Holdfast]:
    """A client whose errors end the command with a plain message and exit code 1."""
    try:
        yield Holdfast(lane=lane, timeout=timeout, retries=2)
    except HoldfastError as error:
        fail(explain(error), code=error.code, as_json=as_json)


def explain(error: HoldfastError) -> str:
    if isinstance(error, Unreachable):
        return f"{error} Start it with `holdfast up`, or check HOLDFAST_URL."
    if isinstance(error, ApiError) and error.status == 401:
        return f"{error} Check HOLDFAST_TOKEN, or the token file in HOLDFAST_HOME."
    return str(error)


def fail(message: str, *, code: str = "invalid", as_json: bool = False, status: int = 1) -> NoReturn:
    if as_json:
        print_json({"error": {"code": code, "message": message}})
    say(f"Error: {message}", err=True)
    raise typer.Exit(status)


def say(text: str, *, err: bool = False) -> None:
    """Print text that may come from a memory, without the characters that would steer a terminal."""
    typer.echo(CONTROL_CHARACTERS.sub("\ufffd", text.replace("\r\n", "\n")), err=err)


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def metadata_from(pairs: list[str] | None) -> dict[str, str]:
    """The values of a repeated `--meta KEY=VALUE`."""
    for pair in pairs or []:
        if "=" not in pair:
            raise typer.BadParameter(f"{pair!r} is not KEY=VALUE", param_hint="--meta")
    return dict(pair.split("=", 1) for pair in pairs or [])


def remembered_in_words(remembered: Remembered, space: str) -> str:
    cause = (remembered.cause or "no cause given").replace("_", " ")
    sentences = {
        "stored": f"Stored as memory {remembered.id} in {space}.",
        "duplicate": f"Already known as memory {remembered.id} in {space}.",
        "revised": f"Stored as memory {remembered.id} in {space}, in place of an older one.",
        "deferred": f"Kept in the inbox of {space}, and not yet recallable: {cause}.",
        "refused": f"Not stored, as it does not look like something to remember: {cause}.",
    }
    return sentences.get(remembered.outcome, f"{remembered.outcome}: {cause}.")
