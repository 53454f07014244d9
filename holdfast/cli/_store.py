"""What the commands that run on the server share: opening the store, and showing findings."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NoReturn

import typer

from holdfast.agents.terminal import print_json, say
from memory.errors import CallerError

if TYPE_CHECKING:
    from memory.health.finding import Finding

# 1 is kept for a bad result, so that CI can tell it from a command that could not run.
COULD_NOT_RUN = 2


@contextmanager
def store(as_json: bool = False, status: int = COULD_NOT_RUN) -> Iterator[None]:
    """Models can be imported only inside this block."""
    from django.db import DatabaseError

    from holdfast.server.boot import open_store

    try:
        open_store()
    except SystemExit as stop:
        give_up(str(stop.code), "unavailable", as_json, status)
    try:
        yield
    except CallerError as error:
        give_up(str(error), error.code, as_json, status)
    except DatabaseError as error:
        give_up(f"The database failed: {error}. Run `holdfast doctor`.", "unavailable", as_json, status)


# For commands that have no bad result to tell from a failure.
admin_store = partial(store, status=1)


@contextmanager
def served_store(as_json: bool = False) -> Iterator[None]:
    """Like `store`, under the model and the budgets that the server runs with."""
    with store(as_json):
        from memory.llm.setup import adopt_served_options

        adopt_served_options()
        yield


def give_up(
    message: str, code: str = "invalid", as_json: bool = False, status: int = COULD_NOT_RUN
) -> NoReturn:
    if as_json:
        print_json({"error": {"code": code, "message": message}})
    say(f"Error: {message}", err=True)
    raise typer.Exit(status)


def say_finding(finding: "Finding", indent: str = "  ") -> None:
    say(f"{indent}{finding.severity:<8} {one_line(finding.sentence)}")
    if finding.advice:
        say(f"{indent}{'':<8} {finding.advice}")


def one_line(text: str, width: int | None = None) -> str:
    flat = " ".join(text.split())
    return flat if width is None or len(flat) <= width else flat[: width - 1] + "…"
