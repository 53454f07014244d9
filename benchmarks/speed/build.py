"""Builds the 57,000-memory store in a home of its own: python -m benchmarks.speed.build LOCOMO HOME CACHE"""

import os
from pathlib import Path

import typer
from django.utils.module_loading import import_string

from workers.schedule import JOBS


def main(locomo: Path, home: Path, cache: Path) -> None:
    """Make HOME with the spaces `big` and `real`. Vectors are kept in CACHE for the next build."""
    if home.exists():
        raise SystemExit(f"{home} exists already.")
    cache.mkdir(parents=True, exist_ok=True)
    os.environ["HOLDFAST_HOME"] = str(home)
    os.environ.setdefault("HOLDFAST_MODELS_DIR", str(cache / "models"))
    os.environ.pop("HOLDFAST_DATABASE_URL", None)
    from holdfast.server.boot import open_store

    open_store()
    from django.db import connections

    from benchmarks.speed import corpus, store
    from memory.embedding import embedder

    status, model = embedder.prepare(), embedder.current()
    if model is None or status.substituted:
        raise SystemExit(status.message)
    store.build(corpus.read(locomo)[0], model, cache)
    _finish_jobs()
    connections.close_all()


def _finish_jobs() -> None:
    """So that a server on this store starts at rest, with its map drawn."""
    for job in JOBS.values():
        while import_string(job.function)():
            pass


if __name__ == "__main__":
    typer.run(main)
