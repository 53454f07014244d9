"""What the commands that report on the store share: opening it, and ending on an error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from holdfast.agents.terminal import fail
from memory.errors import CallerError

# 1 is kept for a bad result, so that CI can tell it from a command that could not run.
COULD_NOT_RUN = 2


@contextmanager
def store(as_json: bool = False, *, status: int = COULD_NOT_RUN) -> Iterator[None]:
    """Open the store, and end with a message and `status` on an error. Import models only inside the block."""
    from django.db import DatabaseError

    from holdfast.server.boot import open_store

    try:
        open_store()
    except SystemExit as stop:
        fail(str(stop.code), code="unavailable", as_json=as_json, status=status)
    try:
        yield
    except CallerError as error:
        fail(str(error), code=error.code, as_json=as_json, status=status)
    except DatabaseError as error:
        message = f"The database failed: {error}. Run `holdfast doctor`."
        fail(message, code="unavailable", as_json=as_json, status=status)


@contextmanager
def served_store(as_json: bool = False) -> Iterator[None]:
    """Like `store`, under the model and the budgets that the server runs with."""
    with store(as_json):
        from memory.llm.setup import adopt_served_options

        adopt_served_options()
        yield


def cannot_run(message: str, code: str = "invalid", as_json: bool = False) -> NoReturn:
    fail(message, code=code, as_json=as_json, status=COULD_NOT_RUN)
