"""Minutes of mixed recall, capture and console use. Exits with 1 on any error, loss or growth of memory."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed import corpus, home


def main(
    locomo: Annotated[Path, typer.Argument(exists=True, help="locomo10.json")],
    work: Annotated[Path, typer.Argument(help="The work folder of `benchmarks.speed`.")],
    minutes: Annotated[float, typer.Option(min=0.1)] = 10,
    neighbour: Annotated[bool, typer.Option("--neighbour", help="Measure fairness instead.")] = False,
) -> None:
    with home.opened_copy(locomo, work.absolute()):
        from benchmarks.load import fairness, report, traffic

        turns, questions = corpus.read(locomo)
        queries = [question.text for question in questions]
        if neighbour:
            lines, passed = fairness.run(30 * minutes, turns, queries)
        else:
            outcome = traffic.run(60 * minutes, turns, queries)
            lines, passed = list(report.lines(outcome)), report.passed(outcome)
    print("\n".join(lines))
    raise typer.Exit(0 if passed else 1)


if __name__ == "__main__":
    typer.run(main)
