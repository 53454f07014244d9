"""Measures speed and memory, and prints the table of docs/performance.md."""

import os
import platform
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from benchmarks.speed import corpus, home
from benchmarks.speed.figures import HEADER, Figure


class Part(StrEnum):
    SEARCH = "search"
    SHORTCUT = "shortcut"
    OPEN = "open"
    IMPORT = "import"
    HTTP = "http"
    ERASE = "erase"
    TENFOLD = "tenfold"


def main(
    locomo: Annotated[Path, typer.Argument(exists=True, help="locomo10.json")],
    work: Annotated[
        Path, typer.Argument(help="Keeps the store, the model and the peers' data between runs.")
    ],
    peers: Annotated[
        Path | None, typer.Option(help="The Python of an environment with peers.txt installed.")
    ] = None,
    baseline: Annotated[Path | None, typer.Option(help="A checkout of another release, for imports.")] = None,
    only: Annotated[list[Part] | None, typer.Option(help="Run just these parts.")] = None,
) -> None:
    work = work.absolute()
    with home.opened_copy(locomo, work):
        parts = _parts(locomo, work, peers.absolute() if peers else None, baseline and baseline.absolute())
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, ", end="")
        print(f"load {os.getloadavg()[0]:.1f} at the start\n\n{HEADER}", flush=True)
        for part in (part for part in Part if part in (only or Part)):
            for figure in parts[part]():
                print(figure.row(), flush=True)


def _parts(
    locomo: Path, work: Path, python: Path | None, baseline: Path | None
) -> dict[Part, Callable[[], Iterator[Figure]]]:
    from benchmarks.speed import erasing, importing, over_http, searching, sizes

    turns, questions = corpus.read(locomo)
    Random(0).shuffle(questions)
    queries = [question.text for question in questions]
    return {
        Part.SEARCH: lambda: searching.beside_chroma(queries, python, work),
        Part.SHORTCUT: lambda: searching.shortcut(questions),
        Part.OPEN: lambda: sizes.at_size(queries),
        Part.IMPORT: lambda: importing.throughput(turns, baseline),
        Part.HTTP: lambda: over_http.measure(queries, turns),
        Part.ERASE: lambda: erasing.captures_beside_erasures(turns),
        Part.TENFOLD: lambda: sizes.tenfold(queries),
    }


if __name__ == "__main__":
    typer.run(main)
