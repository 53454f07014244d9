"""Fits the ranker's weights, and prints the tables of docs/recall-quality.md."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

Work = Annotated[
    Path, typer.Argument(help="Keeps the embedded sets between runs: one folder for each embedder.")
]
Data = Annotated[
    Path, typer.Option(exists=True, help="Holds the folders locomo, sediment, beam, prefeval and mtrag.")
]

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def fit(work: Work, data: Data) -> None:
    """Write memory/recall/ranking/weights.json."""
    _open(work)
    from benchmarks.quality import fit, store
    from memory.recall.ranking.model import WEIGHTS_FILE, SearchMode

    cases = store.all_cases(data)
    weights = {SearchMode.SEMANTIC: fit.fit(fit.examples(cases))}
    with store.options(embedder="off"):
        weights[SearchMode.KEYWORDS] = fit.fit(fit.examples(cases))
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


@app.command()
def probes(work: Work) -> None:
    """Write the sentence classifiers of HOLDFAST_EMBEDDER, a preset, and score them on examples left out."""
    _open(work)
    from benchmarks.quality import classifiers

    print(classifiers.refit())


@app.command()
def report(work: Work, data: Data) -> None:
    """Score each question with weights that were fitted without it, beside plain hybrid search."""
    _open(work)
    from benchmarks.quality import report

    for table in report.everything(data):
        print(table, flush=True)


@app.command()
def reranker(
    work: Work,
    data: Data,
    every: Annotated[int, typer.Option(min=1, help="Ask every Nth question: the model is slow.")] = 1,
) -> None:
    """Measure what the cross-encoder adds."""
    _open(work)
    from benchmarks.quality import report

    print(report.reranked(data, every))


@app.command()
def embedder(work: Work) -> None:
    """Score the shipped weights under HOLDFAST_EMBEDDER, on the project's own sets alone."""
    _open(work)
    from benchmarks.quality import report

    for table in report.own_sets():
        print(table, flush=True)


def _open(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    kept = ("HOLDFAST_MODELS_DIR", "HOLDFAST_EMBEDDER")
    for name in [name for name in os.environ if name.startswith("HOLDFAST_") and name not in kept]:
        del os.environ[name]
    os.environ["HOLDFAST_HOME"] = str(work.absolute())
    from holdfast.server.boot import open_store

    open_store()
    from memory.embedding import embedder

    if (status := embedder.prepare()).cause:
        raise SystemExit(status.message)


if __name__ == "__main__":
    app()
