"""Runs in Chroma's own environment: loads it, then times the searches asked for on standard input.

It gets the same texts, the same main vectors and the same query embedder as Holdfast.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import chromadb
import numpy as np

from memory.embedding.encoder import Embedder

RESULTS = 30
BATCH = 5000


def filled_collection(export: Path) -> Any:
    folder = export / "chromadb"
    client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
    collection = client.get_or_create_collection(
        "memories", embedding_function=None, metadata={"hnsw:space": "cosine"}
    )
    if not (folder / "filled").exists():
        vectors = np.load(export / "vectors.npy")
        texts, projects = json.loads((export / "texts.json").read_text(encoding="utf-8"))
        ids = [str(number) for number in range(len(texts))]
        for start in range(0, len(ids), BATCH):
            part = slice(start, start + BATCH)
            collection.upsert(
                ids[part], vectors[part], [{"project": one} for one in projects[part]], texts[part]
            )
        (folder / "filled").touch()
    return collection


def main(model: Path, export: Path) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    embedder, collection = Embedder(model), filled_collection(export)
    print(json.dumps(chromadb.__version__), file=answers, flush=True)
    for line in sys.stdin:
        queries, project = json.loads(line)
        where, times = {"project": project} if project else None, []
        for query in queries:
            started = time.perf_counter()
            found = collection.query([embedder.embed_query(query)], n_results=RESULTS, where=where)
            times.append(1000 * (time.perf_counter() - started))
            if len(found["documents"][0]) < RESULTS:
                raise SystemExit("Chroma found too little: its time would mean nothing.")
        print(json.dumps(times), file=answers, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
