"""`holdfast models`: fetch and list the embedding and reranking models."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from holdfast.server.boot import load_django

if TYPE_CHECKING:
    from memory.embedding.resolver import ModelStatus

app = typer.Typer(
    help="Fetch and list the embedding and reranking models.", no_args_is_help=True, add_completion=False
)


@app.command()
def pull(
    int8: Annotated[
        bool | None,
        typer.Option(
            "--int8/--float32", help="Which weights of the default embedder. A first download takes int8."
        ),
    ] = None,
) -> None:
    """Download the models that HOLDFAST_EMBEDDER and HOLDFAST_RERANKER name, unless they are here and whole.

    A running server starts to use them by itself.
    """
    load_django()
    from memory.embedding import embedder, reranker

    statuses = {"embedder": embedder.prepare(int8=int8), "reranker": reranker.prepare()}
    _report(statuses)
    if any(status.cause not in ("", "off") for status in statuses.values()):
        raise typer.Exit(1)


@app.command("list")
def list_(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Say which models are in use, and why if they are not the wanted ones. Downloads nothing."""
    load_django()
    from memory.embedding import embedder, reranker

    statuses = {"embedder": embedder.status(), "reranker": reranker.status()}
    if as_json:
        print(
            json.dumps({role: asdict(status) | {"ready": status.ready} for role, status in statuses.items()})
        )
    else:
        _report(statuses)


def _report(statuses: "dict[str, ModelStatus]") -> None:
    for role, status in statuses.items():
        if status.cause == "off":
            print(f"{role}: off")
        else:
            print(f"{role}: {status.message or f'{status.name} is ready'}")
