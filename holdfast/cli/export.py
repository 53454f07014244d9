"""`holdfast export`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from holdfast.agents.terminal import SpaceOption, chosen_space, fail, say, server
from memory.files import replacing

app = typer.Typer(add_completion=False)


@app.command()
def export(
    path: Annotated[Path | None, typer.Argument(help="The file to write. Default: standard output.")] = None,
    space: SpaceOption = None,
    every_space: Annotated[bool, typer.Option("--all", help="Every space that the token may read.")] = False,
    subtree: Annotated[
        bool, typer.Option("--subtree", help="All that is held under the space's name, receipts included.")
    ] = False,
) -> None:
    """Write a space as JSONL that `holdfast import` reads back: memories, history, conversations, graph."""
    if every_space and space is not None:
        fail("Give --space or --all, not both.")
    if subtree and not space:
        fail("--subtree needs the name in --space.")
    params = {} if every_space else {"space": chosen_space(space)}
    with server(timeout=600) as api:
        chunks = _whole(api.download("export", params=params | ({"subtree": "true"} if subtree else {})))
        if subtree:
            chunks = _not_empty(chunks, f"Nothing is held under {space}.")
        if path is None or str(path) == "-":
            sys.stdout.buffer.writelines(chunks)
            return
        try:
            _save(chunks, path)
        except OSError as error:
            fail(f"{path} cannot be written: {error.strerror}.")
    say(f"Wrote {path}.", err=True)


def _whole(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A proxy can end a broken stream as if it were complete."""
    ending = b""
    for chunk in chunks:
        ending = (ending + chunk)[-200:]
        yield chunk
    if ending and not ending.splitlines()[-1].startswith(b'{"type": "end"'):
        fail("The export broke off before its end. The server's log says why.")


def _not_empty(chunks: Iterator[bytes], problem: str) -> Iterator[bytes]:
    if not (first := next(chunks, b"")):
        fail(problem)
    return chain([first], chunks)


def _save(chunks: Iterable[bytes], path: Path) -> None:
    """An earlier export of that name stays until the new one is whole."""
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            device.writelines(chunks)
        return
    with replacing(path) as file:
        file.writelines(chunks)
