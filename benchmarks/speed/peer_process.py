"""Runs in the peers' own environment: loads one peer, then times the searches asked for on standard input.

Each peer gets the same texts, the same main vectors and the same query embedder as Holdfast.
"""

import json
import sys
import time
import uuid
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from memory.index.encoder import Embedder

RESULTS = 30
BATCH = 5000

Search = Callable[[str, str | None], list[Any]]
Add = Callable[[list[str], list[str], Any, list[str]], None]


def chroma(folder: Path, embedder: Embedder) -> tuple[Add, Search]:
    chromadb = import_module("chromadb")
    client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
    collection = client.get_or_create_collection(
        "memories", embedding_function=None, metadata={"hnsw:space": "cosine"}
    )

    def add(ids: list[str], texts: list[str], vectors: Any, projects: list[str]) -> None:
        collection.upsert(ids, vectors, [{"project": project} for project in projects], texts)

    def search(query: str, project: str | None) -> list[Any]:
        where = {"project": project} if project else None
        return list(
            collection.query([embedder.embed_query(query)], n_results=RESULTS, where=where)["documents"][0]
        )

    return add, search


def mem0(folder: Path, embedder: Embedder) -> tuple[Add, Search]:
    unused = {"provider": "openai", "config": {"api_key": "never-called"}}
    local = {"path": str(folder / "qdrant"), "embedding_model_dims": embedder.width, "on_disk": True}
    memory = import_module("mem0").Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": local},
            "llm": unused,
            "embedder": unused,
            "history_db_path": ":memory:",
        }
    )
    memory.embedding_model = SimpleNamespace(
        embed=lambda text, _action=None: embedder.embed_query(text).tolist()
    )

    def add(ids: list[str], texts: list[str], vectors: Any, projects: list[str]) -> None:
        payloads = [{"data": text, "user_id": "big"} for text in texts]
        memory.vector_store.insert(vectors.tolist(), payloads, ids)

    def search(query: str, project: str | None) -> list[Any]:
        return list(memory.search(query, top_k=RESULTS, filters={"user_id": "big"})["results"])

    return add, search


def fill(add: Add, export: Path) -> None:
    vectors = np.load(export / "vectors.npy")
    texts, projects = json.loads((export / "texts.json").read_text(encoding="utf-8"))
    ids = [str(uuid.UUID(int=number)) for number in range(len(texts))]
    for start in range(0, len(ids), BATCH):
        part = slice(start, start + BATCH)
        add(ids[part], texts[part], vectors[part], projects[part])


def main(name: str, model: Path, export: Path) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    folder = export / name
    folder.mkdir(exist_ok=True)
    add, search = {"chromadb": chroma, "mem0ai": mem0}[name](folder, Embedder(model))
    if not (folder / "filled").exists():
        fill(add, export)
        (folder / "filled").touch()
    print(json.dumps(version(name)), file=answers, flush=True)
    for line in sys.stdin:
        queries, project = json.loads(line)
        times = []
        for query in queries:
            started = time.perf_counter()
            if not search(query, project):
                raise SystemExit(f"{name} found nothing: its time would mean nothing.")
            times.append(1000 * (time.perf_counter() - started))
        print(json.dumps(times), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
